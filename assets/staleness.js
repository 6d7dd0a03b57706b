// Marks with `data-stale` whatever belongs to another generation than the one on show.
//
// Only networks keep up with playback. The other figures of one generation, and the outputs of
// every callback that has the input "settled", follow the slider once it rests.
const staleness = (() => {
  // These take the slider's first rest only as a signal to load.
  const TIMELESS = ["lower", "network-curves"];
  const RENDER_MS = 50; // Dash takes about this long to put an answer in the document.

  const generations = new Map(); // This holds the generation that each such element shows.
  const newestCalls = new Map(); // Dash heeds only the newest call of each callback.
  let onShow = null;

  function mark(element) {
    element.toggleAttribute("data-stale", generations.get(element) !== onShow);
  }

  // Notes that an element now shows this generation.
  function record(element, generation) {
    generations.set(element, generation);
    mark(element);
  }

  // Notes that the slider is at this generation.
  function moveTo(generation) {
    if (generation === onShow) return;
    onShow = generation;
    for (const element of generations.keys()) {
      if (element.isConnected) {
        mark(element);
      } else {
        generations.delete(element);
      }
    }
  }

  function onCall(call) {
    newestCalls.set(call.output, call);
  }

  // `outputs` holds the properties that a callback has returned, by their element's id.
  function onAnswer(call, outputs) {
    const settled = call.inputs.find((input) => input.id === "settled");
    if (!settled || newestCalls.get(call.output) !== call) return;
    setTimeout(recordOutputs, RENDER_MS, outputs ?? {}, settled.value);
  }

  function recordOutputs(outputs, generation) {
    for (const [id, properties] of Object.entries(outputs)) {
      const element = document.getElementById(id);
      if (!element || TIMELESS.includes(id)) continue;
      if ("children" in properties || "disabled" in properties) record(element, generation);
    }
  }

  // callbacks/shell.py gives these to Dash's renderer.
  const hooks = { request_pre: onCall, request_post: onAnswer };

  return { record, moveTo, hooks };
})();
