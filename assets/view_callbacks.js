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
    "line",
    "line_page",
  ];
  // This finds the options of an address that mean nothing once a run's positions have changed.
  const OUTDATED_OPTIONS = /\b(position|edge|program|zoom)=[^&]*&?/g;
  const EMPTY_OR_WHOLE = /^\d*$/;

  const { state } = view;

  // Takes over a page that the server has just built, and returns the data for the store "view".
  // A study's setup has its first step, its marks, and the count and snapshot of its finished runs.
  function open(opened, timeline, { unit, start, marks, finished, snapshot }) {
    const { generation = start, ...options } = opened;
    if (snapshot) options.snapshot = snapshot;
    delete options.typed; // It has only filled in the pattern's field.
    const namesRivalRun = "run" in options && "versus" in options;
    if (namesRivalRun || "versus_generation" in options) options.compare ??= "true";

    const following = generation === undefined;
    view.reset({
      options,
      index: 0,
      following,
      awaited: following ? null : Number(generation),
      unit,
      finishedRuns: finished,
      marks,
    });
    startOnceInDocument(timeline);
    return options;
  }

  function startOnceInDocument(timeline) {
    // A network that has been taken over belongs to the page that is being replaced.
    const network = document.getElementById("network");
    if (!network || network.isTakenOver) {
      requestAnimationFrame(() => startOnceInDocument(timeline));
      return;
    }
    network.isTakenOver = true;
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
    if (option === "versus_generation") {
      chooseRivalGeneration(numbers.withoutThousands(String(value ?? "").trim()));
    } else if (option === "edges") {
      view.change({ edges: value, beyond_shape: null });
    } else if (option === "align") {
      // Another alignment has other steps, so the server must build the page again.
      view.visit(location.pathname, { ...view.addressOptions(), align: value });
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

  function chooseRivalGeneration(typed) {
    if (EMPTY_OR_WHOLE.test(typed)) {
      view.change({ versus_generation: typed });
    } else {
      messages.complain(`A ${state.unit} is a whole number.`);
    }
  }

  function dismissNotes() {
    document.getElementById("address-notes").hidden = true;
    if (state.awaited !== null) playback.moveTo(state.index);
    viewFigures.draw(); // The network takes the note's room.
  }

  function openDerived(derived) {
    if (derived) openOther(derived.name, derived.kind, derived.sameSteps);
  }

  // Goes to another run, study or sampling, with as much of the view as still applies.
  function openOther(name, kind, sameSteps = kind === "run") {
    if (name === state.options[kind]) return;
    const options = { ...view.addressOptions(), [kind]: name };
    for (const option of SUBJECT_BOUND_OPTIONS) delete options[option];
    if (kind === "run" && options.block) {
      // The other run may lack the block's symbols, so it is checked as if it had been typed.
      options.typed = options.block;
      delete options.block;
    }
    if (kind === "sampling") delete options.versus;
    if (sameSteps) Object.assign(options, view.namedGeneration());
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
    dismissNotes,
    openDerived,
    openOther,
  };
  window.dash_clientside = { ...window.dash_clientside, explorer };
})();
