// Knows whether the server answers, and shows a banner for as long as it does not.
const connection = (() => {
  const CHECK_MS = 3000;
  const RECHECK_MS = 1000; // This holds while the server is down.
  const PATIENCE_MS = 15000;
  const GATEWAY_FAILURES = [502, 503, 504]; // A proxy answers so for a server that is down.

  const plainFetch = window.fetch.bind(window);
  const events = new EventTarget();
  let down = false;
  let checking = null;
  let checkTimer;

  // Fetches as usual, but also fails if only a proxy has answered.
  async function request(url, options) {
    const answer = await plainFetch(url, options);
    if (GATEWAY_FAILURES.includes(answer.status)) throw new Error(messages.NO_ANSWER);
    return answer;
  }

  // Asks the server at once, and returns a promise of whether it has answered.
  function check() {
    checking ??= probe().finally(() => {
      checking = null;
      checkLater();
    });
    return checking;
  }

  async function probe() {
    try {
      await request("/alive", { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
      setDown(false);
    } catch {
      setDown(true);
    }
    return !down;
  }

  function checkLater() {
    clearTimeout(checkTimer);
    checkTimer = setTimeout(checkIfInSight, down ? RECHECK_MS : CHECK_MS);
  }

  function checkIfInSight() {
    if (!document.hidden) check();
  }

  function setDown(isDownNow) {
    if (down === isDownNow) return;
    down = isDownNow;
    document.body.classList.toggle("server-down", down);
    const banner = document.getElementById("connection");
    document.body.style.setProperty("--banner-height", `${banner?.offsetHeight ?? 0}px`);
    if (!down) events.dispatchEvent(new Event("back"));
  }

  function isDown() {
    return down;
  }

  // Has `handler` called each time that the server answers again.
  function onReturn(handler) {
    events.addEventListener("back", handler);
  }

  // Returns a promise that the server is not known to be down.
  async function untilUp() {
    if (!down) return;
    await new Promise((resolve) => events.addEventListener("back", resolve, { once: true }));
  }

  document.addEventListener("visibilitychange", checkIfInSight);
  checkLater();

  return { request, check, isDown, onReturn, untilUp };
})();
