// Lets an export show a curve as it is zoomed on the page. A network's zoom is part of the view,
// but a curve's is known only to Plotly. A box's `zoomedAxes` lists the axes that have been dragged.
const curveZoom = (() => {
  const AXES = ["x", "y"];

  // Takes note of one of Plotly's relayout events. Dragging sets each end of a range by itself,
  // whereas a double click sets the whole range, or lets Plotly choose it again.
  function note(box, event) {
    box.zoomedAxes ??= new Set();
    for (const axis of AXES) {
      const name = `${axis}axis`;
      if (`${name}.range[0]` in event || `${name}.range[1]` in event) {
        box.zoomedAxes.add(axis);
      } else if (`${name}.range` in event || `${name}.autorange` in event) {
        box.zoomedAxes.delete(axis);
      }
    }
  }

  // Returns the ranges for the figure `what`, if the card of this export button shows it zoomed.
  function optionsFor(button, what) {
    const box = boxBeside(button, what);
    const options = {};
    for (const axis of box?.zoomedAxes ?? []) {
      const { range, type, visible } = box._fullLayout[`${axis}axis`];
      if (!visible) continue;
      const ends = type === "log" ? range.map((exponent) => 10 ** exponent) : range;
      options[`${axis}_range`] = [Math.min(...ends), Math.max(...ends)].join(",");
    }
    return options;
  }

  function boxBeside(button, what) {
    if (button.closest("#exports")) return null; // The toolbar's menu belongs to no card.
    const showsIt = (box) => box.shown?.startsWith(`/figure/${what}?`);
    for (let around = button.parentElement; around; around = around.parentElement) {
      const boxes = Array.from(around.querySelectorAll(".plot"));
      if (boxes.length > 0) return boxes.find(showsIt);
    }
    return null;
  }

  return { note, optionsFor };
})();
