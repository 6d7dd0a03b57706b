// Covers a box whose figure could not be loaded with the reason, and has it tried again.
// Until it succeeds, the box has the property `failure`.
const plotFailures = (() => {
  const FIRST_WAIT_MS = 2000;
  const LONGEST_WAIT_MS = 60000;

  // `isRefusal` says that the server has answered. `retry` is called after a wait that doubles
  // with each failure in a row, or sooner if the user asks or the server comes back.
  function report(box, { error, isRefusal }, retry) {
    const previous = box.failure;
    clearTimeout(previous?.timer);
    const waitMs = previous ? Math.min(2 * previous.waitMs, LONGEST_WAIT_MS) : FIRST_WAIT_MS;
    box.failure = { error, isRefusal, retry, waitMs, timer: setTimeout(retry, waitMs) };
    if (error === previous?.error) return;
    cover(box, error);
    clearCaptions(box);
    if (isRefusal) messages.complain(error); // The box may be out of sight.
  }

  function cover(box, error) {
    const reason = document.createElement("p");
    reason.textContent = `This figure could not be loaded. ${error}`;
    const button = document.createElement("button");
    button.textContent = "Try again";
    button.onclick = () => box.failure.retry();
    const note = document.createElement("div");
    note.className = "plot-failure";
    note.append(reason, button);
    uncover(box);
    box.append(note);
  }

  function uncover(box) {
    box.querySelector(".plot-failure")?.remove();
  }

  // The title and the legends describe the last figure. Only a curve's title is still true.
  function clearCaptions(box) {
    document.getElementById(`${box.id}-legend`)?.replaceChildren();
    if (box.matches(".timed")) return;
    document.getElementById(`${box.id}-title`)?.replaceChildren("No figure");
    markTypes(box, true);
  }

  function markTypes(box, isStale) {
    if (box.id !== "network") return;
    document.getElementById("types")?.toggleAttribute("data-stale", isStale);
  }

  function clear(box) {
    if (!box.failure) return;
    clearTimeout(box.failure.timer);
    box.failure = null;
    uncover(box);
    markTypes(box, false);
  }

  connection.onReturn(() => {
    for (const box of document.querySelectorAll(".plot")) box.failure?.retry();
  });

  return { report, clear };
})();
