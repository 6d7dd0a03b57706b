// Keeps the slider's name and value, and the summary of the Options menu, true to the view.
(() => {
  const sliderObserver = new MutationObserver(nameSlider);

  // Dash gives a slider no name, and as its value only the place in the timeline.
  function nameSlider() {
    const handle = document.querySelector(".transport [role=slider]");
    if (!handle) return;
    const index = Number(handle.getAttribute("aria-valuenow"));
    const { marks, timeline } = view.state;
    handle.setAttribute("aria-label", handle.closest("[role=group]").getAttribute("aria-label"));
    handle.setAttribute("aria-valuetext", marks?.[index] ?? timeline[index] ?? "none");
  }

  function nameOptionsInForce() {
    const menu = document.getElementById("options");
    if (!menu) return;
    const names = Array.from(menu.querySelectorAll("[data-option]"))
      .filter(({ dataset }) => view.listOf(dataset.option).includes(dataset.value))
      .map((button) => button.textContent);
    const strength = Number(view.valueOrDefault("min_strength"));
    if (strength > 0) names.unshift(`≥ ${strength} bit`);
    const summary = menu.querySelector("summary");
    if (names.length > 0) {
      summary.dataset.inForce = names.join(", ");
    } else {
      delete summary.dataset.inForce;
    }
  }

  // Dash calls this when the view changes or the slider rests, and so also on each new page.
  function watch() {
    const changes = { subtree: true, childList: true, attributeFilter: ["aria-valuenow"] };
    const slider = document.querySelector(".transport [role=group]");
    if (slider) sliderObserver.observe(slider, changes);
    nameSlider();
    nameOptionsInForce();
  }

  window.dash_clientside = { ...window.dash_clientside, labels: { watch } };
})();
