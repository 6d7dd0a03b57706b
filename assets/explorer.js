// The explorer's work in the browser: playback, and the cursor on the curves.
(() => {
  const FRAME_MS = 250;
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const state = { index: 0, timeline: [], shown: null, timer: null, stepped: 0 };

  // A step waits until the last one is on screen, so a slow machine plays slower but skips nothing.
  function tick() {
    const { index, timeline, shown, stepped } = state;
    if (shown !== timeline[index] || performance.now() - stepped < FRAME_MS) return;
    if (index >= timeline.length - 1) return play(false);
    moveTo(index + 1);
  }

  function moveTo(index) {
    Object.assign(state, { index, stepped: performance.now() });
    set("slider", { value: index });
  }

  function play(on) {
    clearInterval(state.timer);
    state.timer = on ? setInterval(tick, 10) : null;
    set("play", { children: on ? "Pause" : "Play" });
    if (on && state.index >= state.timeline.length - 1) moveTo(0);
  }

  // The cursor is an element over the plot. Moving it costs nothing, where a Plotly shape would redraw.
  function placeCursors() {
    for (const plot of document.querySelectorAll(".curve .js-plotly-plot")) {
      const { xaxis, yaxis } = plot._fullLayout ?? {};
      if (!xaxis?.visible) continue;
      let cursor = plot.querySelector(".cursor");
      if (!cursor) {
        cursor = plot.appendChild(Object.assign(document.createElement("div"), { className: "cursor" }));
        plot.on("plotly_afterplot", placeCursors);
      }
      const generation = state.timeline[state.index];
      const x = xaxis.l2p(generation);
      cursor.hidden = !(x >= 0 && x <= xaxis._length);
      cursor.dataset.generation = generation;
      cursor.style.cssText = `left:${xaxis._offset + x}px;top:${yaxis._offset}px;height:${yaxis._length}px`;
    }
  }
  setInterval(placeCursors, 500); // for plots that have just appeared

  window.dash_clientside = window.dash_clientside ?? {};
  window.dash_clientside.explorer = {
    openRun: (run) => location.assign(`/?${new URLSearchParams({ run })}`),
    togglePlay: () => play(!state.timer),
    extendSlider(timeline, index, max) {
      const last = Math.max(timeline.length - 1, 0);
      const every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => last / step <= 12) ?? 1000;
      const marks = Object.fromEntries(timeline.map((g, i) => [i, `${g}`]).filter(([i]) => i % every === 0));
      const following = index >= max && !state.timer;
      set("slider", { max: last, marks, ...(following && { value: last }) });
    },
    track(index, timeline, shown) {
      Object.assign(state, { index, timeline, shown });
      placeCursors();
    },
  };
})();
