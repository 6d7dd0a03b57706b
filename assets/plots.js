// Fetches figures from the server and draws them, with a cursor at the generation on show.
//
// A box is an element of the class "plot". This script keeps these properties on it:
//
//   wanted      The last request: its URL, that of the frame to follow, its generation and size.
//   shown       The URL that was last dealt with, by drawing its figure or saying why not.
//   failure     Why there is no figure, if so (see plot_failures.js).
//   mustRetry   Whether to fetch the last URL again.
//   busy        Whether the box is catching up with what is wanted.
//   caughtUp    A promise that it has done so.
//   waiting     Whether it is waiting for its turn, because it is below the window.
//   ahead       The URL of the frame to follow, and a promise of its figure.
//   restsUntil  The time until which it should be spared updates that can wait.
const plots = (() => {
  const REST_FACTOR = 20; // A box rests for this many times as long as its figure took.
  const LONGEST_REST_MS = 3000;
  const TURN_MS = 120;
  const LEAST_WIDTH_PX = 300;
  const LEAST_HEIGHT_PX = 200;
  const GREATEST_SIDE_PX = 5000;

  const darkness = matchMedia("(prefers-color-scheme: dark)");
  const plotlyHandlers = {};
  let plotlyLoaded = null;
  let lastTurn = Promise.resolve();
  let cursorGeneration;

  // Returns a promise of whether Plotly has loaded. callbacks/plotly_script.py gives its address.
  function loadPlotly() {
    plotlyLoaded ??= new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = document.querySelector("meta[name=plotly-script]").content;
      script.onload = () => resolve(true);
      script.onerror = () => {
        plotlyLoaded = null;
        resolve(false);
      };
      document.head.append(script);
    });
    return plotlyLoaded;
  }

  function allBoxes() {
    return Array.from(document.querySelectorAll(".plot"));
  }

  function isBelowWindow(box) {
    return box.getBoundingClientRect().top > innerHeight;
  }

  function isAboveWindow(box) {
    return box.getBoundingClientRect().bottom < 0;
  }

  // Says whether a box is in sight and has rested, so that an update is worth its cost.
  function isDue(box) {
    if (box.busy || document.hidden) return false;
    if (isBelowWindow(box) || isAboveWindow(box)) return false;
    return performance.now() > box.restsUntil;
  }

  // Asks a box to show a figure, and returns a promise that it has. A box has one request at a
  // time, and goes on until it shows the last thing asked of it. So a late answer can never
  // replace a newer one. The figure for `nextOptions`, if given, is fetched ahead.
  function show(box, what, options, nextOptions) {
    const size = { width: box.clientWidth, height: box.clientHeight };
    box.wanted = {
      url: figureUrl(what, options, size),
      nextUrl: nextOptions ? figureUrl(what, nextOptions, size) : null,
      generation: options.generation,
      size,
    };
    if (!box.busy) box.caughtUp = catchUp(box);
    return box.caughtUp;
  }

  function retry(box) {
    if (box.busy) return;
    box.mustRetry = true;
    const isDisplayed = box.offsetParent !== null; // Any other tries when it is next shown.
    if (isDisplayed) box.caughtUp = catchUp(box);
  }

  function figureUrl(what, options, size) {
    const query = parameters.query({
      ...options,
      width: clamp(size.width, LEAST_WIDTH_PX, GREATEST_SIDE_PX),
      height: clamp(size.height, LEAST_HEIGHT_PX, GREATEST_SIDE_PX),
      dark: darkness.matches,
    });
    return `/figure/${what}?${query}`;
  }

  function clamp(value, least, greatest) {
    return Math.max(least, Math.min(value, greatest));
  }

  async function catchUp(box) {
    box.busy = true;
    try {
      while ((box.mustRetry || box.shown !== box.wanted.url) && box.isConnected) {
        box.mustRetry = false;
        if (isBelowWindow(box)) await waitForTurn(box);
        await fetchAndDraw(box, box.wanted);
      }
    } finally {
      box.busy = false;
    }
  }

  // Boxes below the window take turns, so that they do not hold up those in it.
  async function waitForTurn(box) {
    box.waiting = true; // If it is scrolled into view meanwhile, it must not wait for itself.
    lastTurn = lastTurn.then(spareMoment);
    await lastTurn;
    box.waiting = false;
  }

  async function spareMoment() {
    do {
      await new Promise((resolve) => setTimeout(resolve, TURN_MS));
    } while (allBoxes().some(isUrgent));
  }

  // Says whether a box is working on its first figure, and is not below the window.
  function isUrgent(box) {
    return box.busy && !box.waiting && !box.shown && !isBelowWindow(box);
  }

  async function fetchAndDraw(box, { url, nextUrl, generation, size }) {
    const started = performance.now();
    const answer = box.ahead?.url === url ? box.ahead.answer : fetchFigure(url);
    const hasPlotly = await loadPlotly();
    const figure = hasPlotly ? await answer : { error: messages.NO_ANSWER };
    box.ahead = nextUrl && !figure.error ? { url: nextUrl, answer: fetchFigure(nextUrl) } : null;
    if (figure.error) {
      plotFailures.report(box, figure, () => retry(box));
    } else if (box.isConnected) {
      plotFailures.clear(box);
      await draw(box, figure, size);
      const followsRestingSlider = generation !== undefined && !box.matches(".network, .timed");
      if (followsRestingSlider) staleness.record(box, generation);
    }
    box.shown = url;
    const ended = performance.now();
    const rest = Math.min(REST_FACTOR * (ended - started), LONGEST_REST_MS);
    box.restsUntil = ended + rest;
  }

  // Returns a figure, or else `error` and whether that is the server's own refusal.
  async function fetchFigure(url) {
    if (connection.isDown()) return { error: messages.NO_ANSWER };
    try {
      const answer = await connection.request(url);
      if (answer.ok) return await answer.json();
      return { error: await reasonIn(answer), isRefusal: true };
    } catch {
      connection.check();
      return { error: messages.NO_ANSWER };
    }
  }

  async function reasonIn(refusal) {
    const content = await refusal.json().catch(() => ({}));
    return content.error ?? `The server failed with status ${refusal.status}.`;
  }

  async function draw(box, figure, size) {
    if (figure.sketch) {
      sketches.show(box, figure.sketch);
    } else {
      await drawWithPlotly(box, figure, size);
      sketches.remove(box);
    }
    legends.show(box, figure);
  }

  async function drawWithPlotly(box, figure, size) {
    const isFirstFigure = !box.data; // Plotly sets `data`, and adds the method `on`.
    // A figure fills its box, unless it has a size of its own.
    await Plotly.react(box, figure.data, { ...size, ...figure.layout }, figure.config);
    if (isFirstFigure) attachHandlers(box);
    placeCursor(box);
  }

  // Has `handler(box, event)` called for one of Plotly's events, on every box.
  function listen(eventName, handler) {
    plotlyHandlers[eventName] = handler;
  }

  function attachHandlers(box) {
    for (const [eventName, handler] of Object.entries(plotlyHandlers)) {
      box.on(eventName, (event) => handler(box, event));
    }
    box.on("plotly_afterplot", () => placeCursor(box));
  }

  function placeCursors(generation) {
    cursorGeneration = generation;
    allBoxes().forEach(placeCursor);
  }

  // The cursor is an element over the plot. Moving it costs nothing, whereas moving one of
  // Plotly's shapes would redraw the plot.
  function placeCursor(box) {
    if (!box.matches(".timed") || !box._fullLayout) return;
    const { xaxis, yaxis } = box._fullLayout;
    const x = xaxis.l2p(cursorGeneration); // This is in pixels from the start of the axis.
    const isOnAxis = x >= 0 && x <= xaxis._length;
    const cursor = box.querySelector(".cursor") ?? addCursor(box);
    cursor.hidden = !isOnAxis;
    cursor.dataset.generation = cursorGeneration;
    cursor.style.left = `${xaxis._offset + x}px`;
    cursor.style.top = `${yaxis._offset}px`;
    cursor.style.height = `${yaxis._length}px`;
  }

  function addCursor(box) {
    const cursor = document.createElement("div");
    cursor.className = "cursor";
    return box.appendChild(cursor);
  }

  // Plotly loads while Dash starts. The runs page has no plots.
  if (location.pathname !== "/runs") loadPlotly();

  return { darkness, show, isDue, listen, placeCursors };
})();
