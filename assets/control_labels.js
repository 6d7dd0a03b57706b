// Keeps three things true to the view: the findings, the slider's name and the Options menu.
(() => {
  const findingsObserver = new MutationObserver(markStaleFindings);
  const sliderObserver = new MutationObserver(nameSlider);

  // The server writes the findings once the slider rests. Until then they are about another
  // generation. During playback they stay hidden, as they would only flicker.
  function markStaleFindings() {
    const findings = document.getElementById("findings");
    const about = findings?.querySelector("[data-generation]")?.dataset.generation;
    if (about === undefined) return;
    if (view.state.playing) {
      if (findings.dataset.stale !== "playing") findings.dataset.stale = "playing";
    } else if (Number(about) === view.generation()) {
      delete findings.dataset.stale;
    } else {
      findings.dataset.stale ??= "moved";
    }
  }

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
    const anyChange = { subtree: true, childList: true, characterData: true };
    for (const element of document.querySelectorAll("#findings, #network-title, #play")) {
      findingsObserver.observe(element, { ...anyChange, attributeFilter: ["data-generation"] });
    }
    const slider = document.querySelector(".transport [role=group]");
    if (slider) sliderObserver.observe(slider, { ...anyChange, attributeFilter: ["aria-valuenow"] });
    markStaleFindings();
    nameSlider();
    nameOptionsInForce();
  }

  window.dash_clientside = { ...window.dash_clientside, overview: { watch } };
})();
