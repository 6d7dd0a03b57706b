// Decides which figures the view needs, and with which options. plots.js fetches and draws them.
const viewFigures = (() => {
  const LAG_MS = 300;
  const CURVES_ABOVE_NETWORK = 2; // This holds on the compare page and the trees page.

  // A curve depends on these options only, so a change of any other does not redraw it.
  const CURVE_OPTIONS = [
    "run",
    "study",
    "sampling",
    "edges",
    "control",
    "hide",
    "min_strength",
    "beyond_shape",
    "combine",
    "average",
    "singles",
    "align",
    "scale",
  ];
  const SAMPLING_CURVE_OPTIONS = ["sampling", "versus"];

  const { state } = view;
  let lagTimer = null;

  function boxes(selector) {
    return Array.from(document.querySelectorAll(selector));
  }

  // Returns the boxes that the style sheet does not hide.
  function displayedBoxes(selector) {
    return boxes(selector).filter((box) => box.offsetParent);
  }

  // A network that got no answer counts too, so that playback waits for the server.
  function isDrawingNetworks() {
    const isUnanswered = (box) => box.failure && !box.failure.isRefusal;
    return displayedBoxes(".network").some((box) => box.busy || isUnanswered(box));
  }

  // Brings every figure up to date. What is at the top of the page comes before all else.
  function draw() {
    const network = document.getElementById("network");
    if (view.generation() === null || !network) return;
    staleness.moveTo(view.generation());
    if (!view.has("run")) {
      displayedBoxes(".curves .plot").slice(0, CURVES_ABOVE_NETWORK).forEach(drawCurve);
    }
    const networksDrawn = displayedBoxes(".network").map(drawNetwork);
    if (networksDrawn.length > 0 && !network.shown) {
      networksDrawn[0].then(draw);
      return;
    }
    drawDetail();
    displayedBoxes('.curves .plot, .plot:not([data-uses=""])').forEach(drawCurve);
    plots.placeCursors(view.generation());
  }

  function drawNetwork(box) {
    const options = { ...state.options, ...view.optionsAddedBy(box) };
    // A sketch is quick, but only Plotly's figure answers the pointer.
    if (playback.isFast() && !isPointedAt(box)) options.sketch = true;
    const thisFrame = { ...options, generation: view.generation() };
    let nextFrame = null;
    if (state.playing) {
      const nextIndex = (state.index + 1) % state.timeline.length;
      nextFrame = { ...options, generation: state.timeline[nextIndex] };
    }
    return plots.show(box, box.dataset.figure, thisFrame, nextFrame);
  }

  // During a drag, Plotly covers the page with an element that takes the pointer from the box.
  function isPointedAt(box) {
    return box.matches(":hover") || document.querySelector(".dragcover") !== null;
  }

  function drawCurve(box) {
    const options = { ...curveOptions(box), ...view.optionsAddedBy(box) };
    if (showsOneGeneration(box)) options.generation = generationFor(options.finished);
    plots.show(box, box.dataset.figure, options);
  }

  function showsOneGeneration(box) {
    if (box.dataset.uses) return optionNames(box).includes("generation");
    return view.has("run") && !box.matches(".timed");
  }

  // Returns the names of the options that a curve depends on.
  function optionNames(box) {
    if (box.dataset.uses) return box.dataset.uses.split(",");
    return view.has("sampling") ? SAMPLING_CURVE_OPTIONS : CURVE_OPTIONS;
  }

  // Draws the curve in the panel of the chosen edge or position.
  function drawDetail() {
    if (!view.has("edge") && !view.has("position")) return;
    const box = document.getElementById("detail");
    const what = view.has("edge") ? "edge-history" : "symbols";
    const options = { ...curveOptions(box), ...view.only(["position", "edge"]) };
    plots.show(box, what, options);
  }

  // Returns the generation for a curve that shows one, and knows of this many finished ones.
  function generationFor(finished) {
    const isLagging = finished < state.timeline.length;
    if (state.following && isLagging) return state.timeline[finished - 1];
    return state.settled ?? view.generation();
  }

  // The option `finished` changes a curve's URL, and so redraws it, when there is more to show.
  function curveOptions(box) {
    updateFinished(box);
    const options = { ...view.only(optionNames(box)), finished: box.finished };
    if (view.has("control")) options.control_finished = box.controlFinished;
    return options;
  }

  // Tells a box how many generations, or runs of a study, are finished. While a run or its control
  // grows, a curve that is out of sight or was slow to draw is told later.
  function updateFinished(box) {
    const finished = state.finishedRuns ?? state.timeline.length;
    if (box.finished === finished && box.controlFinished === state.controlFinished) return;
    if (!box.finished || plots.isDue(box) || !isRunGrowing()) {
      box.finished = finished;
      box.controlFinished = state.controlFinished;
    } else {
      drawLater();
    }
  }

  function isRunGrowing() {
    return document.querySelector(":is(#status, #control-status) :is(.running, .recording)") !== null;
  }

  function drawLater() {
    if (lagTimer !== null) return;
    lagTimer = setTimeout(() => {
      lagTimer = null;
      draw();
    }, LAG_MS);
  }

  return { draw, isDrawingNetworks };
})();
