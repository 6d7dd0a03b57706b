// The functions that Dash calls when a store or an input changes (see callbacks/browser.py).
(() => {
  const NEW_BOXES_MS = 50; // Dash takes about this long to put new boxes in the document.

  // These options point into one run, study or sampling, and mean nothing in another.
  const SUBJECT_BOUND_OPTIONS = [
    "position",
    "edge",
    "program",
    "given",
    "page",
    "zoom",
    "versus_generation",
    "control",
    "column",
    "commutative",
  ];
  // This finds the options of an address that mean nothing once a run's positions have changed.
  const OUTDATED_OPTIONS = /\b(generation|position|edge|program|zoom)=[^&]*&?/g;

  const { state } = view;

  // Takes over a page that the server has just built, and returns the data for the store "view".
  // Besides the options, a study gives its number of finished runs, its first step and its marks.
  function open(opened, timeline) {
    const { generation, finished, start, marks, ...options } = opened;
    delete options.typed; // It has only filled in the pattern's field.
    const namesRivalRun = "run" in options && "versus" in options;
    if (namesRivalRun || "versus_generation" in options) options.compare ??= "true";

    const index = timeline.indexOf(Number(generation ?? start));
    const isOnTimeline = index >= 0;
    view.reset({
      options,
      index: isOnTimeline ? index : 0,
      following: !isOnTimeline,
      finishedRuns: finished,
      marks,
    });
    startOnceInDocument(timeline);
    return options;
  }

  function startOnceInDocument(timeline) {
    // A network that is already drawn belongs to the page that is being replaced.
    const network = document.getElementById("network");
    if (!network || network.data) {
      requestAnimationFrame(() => startOnceInDocument(timeline));
      return;
    }
    playback.setTimeline(timeline);
    view.remember();
  }

  function extend(timeline) {
    playback.setTimeline(timeline);
  }

  function extendControl(finished) {
    state.controlFinished = finished;
    redraw();
  }

  function slide(index) {
    playback.followSlider(index);
  }

  // Draws the network again after a bootstrap, even if its URL is the same as before.
  function showStability() {
    document.getElementById("network").shown = null;
    view.change({ stability: "true" });
  }

  // Draws the figures of boxes that a callback has added.
  function redraw() {
    setTimeout(viewFigures.draw, NEW_BOXES_MS);
  }

  function leave(address) {
    if (address) location.assign(address);
  }

  function reopen(stage) {
    if (stage === null) location.replace(location.href.replace(OUTDATED_OPTIONS, ""));
  }

  // Sets an option from the input that has its name.
  function choose(value, option) {
    if (option === "versus_generation" && !isEmptyOrWhole(value)) {
      messages.complain("A generation is a whole number.");
    } else if (option === "edges") {
      view.change({ edges: value, beyond_shape: null });
    } else if (option === "align") {
      // Another alignment has other steps, so the server must build the page again.
      view.visit(location.pathname, { ...state.options, align: value });
    } else {
      view.change({ [option]: value });
    }
  }

  // Sets the options that a callback has checked.
  function adopt(options) {
    if (!options) return;
    view.change(options);
    window.dash_clientside.set_props("checked-block", { data: null });
  }

  function isEmptyOrWhole(text) {
    return /^\d*$/.test(text ?? "");
  }

  // Goes to another run, study or sampling, with as much of the view as still applies.
  function openOther(name, kind) {
    if (name === state.options[kind]) return;
    const options = { ...state.options, [kind]: name };
    for (const option of SUBJECT_BOUND_OPTIONS) delete options[option];
    if (kind === "run" && options.block) {
      // The other run may lack the block's symbols, so it is checked as if it had been typed.
      options.typed = options.block;
      delete options.block;
    }
    if (kind === "sampling") delete options.versus;
    if (kind === "run" && !state.following) options.generation = view.generation();
    view.visit(location.pathname, options);
  }

  const explorer = {
    open,
    extend,
    extendControl,
    slide,
    showStability,
    redraw,
    leave,
    reopen,
    choose,
    adopt,
    openOther,
  };
  window.dash_clientside = { ...window.dash_clientside, explorer };
})();
