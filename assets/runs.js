// Passes a click in the list of runs to its callback (see callbacks/runs/listing.py). The list may
// be redrawn each second, which would lose a click that the button itself had to report.
addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (!button) return;
  const { action, run } = button.dataset;
  // The time tells this click from an earlier one on the same button.
  const asked = { action, run, time: performance.now() };
  window.dash_clientside.set_props("asked", { data: asked });
});
