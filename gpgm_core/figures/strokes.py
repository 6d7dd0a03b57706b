"""How edges are drawn, in every picture of a network."""

from gpgm_core.figures import marks
from gpgm_core.figures.marks import Stroke

# Colour is never the only cue: the three solid types differ in lightness and in where they run.
STROKES = {
    "parent": Stroke(marks.BLUE),
    "sibling": Stroke("#000000"),
    "grandparent": Stroke(marks.RED, dash="long"),
    "2x-grandparent": Stroke(marks.ORANGE, dash="dash"),
    "3x-grandparent": Stroke(marks.SKY, dash="dash-dot-dot"),
    "4x-grandparent": Stroke(marks.WINE, dash="dot"),
    "uncle": Stroke(marks.GREEN, dash="dash-dot"),
    "unclassified": Stroke(marks.GREY),
    "fitness": Stroke(marks.PINK),
}

_WIDTHS = (3.4, 2.3, 1.4, 0.7)  # only a few, because Plotly has one width to a trace


class WidthScale:
    """Gives an edge its width by a value, such as its strength.

    ``steps`` maps the least value for each width to that width, from the widest down.
    """

    def __init__(self, *least_values: float) -> None:
        self.steps = dict(zip((*least_values, 0.0), _WIDTHS, strict=True))

    def width(self, value: float) -> float:
        return next(width for least, width in self.steps.items() if value >= least)


def tint(colour: str, share: float) -> str:
    """Return the colour that lies this share of the way from white to another."""
    channels = [round(255 + (full - 255) * share) for full in bytes.fromhex(colour[1:])]
    return "#" + bytes(channels).hex()
