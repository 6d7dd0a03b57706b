// The view of the explorer, the compare page or the trees page: its options and its generation.
// This script keeps the page, the address and Dash's stores (see callbacks/browser.py) in step with
// the view. Dash loads scripts in the order of their names, so these four come after it:
//
//   view_callbacks.js  The functions that Dash calls.
//   view_controls.js   What clicks and keys do.
//   view_figures.js    Which figures are drawn, and with which options.
//   view_playback.js   The slider, and playing.
const view = (() => {
  const SETTLE_MS = 300;
  const TEXT_FIELDS = ["block", "commutative"]; // Each has the id of the option that it shows.
  const FILTERS = ["edges", "hide", "min_strength", "beyond_shape"]; // A study's runs inherit these.
  const DEFAULTS = {
    min_strength: "0",
    speed: "4",
    min_share: "0.3",
    measure: "edges",
    align: "generation",
    tab: "curves",
  };

  const state = {
    options: {}, // These are spelled as in the address, and lack the generation.
    timeline: [], // These are the finished generations, or a study's steps.
    index: 0, // This is the place in the timeline that is on show.
    following: true, // Whether the view names no generation, and so moves on as a run grows.
    awaited: null, // The address names this generation, but the timeline lacks it, at least so far.
    unit: "generation", // This is what the timeline's steps are called.
    playing: false,
    settled: null, // This is the generation on which the slider last rested.
    finishedRuns: undefined, // Only a study has this count.
    controlFinished: 0, // This is the number of generations that the control run has.
    marks: undefined, // A study that is aligned by fitness has these labels for the slider.
  };
  let lastSent = {}; // This holds the JSON that each store was last given.
  let lastShown = {}; // These are the options that the text fields were last filled from.
  let lastAddress = null;
  let settleTimer;

  // Starts afresh, for a page that has just been built.
  function reset({ options, index, following, awaited, unit, finishedRuns, marks }) {
    Object.assign(state, { options, index, following, awaited, unit, finishedRuns, marks });
    state.playing = false;
    state.settled = null;
    lastSent = { view: JSON.stringify(options) };
    lastShown = options;
    lastAddress = null;
  }

  function generation() {
    return state.timeline[state.index] ?? null;
  }

  function has(option) {
    return option in state.options;
  }

  function valueOrDefault(option) {
    return state.options[option] ?? DEFAULTS[option];
  }

  // Returns the values of an option that lists several, such as the edge types to hide.
  function listOf(option) {
    return state.options[option]?.split(",") ?? [];
  }

  // Returns those of these options that are set. A study comes with the snapshot of its runs.
  function only(names) {
    const options = {};
    for (const name of names) {
      if (has(name)) options[name] = state.options[name];
    }
    if ("study" in options) options.snapshot = state.options.snapshot;
    return options;
  }

  // Returns what a plot or an export button adds to the view's options.
  function optionsAddedBy(element) {
    return JSON.parse(element.dataset.own);
  }

  // Sets some options. One that is null, empty or at its default is left out of the view.
  // To set a run on a study's page is to go to that run.
  function change(changes) {
    if (has("study") && "run" in changes) {
      visit("/", { ...changes, ...only(FILTERS) });
      return;
    }
    const merged = { ...state.options, ...changes };
    const options = {};
    for (const [name, value] of Object.entries(merged)) {
      const text = String(value ?? "");
      if (text !== "" && text !== DEFAULTS[name]) options[name] = text;
    }
    state.options = options;
    publish();
    remember();
  }

  // Makes the page, and the stores, agree with the state.
  function publish() {
    markBody();
    markSwitches();
    markTabs();
    fillFields();
    noteAwaited();
    send("view", state.options);
    viewFigures.draw();
    settleSoon();
  }

  // The style sheet shows and hides parts of the page by these classes.
  function markBody() {
    const classes = document.body.classList;
    classes.toggle("comparing", has("compare"));
    classes.toggle("selecting", has("position") || has("edge"));
    classes.toggle("querying", has("given"));
    classes.toggle("drawing", has("draw"));
    classes.toggle("with-program", has("program"));
    classes.toggle("with-block", has("block"));
    classes.toggle("zoomed", has("zoom"));
  }

  function markSwitches() {
    for (const button of document.querySelectorAll("[data-option]")) {
      const { option, value } = button.dataset;
      button.setAttribute("aria-pressed", listOf(option).includes(value));
    }
  }

  function markTabs() {
    const open = valueOrDefault("tab");
    for (const tab of document.querySelectorAll("[role=tab][data-tab]")) {
      tab.setAttribute("aria-selected", tab.dataset.tab === open);
    }
    for (const panel of document.querySelectorAll("[role=tabpanel][data-tab]")) {
      panel.toggleAttribute("data-open", panel.dataset.tab === open);
    }
  }

  // A field is filled only when its option changes, so that what is being typed in it stays.
  function fillFields() {
    for (const name of TEXT_FIELDS) {
      if (state.options[name] === lastShown[name] || !document.getElementById(name)) continue;
      window.dash_clientside.set_props(name, { value: state.options[name] ?? "" });
    }
    lastShown = state.options;
    const followed = document.querySelector("#followed-block code");
    if (followed) followed.textContent = state.options.block ?? "";
  }

  function noteAwaited() {
    const note = document.getElementById("awaited-note");
    if (!note) return;
    const text = state.awaited === null ? "" : awaitedInWords();
    if (note.textContent !== text) note.textContent = text;
  }

  function awaitedInWords() {
    const { awaited, timeline, unit } = state;
    const lacking = `There is no finished ${unit} ${awaited}`;
    if (timeline.length === 0) return `${lacking} yet.`;
    return `${lacking}, so this is the nearest, ${unit} ${generation()}.`;
  }

  // Gives a store new data, unless it has that already: each change runs callbacks on the server.
  function send(store, data) {
    const text = JSON.stringify(data);
    if (lastSent[store] === text) return;
    lastSent[store] = text;
    window.dash_clientside.set_props(store, { data });
  }

  function settleSoon() {
    clearTimeout(settleTimer);
    settleTimer = setTimeout(settle, SETTLE_MS);
  }

  // Lets the slower parts of the page catch up, once the slider rests and the network is drawn.
  function settle() {
    const network = document.getElementById("network");
    const isHidden = network?.offsetParent === null; // Its tab is closed, so it will not be drawn.
    const lacksNetwork = state.timeline.length > 0 && !isHidden && !network?.shown;
    const isSlowFrame = state.playing && viewFigures.isDrawingNetworks(); // That is no rest.
    if (lacksNetwork || isSlowFrame) {
      settleSoon();
      return;
    }
    state.settled = generation();
    send("settled", state.settled);
    viewFigures.draw();
    if (!state.playing) remember();
  }

  // Adds the view to the browser's history. One that follows the newest generation names none.
  function remember() {
    const address = addressOf(location.pathname, { ...addressOptions(), ...namedGeneration() });
    if (lastAddress === null) {
      history.replaceState(null, "", address);
    } else if (address !== lastAddress) {
      history.pushState(null, "", address);
    }
    lastAddress = address;
  }

  // Returns the options that lead back to this view, apart from its generation. The first tab is
  // named only if other options would open another (see callbacks/tabs.py).
  function addressOptions() {
    const implying = document.querySelector("[role=tablist]")?.dataset.impliedBy?.split(",") ?? [];
    if (!implying.some(has)) return { ...state.options };
    return { ...state.options, tab: valueOrDefault("tab") };
  }

  // Returns the option that names the view's generation, unless it follows the newest.
  function namedGeneration() {
    return state.following ? {} : { generation: state.awaited ?? generation() };
  }

  function addressOf(path, options) {
    const query = new URLSearchParams(options);
    query.delete("snapshot"); // A page that is loaded afresh shows all the runs finished by then.
    query.sort();
    return `${path}?${query}`.replaceAll("%2C", ",");
  }

  // Loads a page afresh, with these options.
  function visit(path, options) {
    location.assign(addressOf(path, options));
  }

  // Wraps an event's handler, so that it is called only on a page that has a view.
  function ifOnPage(handler) {
    return (event) => {
      if (document.querySelector(".explorer")) handler(event);
    };
  }

  addEventListener("resize", ifOnPage(publish));
  plots.darkness.addEventListener("change", ifOnPage(publish));
  addEventListener("popstate", () => clearTimeout(settleTimer));
  addEventListener("pageshow", (event) => {
    // The browser has restored a page that was left, whose controls no longer match its address.
    if (event.persisted) location.reload();
  });

  return {
    state,
    reset,
    generation,
    has,
    valueOrDefault,
    listOf,
    only,
    optionsAddedBy,
    change,
    publish,
    remember,
    addressOptions,
    namedGeneration,
    visit,
    ifOnPage,
  };
})();
