// Paints the frames of fast playback on a canvas, which stands in for a box's plot meanwhile.
// gpgm_core/figures/on_canvas.py says what a sketch holds.
const sketches = (() => {
  const PAINTERS = { line: paintLine, shapes: paintShapes, disc: paintDisc, label: paintLabel };

  function paintLine(pen, { path, colour, width, dashes, opacity }) {
    pen.globalAlpha = opacity;
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.stroke(new Path2D(path));
  }

  function paintShapes(pen, { path, colour, opacity }) {
    pen.globalAlpha = opacity;
    pen.fillStyle = colour;
    pen.fill(new Path2D(path));
  }

  function paintDisc(pen, { x, y, radius, colour, ringColour, ringWidth }) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
    pen.strokeStyle = ringColour;
    pen.lineWidth = ringWidth;
    pen.stroke();
  }

  function paintLabel(pen, { x, y, text, font, colour }) {
    pen.font = font;
    pen.textAlign = "center";
    pen.fillStyle = colour;
    pen.fillText(text, x, y);
  }

  function addCanvas(box) {
    const canvas = document.createElement("canvas");
    canvas.className = "sketch";
    return box.appendChild(canvas);
  }

  // The canvas is stretched over the box, so it has one pixel for each of the screen's.
  function show(box, { items, size }) {
    const canvas = box.querySelector(".sketch") ?? addCanvas(box);
    canvas.width = Math.round(box.clientWidth * devicePixelRatio); // This also clears it.
    canvas.height = Math.round(box.clientHeight * devicePixelRatio);
    const pen = canvas.getContext("2d");
    const [width, height] = size;
    pen.scale(canvas.width / width, canvas.height / height);
    for (const item of items) {
      pen.save();
      PAINTERS[item.kind](pen, item);
      pen.restore();
    }
  }

  function remove(box) {
    box.querySelector(".sketch")?.remove();
  }

  return { show, remove };
})();
