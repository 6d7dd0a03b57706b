// The view of the explorer, the compare page or the trees page: options, generation, address, playback and keys.
// Its figures are drawn by plots.js, and the rest by callbacks (see callbacks/explorer/__init__.py).
(() => {
  const SETTLE_MS = 300;
  const SLIDE_MS = 230;
  const LAG_MS = 300;
  const FILTERS = ["run", "study", "sampling", "hide", "min_strength", "beyond_shape", "combine", "average", "singles", "align", "scale"];
  const NO_RIVAL = { versus: null, versus_generation: "" };
  const DEFAULTS = { min_strength: "0", speed: "4", min_share: "0.3", measure: "edges", align: "generation" };
  // The trees page has no transport. Ask for its button: Dash loads the slider's code later, and sets its props anyway.
  const set = (id, props) => (["slider", "play"].includes(id) && !box("play")) || window.dash_clientside.set_props(id, props);
  const state = { view: {}, timeline: [], index: 0, sent: {}, playing: false, slid: 0 };
  const generation = () => state.timeline[state.index] ?? null;
  const comparing = () => "compare" in state.view;
  const values = (option) => state.view[option]?.split(",") ?? [];

  function send(store, data) {
    const text = JSON.stringify(data);
    if (state.sent[store] === text) return;
    state.sent[store] = text;
    set(store, { data });
  }

  const only = (keys) => Object.fromEntries(keys.filter((key) => key in state.view).map((key) => [key, state.view[key]]));
  const box = (id) => document.getElementById(id);
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((plot) => plot.offsetParent);
  const networks = () => visible(".network");
  const own = (element) => JSON.parse(element.dataset.own);
  const go = (options) => location.assign(`${location.pathname}?${new URLSearchParams(options)}`);

  // What a curve depends on. While a run grows, one that is out of sight or was slow to draw catches up later.
  function soFar(plot) {
    const finished = state.finished ?? state.timeline.length;
    if (!plot.finished || plots.isDue(plot) || !document.querySelector("#status :is(.running, .recording)")) plot.finished = finished;
    if (plot.finished !== finished) state.lagging ||= setTimeout(() => ((state.lagging = null), drawFigures()), LAG_MS);
    return { ...only("sampling" in state.view ? ["sampling", "versus"] : FILTERS), finished: plot.finished };
  }

  function drawFigures() {
    if (generation() === null || !box("network")) return;
    const { view, timeline, index } = state;
    const drawNetwork = (plot) => {
      const options = { ...view, ...own(plot) };
      const next = state.playing && { ...options, generation: timeline[(index + 1) % timeline.length] };
      return plots.show(plot, plot.dataset.figure, { ...options, generation: generation() }, next);
    };
    const drawCurve = (plot) => {
      const options = { ...soFar(plot), ...own(plot) };
      const dated = !plot.matches(".timed") && "run" in view;
      const followed = state.following && options.finished < timeline.length;
      if (dated) options.generation = followed ? timeline[options.finished - 1] : (state.settled ?? generation());
      return plots.show(plot, plot.dataset.figure, options);
    };
    if (!("run" in view)) [...document.querySelectorAll(".curves .plot")].slice(0, 2).forEach(drawCurve);
    const [first] = networks().map(drawNetwork);
    if (!box("network").shown) return void first.then(drawFigures); // what is at the top comes before all else
    const chosen = "edge" in view ? "edge-history" : "position" in view && "symbols";
    if (chosen) plots.show(box("detail"), chosen, { ...soFar(box("detail")), ...only(["position", "edge"]) });
    visible(".curves .plot").forEach(drawCurve);
    plots.placeCursors(generation());
  }

  // Makes the page, and the stores, agree with the state.
  function publish() {
    const { view } = state;
    document.body.classList.toggle("comparing", comparing());
    document.body.classList.toggle("selecting", "position" in view || "edge" in view);
    document.body.classList.toggle("querying", "given" in view);
    document.body.classList.toggle("drawing", "draw" in view);
    document.body.classList.toggle("zoomed", "zoom" in view);
    for (const button of document.querySelectorAll("[data-option]")) {
      button.setAttribute("aria-pressed", values(button.dataset.option).includes(button.dataset.value));
    }
    send("view", view);
    drawFigures();
    clearTimeout(state.settling);
    state.settling = setTimeout(settle, SETTLE_MS);
  }

  function settle() {
    if (state.timeline.length && !box("network")?.shown) return void (state.settling = setTimeout(settle, SETTLE_MS));
    send("settled", (state.settled = generation()));
    drawFigures();
    if (!state.playing) remember();
  }

  // Adds the view to the browser's history. One that follows the newest generation names none.
  function remember() {
    const query = new URLSearchParams(state.view);
    if (!state.following) query.set("generation", generation());
    query.sort();
    const address = `${location.pathname}?${query}`.replaceAll("%2C", ",");
    if (address !== state.address) history[state.address ? "pushState" : "replaceState"](null, "", address);
    state.address = address;
  }

  function change(options) {
    const entries = Object.entries({ ...state.view, ...options }).map(([key, value]) => [key, `${value ?? ""}`]);
    state.view = Object.fromEntries(entries.filter(([key, value]) => value !== "" && value !== DEFAULTS[key]));
    publish();
    remember();
  }

  // Moving Dash's slider costs a third of a frame, so fast playback moves it only now and then.
  function slide() {
    Object.assign(state, { slid: performance.now(), slider: state.index });
    set("slider", { value: state.index });
  }

  function moveTo(index) {
    if (!state.timeline.length) return;
    state.index = Math.max(0, Math.min(index, state.timeline.length - 1));
    state.following = false;
    if (!state.playing || performance.now() - state.slid > SLIDE_MS) slide();
    publish();
  }

  // A step waits until the last one is on screen, so a slow machine plays slower but skips nothing.
  function tick() {
    const due = performance.now() - state.stepped >= 1000 / (state.view.speed ?? DEFAULTS.speed);
    if (!due || networks().some(plots.isBusy)) return;
    const ended = state.index >= state.timeline.length - 1;
    if (ended && !state.view.loop) return play(false);
    state.stepped = performance.now();
    moveTo(ended ? 0 : state.index + 1);
  }

  function play(on) {
    clearInterval(state.playing);
    state.playing = on && state.timeline.length > 1 && setInterval(tick, 5);
    state.stepped = performance.now();
    set("play", { children: state.playing ? "Pause" : "Play" });
    if (state.playing && state.index >= state.timeline.length - 1) moveTo(0);
    else (slide(), publish());
  }

  function pick({ points }) {
    const target = points.find((point) => point.customdata)?.customdata;
    if (!target) return;
    const [option, other] = target.includes(",") ? ["edge", "position"] : ["position", "edge"];
    change({ [option]: state.view[option] === target ? null : target, [other]: null });
  }

  function seek({ points: [{ x }] }) {
    const distances = state.timeline.map((other) => Math.abs(other - x));
    moveTo(distances.indexOf(Math.min(...distances)));
  }

  function zoom(drawing, event) {
    if (!Object.keys(event).some((key) => key.includes("axis.range"))) return;
    const { xaxis, yaxis, meta } = drawing.layout;
    const shares = [...xaxis.range.map((x) => x / meta.size[0]), ...yaxis.range.map((y) => y / meta.size[1])];
    change({ zoom: shares.map((share) => Number(share.toFixed(4))).join(",") });
  }

  plots.listen({
    plotly_click(plot, event) {
      const run = event.points.find((point) => point.customdata?.startsWith("run "))?.customdata.slice(4);
      const dated = plot.matches(".timed") && !state.view.align && { generation: event.points[0].x };
      if (run) location.assign(`/?${new URLSearchParams({ run, ...dated, ...only(["hide", "min_strength", "beyond_shape"]) })}`);
      else if (!plot.layout.meta?.foreign) (plot.matches(".timed") ? seek : pick)(event);
    },
    plotly_relayout: (plot, event) => plot.matches(".network") && zoom(plot, event),
    plotly_doubleclick: (plot) => plot.matches(".network") && change({ zoom: null }),
  });

  // Each export gets the generation that its part of the page shows. Whole-run exports get none.
  function download(file, options) {
    const [what] = file.split(".");
    const settling = /^(node-degrees|probabilities|joint|programs|differences|report|query|stability|held-out|sample.*)$/.test(what);
    const fields = ["width", "height", ...(what === "strip" ? ["generations"] : [])];
    const entries = [
      ["generation", ["network", "comparison"].includes(what) ? generation() : settling ? state.settled : null],
      ...fields.map((name) => [name, box(`export-${name}`).value]),
    ];
    downloads.start(file, { ...state.view, ...options, ...Object.fromEntries(entries.filter(([, value]) => `${value ?? ""}`)) });
  }

  const ours = (handler) => (event) => document.querySelector(".explorer") && handler(event);
  addEventListener("resize", ours(publish));
  plots.darkness.addEventListener("change", ours(publish));
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // its controls have moved on
  addEventListener("popstate", () => {
    clearInterval(state.playing);
    clearTimeout(state.settling);
  });

  addEventListener("click", ours(({ target, detail }) => {
    const control = target.closest("[data-view], [data-option], [data-export], #play");
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (!menu.contains(target) || control?.dataset.export) menu.open = false;
    }
    if (!control) return;
    if (detail) document.activeElement.blur(); // after a mouse click, the space bar should play
    const { view, option, value, export: wanted } = control.dataset;
    if (view) {
      const options = JSON.parse(view);
      change(options);
      if (options.program) document.querySelector(".stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
    } else if (option) {
      const others = values(option).filter((other) => other !== value);
      const added = option === "hide" || option === "combine" ? [...others, value] : [value];
      const ends = option === "compare" && comparing();
      if (ends) Object.entries(NO_RIVAL).forEach(([id, value]) => set(id, { value }));
      change({ [option]: (values(option).includes(value) ? others : added).join(","), ...(ends && NO_RIVAL) });
    } else if (wanted) {
      download(wanted, own(control));
    } else play(!state.playing);
  }));

  addEventListener("keydown", ours((event) => {
    const busy = event.key === " " ? "input, button, summary" : "input, [role=slider], [role=listbox], [role=dialog]";
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(busy)) return;
    const action = {
      " ": () => play(!state.playing),
      ArrowLeft: () => moveTo(state.index - 1),
      ArrowRight: () => moveTo(state.index + 1),
      Escape() {
        const menu = document.querySelector(".menu[open]");
        if (menu) menu.open = false;
        else change({ position: null, edge: null, program: null, given: null });
      },
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }));

  function extend(timeline) {
    const last = Math.max(timeline.length - 1, 0);
    const every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => last / step <= 12) ?? 1000;
    const marks = Object.fromEntries(timeline.map((number, i) => [i, state.marks?.[i] ?? `${number}`]).filter(([i]) => i % every === 0));
    Object.assign(state, { timeline }, state.following && "run" in state.view && { index: last });
    state.slider = state.index;
    set("slider", { max: last, marks, value: state.index, disabled: !last });
    publish();
  }

  const explorer = {
    open({ generation: asked, finished, start: usual, marks, ...view }, timeline) {
      if (("run" in view && "versus" in view) || "versus_generation" in view) view.compare ??= "true";
      const index = timeline.indexOf(Number(asked ?? usual));
      Object.assign(state, { view, finished, marks, index: Math.max(index, 0), following: index < 0, sent: { view: JSON.stringify(view) }, playing: false, address: null, settled: null });
      const start = () => (box("network")?.data || !box("network") ? requestAnimationFrame(start) : (extend(timeline), remember()));
      start(); // once the new page is in the document
      return view;
    },
    extend,
    showStability() {
      box("network").shown = null;
      change({ stability: "true" });
    },
    redraw: () => setTimeout(drawFigures, 50), // once new boxes are in the document
    leave: (address) => address && location.assign(address),
    reopen: (stage) => stage === null && location.replace(location.href.replace(/\b(generation|position|edge|program|zoom)=[^&]*&?/g, "")),
    slide(index) {
      if (index === state.slider) return;
      Object.assign(state, { index, slider: index, following: index === state.timeline.length - 1 });
      publish();
    },
    choose(value, option) {
      if (option === "versus_generation" && !/^\d*$/.test(value ?? "")) plots.complain("A generation is a whole number.");
      else if (option === "align") go({ ...state.view, align: value }); // the steps change
      else change({ [option]: value });
    },
    openOther(name, option) {
      const kept = Object.entries(state.view).filter(([key]) => !["position", "edge", "program", "given", "page", "zoom", "versus_generation", ...(option === "sampling" ? ["versus"] : [])].includes(key));
      const dated = option === "run" && !state.following && { generation: generation() };
      if (name !== state.view[option]) go({ ...Object.fromEntries(kept), [option]: name, ...dated });
    },
  };
  window.dash_clientside = { ...window.dash_clientside, explorer };
})();
