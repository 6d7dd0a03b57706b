// What clicks and keys do on a page with a view. A button says what it does by an attribute:
//
//   data-view    It sets these options.
//   data-option  It adds its data-value to this option, or takes that out again.
//   data-export  It downloads this file, such as "network.svg".
//
// One with data-view may also have data-evidence, the id of a plot to bring into sight, and
// data-move-to, a generation to go to.
(() => {
  const LIST_OPTIONS = ["hide", "combine"]; // These can hold several values at once.
  const CHOOSERS = ["edges", "min_strength"]; // These drop-down lists show what a button may set.
  const NO_RIVAL = { versus: null, versus_generation: "" };
  const ZOOM_DECIMALS = 4;
  const SIZE_FIELDS = ["width", "height"]; // These and the next are in the toolbar's Export menu.
  const TEXT_FIELDS = ["font_size", "x_label", "y_label"];

  // These exports show the generation that the slider is at, even during playback.
  const LIVE_EXPORTS = ["network", "comparison"];
  // These show the generation on which it last rested, as their parts of the page do.
  const SETTLED_EXPORTS = [
    "node-degrees",
    "probabilities",
    "joint",
    "programs",
    "differences",
    "report",
    "query",
    "stability",
    "held-out",
    "twins",
    "samples",
    "sample-sizes",
    "sample-fitness",
  ];

  // These elements have their own use for the space bar, or for our other keys.
  const CLICKED_BY_SPACE = "button:not(.dash-dropdown), summary";
  const USES_SPACE = `input, [role=listbox], [role=dialog], ${CLICKED_BY_SPACE}`;
  const USES_OTHER_KEYS = "input, [role=slider], [role=listbox], [role=dialog]";

  const { state } = view;

  // Buttons

  function onClick(event) {
    const button = event.target.closest("[data-view], [data-option], [data-export], #play");
    closeMenus(event.target, button);
    const byMouse = event.detail > 0;
    // The space bar should now play, not click again.
    if (byMouse && (button || event.target.closest(CLICKED_BY_SPACE))) document.activeElement.blur();
    if (!button) return;

    const data = button.dataset;
    if (data.view) {
      if (data.moveTo) playback.moveNearest(Number(data.moveTo));
      setOptions(JSON.parse(data.view));
      if (data.evidence) reach.showEvidence(data.evidence);
      if (button.matches(".inspect")) reach.focusPanel();
    } else if (data.option) {
      flipSwitch(data.option, data.value);
    } else if (data.export) {
      download(button);
    } else {
      playback.toggle();
    }
  }

  // A menu closes at a click outside it, and when an export is chosen.
  function closeMenus(clicked, button) {
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (!menu.contains(clicked) || button?.dataset.export) menu.open = false;
    }
  }

  function setOptions(options) {
    view.change(options);
    for (const name of CHOOSERS.filter((chooser) => chooser in options)) {
      const value = options[name] ?? Number(view.valueOrDefault(name));
      window.dash_clientside.set_props(name, { value });
    }
    if (options.position || options.edge) reach.showPanel();
    if (options.program) {
      // The program is laid over the network, which may be far above the row that was clicked.
      document.querySelector(".stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }

  function flipSwitch(option, value) {
    const changes = { [option]: flipped(option, value).join(",") };
    const endsComparison = option === "compare" && view.has("compare");
    if (endsComparison) {
      clearRivalInputs();
      Object.assign(changes, NO_RIVAL);
    }
    view.change(changes);
  }

  // Returns an option's values without this one if it is among them, and else with it.
  function flipped(option, value) {
    const values = view.listOf(option);
    if (values.includes(value)) return values.filter((other) => other !== value);
    if (LIST_OPTIONS.includes(option)) return [...values, value];
    return [value];
  }

  function clearRivalInputs() {
    for (const [id, value] of Object.entries(NO_RIVAL)) {
      window.dash_clientside.set_props(id, { value });
    }
  }

  // Exports

  function download(button) {
    const file = button.dataset.export;
    const [what] = file.split(".");
    const options = { ...state.options, ...view.optionsAddedBy(button) };
    const generation = button.dataset.settled === "true" ? state.settled : exportedGeneration(what);
    if (generation !== null) options.generation = generation;

    for (const name of SIZE_FIELDS.filter(typedForExport)) {
      options[name] = numbers.withoutThousands(typedForExport(name));
    }
    for (const name of TEXT_FIELDS.filter(typedForExport)) options[name] = typedForExport(name);
    Object.assign(options, curveZoom.optionsFor(button, what));
    const frames = what === "strip" && typedForExport("generations");
    if (frames) options.generations = frames;
    downloads.start(file, options);
  }

  function typedForExport(name) {
    return document.getElementById(`export-${name}`).value;
  }

  // An export gets the generation that its part of the page shows. One of a whole run gets none.
  function exportedGeneration(what) {
    if (LIVE_EXPORTS.includes(what)) return view.generation();
    if (SETTLED_EXPORTS.includes(what)) return state.settled;
    return null;
  }

  // Keys

  const KEY_ACTIONS = {
    " ": () => playback.toggle(),
    ArrowLeft: () => playback.moveTo(state.index - 1),
    ArrowRight: () => playback.moveTo(state.index + 1),
    Escape: closeMenuOrSelection,
  };

  function onKey(event) {
    const action = KEY_ACTIONS[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    const keyUsers = event.key === " " ? USES_SPACE : USES_OTHER_KEYS;
    if (event.target.closest(keyUsers)) return;
    event.preventDefault();
    action();
  }

  // A drop-down list keeps the focus after a choice. Enter and ↓ open it again, while the space bar
  // plays. The list would otherwise take the key's release for the start of a search.
  function keepSpaceFromList(event) {
    if (event.key !== " " || !event.target.matches(".dash-dropdown")) return;
    event.preventDefault();
    event.stopPropagation();
  }

  function closeMenuOrSelection() {
    const menu = document.querySelector(".menu[open]");
    if (menu) {
      menu.open = false;
    } else {
      view.change({ position: null, edge: null, program: null, given: null, block: null });
    }
  }

  // Plots

  function onPlotClick(box, { points }) {
    const choice = points.find((point) => point.customdata?.includes("="));
    if (choice) {
      // Such a point holds the options to set, as an address spells them.
      setOptions(Object.fromEntries(new URLSearchParams(choice.customdata)));
      return;
    }
    if (box.layout.meta?.foreign) return; // Its positions are not those of the run on show.
    if (box.matches(".timed")) {
      playback.moveNearest(points[0].x);
    } else {
      select(points);
    }
  }

  // Selects the position ("3") or edge ("2,3") that was clicked. A second click clears it.
  function select(points) {
    const target = points.find((point) => point.customdata)?.customdata;
    if (!target) return;
    const option = target.includes(",") ? "edge" : "position";
    const changes = { position: null, edge: null };
    if (state.options[option] !== target) changes[option] = target;
    setOptions(changes);
  }

  // The view holds a zoom as shares of the figure's size, so that it suits any other size too.
  function onRelayout(box, event) {
    if (!box.matches(".network")) {
      curveZoom.note(box, event);
      return;
    }
    const rangeChanged = Object.keys(event).some((key) => key.includes("axis.range"));
    if (!rangeChanged) return;
    const { xaxis, yaxis, meta } = box.layout;
    const [width, height] = meta.size;
    const xShares = xaxis.range.map((x) => x / width);
    const yShares = yaxis.range.map((y) => y / height);
    const rounded = [...xShares, ...yShares].map((share) => Number(share.toFixed(ZOOM_DECIMALS)));
    view.change({ zoom: rounded.join(",") });
  }

  function onPlotDoubleClick(box) {
    if (box.matches(".network")) view.change({ zoom: null });
  }

  addEventListener("click", view.ifOnPage(onClick));
  addEventListener("keydown", view.ifOnPage(onKey));
  addEventListener("keyup", view.ifOnPage(keepSpaceFromList), { capture: true });
  plots.listen("plotly_click", onPlotClick);
  plots.listen("plotly_relayout", onRelayout);
  plots.listen("plotly_doubleclick", onPlotDoubleClick);
})();
