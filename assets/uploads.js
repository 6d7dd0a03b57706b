// Says in an upload box (see callbacks/uploads.py) which files it has, or that they are too big.
(() => {
  const MOST_NAMES = 4;
  const MEGABYTE = 2 ** 20;

  function listNames(names) {
    if (!names) return "";
    const listed = names.slice(0, MOST_NAMES).join(", ");
    const unlisted = names.length - MOST_NAMES;
    return unlisted > 0 ? `${listed} and ${unlisted} more` : listed;
  }

  // Returns the limit that a box states, in bytes.
  function limitOf(box) {
    const statement = box.querySelector(".limit").textContent;
    const [megabytes] = statement.match(/\d+/);
    return Number(megabytes) * MEGABYTE;
  }

  // Dash's upload box ignores a file that is too big without a word. This reveals our message.
  function checkSize(event) {
    const box = event.target.closest?.(".upload");
    if (!box) return;
    const { files } = event.dataTransfer ?? event.target; // They were dropped, or else chosen.
    let bytes = 0;
    for (const file of files) bytes += file.size;
    box.toggleAttribute("data-too-big", bytes > limitOf(box));
  }

  addEventListener("change", checkSize, { capture: true });
  addEventListener("drop", checkSize, { capture: true });

  window.dash_clientside = { ...window.dash_clientside, uploads: { listNames } };
})();
