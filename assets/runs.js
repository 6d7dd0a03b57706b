// Passes a click in the list of runs to its callback. The list is redrawn each second, which would lose a button's own.
addEventListener("click", ({ target }) => {
  const { action, run } = target.closest("[data-action]")?.dataset ?? {};
  if (action) window.dash_clientside.set_props("asked", { data: { action, run, at: performance.now() } });
});
