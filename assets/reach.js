// Keeps what the user works with within reach: in sight, and with the keyboard's focus.
const reach = (() => {
  const CHECK_MS = 100;
  const LONGEST_WATCH_MS = 10000; // A callback may take this long to replace a button.
  const REGIONS = ".card, [role=tabpanel], .toolbar";
  let watchTimer;

  function focus(element) {
    if (element.tabIndex < 0) element.tabIndex = -1;
    element.focus({ preventScroll: true });
  }

  function showPanel() {
    document.querySelector(".details")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  function focusPanel() {
    focus(document.querySelector(".details"));
  }

  // Scrolls to the card of a plot, and outlines it for a moment.
  function showEvidence(plotId) {
    const card = document.getElementById(plotId).closest(".card");
    card.scrollIntoView({ block: plotId === "network" ? "nearest" : "start", behavior: "smooth" });
    card.classList.add("evidence");
    card.addEventListener("animationend", () => card.classList.remove("evidence"), { once: true });
    focus(card);
  }

  function isUsable(element) {
    return element.isConnected && element.checkVisibility() && !element.disabled;
  }

  // A key may hide, disable or replace the control that has the focus, at once or through a
  // callback. The focus then goes to the nearest thing that is left, and not to the top of the page.
  function watchFocus({ key, target }) {
    clearInterval(watchTimer);
    if (!["Enter", " ", "Escape"].includes(key) || !target.closest?.(".explorer")) return;
    const surroundings = {
      menu: target.closest(".menu"),
      region: target.closest(REGIONS),
    };
    const started = performance.now();
    watchTimer = setInterval(() => {
      const hasMovedOn = ![target, document.body].includes(document.activeElement);
      const isLost = !hasMovedOn && !isUsable(target);
      const isOver = hasMovedOn || isLost || performance.now() - started > LONGEST_WATCH_MS;
      if (isOver) clearInterval(watchTimer);
      const heir = isLost && heirOf(target, surroundings);
      if (heir) focus(heir);
    }, CHECK_MS);
  }

  // The last two candidates serve when a whole card has closed.
  function heirOf(lost, { menu, region }) {
    const buttons = Array.from(region?.querySelectorAll("button") ?? []);
    const candidates = [
      ...buttons.filter((button) => button.textContent === lost.textContent),
      menu?.querySelector("summary"),
      region,
      document.querySelector(".inspect"),
      document.getElementById("play"),
    ];
    return candidates.find((candidate) => candidate && isUsable(candidate));
  }

  addEventListener("keydown", watchFocus, { capture: true });
  addEventListener("pointerdown", () => clearInterval(watchTimer));

  return { showPanel, focusPanel, showEvidence };
})();
