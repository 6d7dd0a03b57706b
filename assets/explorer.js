// The explorer's view, which lives in the browser: options, generation, address, playback and keys.
// The server draws from the stores that this writes (see callbacks/explorer/__init__.py).
(() => {
  const SETTLE_MS = 200;
  const FILTERS = ["run", "hide", "min_strength", "combine"];
  const DEFAULTS = { min_strength: "0", speed: "4" };
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const plot = (id) => document.querySelector(`#${id} .js-plotly-plot`);
  const state = { view: {}, timeline: [], index: 0, sent: {}, playing: false };
  const generation = () => state.timeline[state.index] ?? null;
  const comparing = () => "compare" in state.view;
  const values = (option) => state.view[option]?.split(",") ?? [];

  function send(store, data) {
    const text = JSON.stringify(data);
    if (state.sent[store] === text) return;
    state.sent[store] = text;
    set(store, { data });
  }

  function sizes() {
    const size = (id) => {
      const box = document.getElementById(id)?.parentElement;
      return [box?.clientWidth || 1200, box?.clientHeight || 500].map((side) => Math.max(200, Math.round(side / 10) * 10));
    };
    return Object.fromEntries((comparing() ? ["network", "rival", "difference"] : ["network"]).map((id) => [id, size(id)]));
  }

  // Makes the page, and the stores, agree with the state.
  function publish() {
    const { view, timeline } = state;
    document.body.classList.toggle("comparing", comparing());
    document.body.classList.toggle("selecting", "position" in view || "edge" in view);
    document.body.classList.toggle("zoomed", "zoom" in view);
    for (const button of document.querySelectorAll("[data-option]")) {
      button.setAttribute("aria-pressed", values(button.dataset.option).includes(button.dataset.value));
    }
    const frame = { generation: generation(), sizes: sizes() };
    const filters = Object.fromEntries(FILTERS.filter((key) => key in view).map((key) => [key, view[key]]));
    send("view", view);
    send("frame", frame);
    send("compared", comparing() ? { view, ...frame } : null);
    send("filters", { ...filters, generation: timeline.at(-1) ?? null });
    placeCursors();
    clearTimeout(state.settling);
    state.settling = setTimeout(settle, SETTLE_MS);
  }

  function settle() {
    send("settled", generation());
    if (!state.playing) remember();
  }

  // Adds the view to the browser's history. One that follows the newest generation names none.
  function remember() {
    const query = new URLSearchParams(state.view);
    if (!state.following) query.set("generation", generation());
    query.sort();
    const address = `/?${query}`.replaceAll("%2C", ",");
    if (address !== state.address) history[state.address ? "pushState" : "replaceState"](null, "", address);
    state.address = address;
  }

  function change(options) {
    const entries = Object.entries({ ...state.view, ...options }).map(([key, value]) => [key, `${value ?? ""}`]);
    state.view = Object.fromEntries(entries.filter(([key, value]) => value !== "" && value !== DEFAULTS[key]));
    publish();
    remember();
  }

  function moveTo(index) {
    state.index = Math.max(0, Math.min(index, state.timeline.length - 1));
    state.following = false;
    set("slider", { value: state.index });
    publish();
  }

  // A step waits until the last one is on screen, so a slow machine plays slower but skips nothing.
  function tick() {
    const drawn = (id) => plot(id)?.layout?.meta?.generation === generation();
    const due = performance.now() - state.stepped >= 1000 / (state.view.speed ?? DEFAULTS.speed);
    if (!due || !drawn("network") || (comparing() && !drawn("difference"))) return;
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
    else publish();
  }

  // The cursor is an element over the plot. Moving it costs nothing, where a Plotly shape would redraw.
  function placeCursors() {
    for (const curve of document.querySelectorAll(".timed .js-plotly-plot")) {
      const { xaxis, yaxis } = curve._fullLayout ?? {};
      if (!xaxis?.visible) continue;
      const cursor = curve.querySelector(".cursor") ?? curve.appendChild(Object.assign(document.createElement("div"), { className: "cursor" }));
      const x = xaxis.l2p(generation());
      cursor.hidden = !(x >= 0 && x <= xaxis._length);
      cursor.dataset.generation = generation();
      cursor.style.cssText = `left:${xaxis._offset + x}px;top:${yaxis._offset}px;height:${yaxis._length}px`;
    }
  }

  // The caption and the counts come with the network, so they can never be of another generation.
  function label() {
    const { caption, counts } = plot("network")?.layout?.meta ?? {};
    if (!caption) return;
    document.getElementById("caption").textContent = caption;
    for (const chip of document.querySelectorAll("#legend .chip")) {
      if (chip.dataset.value in counts) chip.dataset.count = counts[chip.dataset.value];
    }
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

  // Plots appear after the page does, and are not Dash's to announce.
  function listen() {
    for (const drawing of document.querySelectorAll(".explorer .js-plotly-plot")) {
      if (!drawing.on || drawing.heard === drawing._ev) continue;
      drawing.heard = drawing._ev;
      drawing.on("plotly_click", drawing.closest(".timed") ? seek : pick);
      const after = drawing.closest(".network") ? label : placeCursors;
      drawing.on("plotly_afterplot", after);
      after();
      if (after !== label) continue;
      drawing.on("plotly_relayout", (event) => zoom(drawing, event));
      drawing.on("plotly_doubleclick", () => change({ zoom: null }));
    }
  }

  const ours = (handler) => (event) => document.querySelector(".explorer") && handler(event);
  setInterval(listen, 50);
  addEventListener("resize", ours(publish));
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
      change({ [option]: (values(option).includes(value) ? others : added).join(",") });
    } else if (wanted) {
      set("wanted", { data: { export: wanted, view: { ...state.view, generation: generation() }, at: Date.now() } });
    } else play(!state.playing);
  }));

  addEventListener("keydown", ours((event) => {
    const busy = event.key === " " ? "input, button, summary" : "input, [role=slider], [role=listbox], [role=dialog]";
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(busy)) return;
    const action = {
      " ": () => play(!state.playing),
      ArrowLeft: () => moveTo(state.index - 1),
      ArrowRight: () => moveTo(state.index + 1),
      Escape: () => change({ position: null, edge: null, program: null }),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }));

  function extend(timeline) {
    const last = Math.max(timeline.length - 1, 0);
    const every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => last / step <= 12) ?? 1000;
    const marks = Object.fromEntries(timeline.map((number, i) => [i, `${number}`]).filter(([i]) => i % every === 0));
    Object.assign(state, { timeline }, state.following && { index: last });
    set("slider", { max: last, marks, value: state.index, disabled: !last });
    publish();
  }

  const explorer = {
    open({ generation: asked, ...view }, timeline) {
      if ("versus" in view || "versus_generation" in view) view.compare ??= "true";
      const index = timeline.indexOf(Number(asked));
      Object.assign(state, { view, index: Math.max(index, 0), following: index < 0, sent: { view: JSON.stringify(view) }, playing: false, address: null });
      extend(timeline);
      settle();
      return view;
    },
    extend,
    slide(index) {
      if (index === state.index) return;
      Object.assign(state, { index, following: index === state.timeline.length - 1 });
      publish();
    },
    choose: (value, option) => change({ [option]: value }),
    openRun(run) {
      const kept = Object.entries(state.view).filter(([key]) => !["position", "edge", "program", "page", "versus_generation"].includes(key));
      if (run !== state.view.run) location.assign(`/?${new URLSearchParams({ ...Object.fromEntries(kept), run })}`);
    },
  };
  window.dash_clientside = { ...window.dash_clientside, explorer };
})();
