// Moves the view along its timeline: by the slider, by steps, and by playing.
const playback = (() => {
  const TICK_MS = 5;
  const FAST_SPEED = 5; // in frames a second
  const SLIDER_REST_MS = 450;
  const MOST_MARK_GAPS = 12;
  const MARK_SPACINGS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];

  const { state } = view;
  let ticker;
  let steppedAt = 0;
  let sliderMovedAt = 0;
  let sliderIndex; // This is the value that the slider is known to have.

  function lastIndex() {
    return Math.max(state.timeline.length - 1, 0);
  }

  function isAtEnd() {
    return state.index >= lastIndex();
  }

  function isFast() {
    return state.playing && view.valueOrDefault("speed") >= FAST_SPEED;
  }

  // The trees page has no playback controls. We look for the button rather than the slider,
  // because Dash loads the slider's code later, and accepts its properties meanwhile.
  function setControl(id, properties) {
    if (document.getElementById("play")) window.dash_clientside.set_props(id, properties);
  }

  function moveSlider() {
    sliderMovedAt = performance.now();
    sliderIndex = state.index;
    setControl("slider", { value: state.index });
  }

  // Takes the view to where the user has put the slider. Dash reports our own moves of it too.
  function followSlider(index) {
    if (index === sliderIndex) return;
    sliderIndex = index;
    state.index = index;
    state.awaited = null;
    state.following = view.has("run") && index === lastIndex(); // Only a run's timeline grows.
    view.publish();
  }

  function moveTo(index) {
    if (state.timeline.length === 0) return;
    state.index = Math.max(0, Math.min(index, lastIndex()));
    state.awaited = null;
    state.following = false;
    // Moving Dash's slider is slow, so fast playback moves it only now and then.
    const sliderHasRested = performance.now() - sliderMovedAt > SLIDER_REST_MS;
    if (!isFast() || sliderHasRested) moveSlider();
    view.publish();
  }

  function nearestIndex(generation) {
    const distances = state.timeline.map((other) => Math.abs(other - generation));
    const least = Math.min(...distances);
    return Math.max(distances.indexOf(least), 0);
  }

  function moveNearest(generation) {
    moveTo(nearestIndex(generation));
  }

  function setPlaying(wanted) {
    clearInterval(ticker);
    state.playing = wanted && state.timeline.length > 1;
    if (state.playing) ticker = setInterval(tick, TICK_MS);
    steppedAt = performance.now();
    setControl("play", { children: state.playing ? "Pause" : "Play" });
    if (state.playing && isAtEnd()) {
      moveTo(0);
    } else {
      moveSlider();
      view.publish();
    }
  }

  function toggle() {
    setPlaying(!state.playing);
  }

  // A step waits until the last one is on screen. A slow machine plays slower, but skips nothing.
  function tick() {
    const frameMs = 1000 / view.valueOrDefault("speed");
    const isDue = performance.now() - steppedAt >= frameMs;
    if (!isDue || viewFigures.isDrawingNetworks()) return;
    if (isAtEnd() && !state.options.loop) {
      setPlaying(false);
      return;
    }
    steppedAt = performance.now();
    moveTo(isAtEnd() ? 0 : state.index + 1);
  }

  // Takes a new timeline, when a page opens or its run has grown.
  function setTimeline(timeline) {
    state.timeline = timeline;
    const last = lastIndex();
    if (state.following && view.has("run")) state.index = last;
    if (state.awaited !== null) state.index = nearestIndex(state.awaited);
    if (state.awaited === view.generation()) state.awaited = null;
    sliderIndex = state.index;
    setControl("slider", {
      max: last,
      marks: sliderMarks(),
      value: state.index,
      disabled: last === 0,
    });
    view.publish();
  }

  // Returns the slider's labels by their index in the timeline, as close together as they fit.
  function sliderMarks() {
    const fits = (spacing) => lastIndex() / spacing <= MOST_MARK_GAPS;
    const spacing = MARK_SPACINGS.find(fits) ?? MARK_SPACINGS.at(-1);
    const marks = {};
    for (let index = 0; index < state.timeline.length; index += spacing) {
      marks[index] = state.marks?.[index] ?? String(state.timeline[index]);
    }
    return marks;
  }

  addEventListener("popstate", () => clearInterval(ticker));

  return { isFast, followSlider, moveTo, moveNearest, toggle, setTimeline };
})();
