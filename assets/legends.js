// Fills in the title and the legends around a plot, from what callbacks/figures.py sends.
const legends = (() => {
  const THINNEST_LINE_PX = 1; // Firefox may draw nothing of a thinner one, so that is faded instead.
  const THICKEST_LINE_PX = 6;

  // A child that is a string becomes text, and never markup.
  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  // Returns a CSS background for a line. `dashes` holds the lengths of strokes and gaps in turn.
  function lineFill(colour, dashes) {
    if (dashes.length === 0) return colour;
    const stops = [];
    let start = 0;
    for (const [index, length] of dashes.entries()) {
      const paint = index % 2 === 0 ? colour : "transparent";
      stops.push(`${paint} ${start}px ${start + length}px`);
      start += length;
    }
    return `repeating-linear-gradient(90deg,${stops.join(",")})`;
  }

  // Returns a dot or a short line that has this look. An invisible line has no look.
  function swatch(look) {
    if (!look) return "";
    if (!look.width) {
      const dot = element("span", "dot");
      dot.style.background = look.colour;
      return dot;
    }
    const line = element("span", "swatch");
    const width = Math.min(look.width, THICKEST_LINE_PX);
    line.style.height = `${Math.max(width, THINNEST_LINE_PX)}px`;
    line.style.background = lineFill(look.colour, look.dashes);
    line.style.opacity = look.opacity * Math.min(width / THINNEST_LINE_PX, 1);
    return line;
  }

  function addChip(row, edgeType) {
    const chip = element("button", "key chip", swatch(edgeType.look), " ");
    chip.title = `${edgeType.meaning} Click to hide or show these edges.`;
    return row.appendChild(chip);
  }

  // The buttons stay in place while their counts change, so they can be clicked during playback.
  function showTypes(edgeTypes) {
    const row = document.getElementById("types");
    for (const [index, edgeType] of edgeTypes.entries()) {
      const chip = row.children[index] ?? addChip(row, edgeType);
      chip.dataset.option = "hide";
      chip.dataset.value = edgeType.type;
      chip.setAttribute("aria-pressed", edgeType.hidden);
      chip.firstChild.style.cssText = swatch(edgeType.look).style.cssText;
      chip.lastChild.data = edgeType.label;
    }
  }

  function show(box, figure) {
    document.getElementById(`${box.id}-title`)?.replaceChildren(figure.title);
    const keys = figure.legend.map((key) => element("span", "key", swatch(key.look), key.label));
    document.getElementById(`${box.id}-legend`)?.replaceChildren(...keys);
    if (figure.types) showTypes(figure.types);
  }

  return { show };
})();
