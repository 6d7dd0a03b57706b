// The list of runs (see callbacks/runs/listing.py): its buttons and its search.
(() => {
  // Passes a click to its callback. The list may be redrawn each second, which would lose a click
  // that the button itself had to report.
  addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (!button) return;
    const { action, run } = button.dataset;
    const store = action === "repair" ? "repair-asked" : "asked";
    window.dash_clientside.set_props("runs-note", { children: null });
    // The time tells this click from an earlier one on the same button.
    window.dash_clientside.set_props(store, { data: { action, run, time: performance.now() } });
  });

  // Case does not matter, and 10000 finds 10,000.
  const plain = (text) => numbers.withoutThousands(text.toLowerCase());
  let words = [];

  function matches(row) {
    const parts = [...row.querySelectorAll(".about > *, .badge, .error")];
    const text = plain(parts.map((part) => part.textContent).join(" "));
    return words.every((word) => text.includes(word));
  }

  function hideOthers() {
    const rows = [...document.querySelectorAll("#run-list .run")];
    for (const row of rows) row.hidden = !matches(row);
    const shown = rows.filter((row) => !row.hidden).length;
    const count = shown > 0 ? `${shown} of ${rows.length}` : "Nothing matches";
    window.dash_clientside.set_props("runs-found", { children: words.length > 0 ? count : null });
  }

  const redrawing = new MutationObserver(hideOthers);

  // Shows only the rows that have every word, now and whenever the list is redrawn.
  function showMatches(text) {
    words = plain(text).match(/\S+/g) ?? [];
    const changes = { childList: true, characterData: true, subtree: true };
    redrawing.observe(document.getElementById("run-list"), changes);
    hideOthers();
  }

  // The text is kept with the page's place in the history, so that Back brings it back.
  // Returns what the box should hold instead.
  function search(typed) {
    const { callback_context: context, no_update: noUpdate } = window.dash_clientside;
    const isOpening = context.triggered.length === 0;
    const kept = history.state?.search;
    if (isOpening && kept) {
      showMatches(kept);
      return kept;
    }
    if (!isOpening) {
      history.replaceState({ ...history.state, search: typed }, "");
      showMatches(typed ?? "");
    }
    return noUpdate;
  }

  window.dash_clientside = { ...window.dash_clientside, runs: { search } };
})();
