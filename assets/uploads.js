// Dash's upload box ignores a file that is too big without a word. This shows the box's own message instead.
for (const type of ["change", "drop"]) {
  addEventListener(type, ({ target, dataTransfer }) => {
    const box = target.closest?.(".upload");
    if (!box) return;
    const limit = Number(box.querySelector(".limit").textContent.match(/\d+/)) * 2 ** 20;
    const size = [...(dataTransfer ?? target).files].reduce((sum, file) => sum + file.size, 0);
    box.toggleAttribute("data-too-big", size > limit);
  }, true);
}
