// Sends Dash's requests for callbacks so that they survive a slow server, or one that is down.
//
// Dash heeds only the newest call of each callback, and never repeats one that fails. So this
// script stands in for `fetch`, and treats each call by what has triggered it:
//
//   A tick of a poll  It takes over the answer that is under way, if there is one. But a poll whose
//                     callback sets its max_intervals paces itself, so each of its ticks is sent.
//   A click           It is sent once. If the server does not answer, the user is told.
//   Anything else     It waits for the server, unless a newer call makes it needless.
//
// Its name makes it load after connection.js, which needs the browser's own `fetch`.
(() => {
  const CALLBACK_PATH = "/_dash-update-component";
  const TICK = /\.n_intervals$/;
  const CLICK = /(n_clicks|\.n_submit|asked\.data)$/;
  const PROGRESS = /^(timeline|settled)\.data$/; // These change when a poll finds a new generation.
  const MOST_TRIES = 3; // This limits only the failures while the server answers other requests.
  const RETRY_MS = 1000;
  const NO_CONTENT = 204;
  const LOST_CLICK =
    "That was not done, because the gpgm server did not answer. Try again when it is back.";

  const plainFetch = window.fetch.bind(window);
  const underWay = new Map(); // This holds each callback's newest exchange with the server.

  // Dash takes this as "change nothing", and frees any button that it had disabled.
  function noUpdate() {
    return new Response(null, { status: NO_CONTENT });
  }

  async function call(url, options) {
    const { output, changedPropIds: triggers } = JSON.parse(options.body);
    const isTick = triggers.length > 0 && triggers.every((trigger) => TICK.test(trigger));
    const isSelfPaced = output.includes(".max_intervals");
    const sharesAnswer = isTick && !isSelfPaced && underWay.has(output);
    if (!sharesAnswer) start({ url, options, output, triggers, isTick });

    const exchange = underWay.get(output);
    exchange.callers += 1;
    const place = exchange.callers;
    const answer = await exchange.answer;
    return place === exchange.callers ? answer : noUpdate();
  }

  function start(request) {
    const exchange = { ...request, callers: 0 };
    const isClick = request.triggers.some((trigger) => CLICK.test(trigger));
    const send = isClick ? sendOnce : sendPatiently;
    underWay.set(exchange.output, exchange);
    exchange.answer = send(exchange).finally(() => {
      if (isNewest(exchange)) underWay.delete(exchange.output);
    });
  }

  function isNewest(exchange) {
    return underWay.get(exchange.output) === exchange;
  }

  async function sendOnce({ url, options }) {
    try {
      return await connection.request(url, options);
    } catch {
      connection.check();
      messages.complain(LOST_CLICK);
      return noUpdate();
    }
  }

  async function sendPatiently(exchange) {
    if (exchange.isTick) await progressShown();
    let failures = 0;
    while (failures < MOST_TRIES) {
      await connection.untilUp();
      if (!isNewest(exchange)) return noUpdate();
      try {
        return await connection.request(exchange.url, exchange.options);
      } catch {
        const isUp = await connection.check();
        if (isUp) failures += 1;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    messages.complain(messages.NO_ANSWER);
    return noUpdate();
  }

  // A poll waits for what the last one has set off, which it would otherwise supersede for ever.
  function progressShown() {
    const answers = [];
    for (const { triggers, answer } of underWay.values()) {
      if (triggers.some((trigger) => PROGRESS.test(trigger))) answers.push(answer);
    }
    return Promise.all(answers);
  }

  window.fetch = (url, options) => {
    const isCallback = String(url).includes(CALLBACK_PATH);
    return isCallback ? call(url, options) : plainFetch(url, options);
  };
})();
