"""A network as a *sketch*: a list of things that assets/sketches.js paints on a canvas.

Fast playback uses sketches, because Plotly takes several times as long to draw the same picture. A
sketch does not answer the pointer. Its coordinates are pixels from the top left.
"""

from gpgm_core.figures.dark import darkened
from gpgm_core.figures.marks import DASHES, Disc, Discs, Figure, Line, Numbers, Shapes, Size, Spots
from gpgm_core.figures.on_screen import FONT, Json

_BASELINE = 0.25  # Plotly sets a label this share of the font's size below its point.


def can_sketch(figure: Figure) -> bool:
    """Say whether a figure is only links and discs, without axes, boxed labels or a note."""
    has_plain_marks = all(isinstance(mark, Line | Shapes | Spots | Discs) for mark in figure.marks)
    has_only_limits = all(axis.hidden and axis.limits for axis in (figure.x, figure.y))
    return has_plain_marks and has_only_limits and not figure.note


def to_sketch(figure: Figure, size: Size, dark: bool) -> Json:
    """Return the items to paint, from the bottom layer up, and the size that they fill."""
    sketcher = _Sketcher(figure, size, dark)
    items = []
    for mark in figure.marks:
        match mark:
            case Line():
                items.append(sketcher.line(mark))
            case Shapes():
                items.append(sketcher.shapes(mark))
            case Spots():
                pass  # They are invisible.
            case Discs():
                items += [sketcher.disc(mark, disc) for disc in mark.discs]
                items += [sketcher.label(mark, disc) for disc in mark.discs if disc.label]
    return {"items": items, "size": size}


class _Sketcher:
    """Turns the marks of one figure into the items of a sketch."""

    def __init__(self, figure: Figure, size: Size, dark: bool) -> None:
        assert figure.x.limits and figure.y.limits
        self._left, right = figure.x.limits
        bottom, self._top = figure.y.limits
        width, height = size
        self._x_scale = width / (right - self._left)
        self._y_scale = height / (self._top - bottom)
        self._dark = dark

    def line(self, line: Line) -> Json:
        return {
            "kind": "line",
            "path": self._path(line.x, line.y),
            "colour": self._recolour(line.stroke.colour),
            "width": line.stroke.width,
            "dashes": DASHES[line.stroke.dash],
            "opacity": line.stroke.opacity,
        }

    def shapes(self, shapes: Shapes) -> Json:
        return {
            "kind": "shapes",
            "path": self._path(shapes.x, shapes.y),
            "colour": self._recolour(shapes.colour),
            "opacity": shapes.opacity,
        }

    def disc(self, discs: Discs, disc: Disc) -> Json:
        x, y = self._pixel(disc.spot.x, disc.spot.y)
        return {
            "kind": "disc",
            "x": x,
            "y": y,
            "radius": discs.diameter(disc) / 2,
            "colour": self._recolour(disc.fill),
            "ringColour": self._recolour(disc.ring.colour),
            "ringWidth": disc.ring.width,
        }

    def label(self, discs: Discs, disc: Disc) -> Json:
        x, y = self._pixel(disc.spot.x, disc.spot.y)
        font_size = discs.font_size(disc)
        return {
            "kind": "label",
            "x": x,
            "y": y + _BASELINE * font_size,
            "text": disc.label,
            "font": f"{font_size}px {FONT}",
            "colour": self._recolour(disc.ink),
        }

    def _recolour(self, colour: str) -> str:
        return darkened(colour) if self._dark else colour

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return (x - self._left) * self._x_scale, (self._top - y) * self._y_scale

    def _path(self, xs: Numbers, ys: Numbers) -> str:
        """Spell points as an SVG path, which moves to the first point after each break."""
        steps = []
        command = "M"
        for x, y in zip(xs, ys, strict=True):
            if x is None or y is None:
                command = "M"
                continue
            across, down = self._pixel(x, y)
            steps.append(f"{command}{across:.2f},{down:.2f}")
            command = "L"
        return "".join(steps)
