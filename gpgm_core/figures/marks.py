"""A figure as plain data. Sizes are CSS pixels, and all text is literal: the renderers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gpgm_core.analysis.tables import Columns

Numbers = Sequence[float | None]
"""None breaks a line."""

Dash = Literal["solid", "dash", "dot", "long", "dash-dot", "dash-dot-dot", "sparse"]
Size = tuple[int, int]

INK, MUTED, GRID = "#1f2933", "#5f6b7a", "#e6e9ed"
# These stay apart for colour-blind readers.
BLUE, RED, GREEN, ORANGE, SKY, WINE, PINK, GREY = PALETTE = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#56B4E9", "#882255", "#CC79A7", "#B0B0B0"
)  # fmt: skip
DASHES: dict[Dash, tuple[float, ...]] = {
    "solid": (),
    "dash": (6, 3),
    "dot": (2, 2.5),
    "long": (14, 3),
    "dash-dot": (9, 2.5, 2, 2.5),
    "dash-dot-dot": (7, 2, 2, 2, 2, 2),
    "sparse": (2, 6),
}


LETTER = 6.4  # about how wide one is


class Stroke(NamedTuple):
    colour: str
    width: float = 2
    dash: Dash = "solid"
    opacity: float = 1


Key = tuple[str, Stroke | str]
"""A legend's entry: a label, with a line or the colour of a dot."""


class Line(NamedTuple):
    """A curve. One with a name reports its values on hover."""

    x: Numbers
    y: Numbers
    stroke: Stroke
    name: str = ""

    @property
    def is_broken(self) -> bool:
        """Whether its points need dots, because some may have no neighbour to be joined to."""
        return len(self.y) == 1 or None in self.y


class Stack(NamedTuple):
    """Areas piled on one another, each a name, a colour and its thickness."""

    x: Sequence[float]
    layers: Sequence[tuple[str, str, Sequence[float]]]


class Bars(NamedTuple):
    """Bars with an error bar each, and a dot for one more value."""

    x: Sequence[float]
    y: Sequence[float]
    colours: Sequence[str]
    errors: Sequence[float]
    dots: Sequence[float]


class Heat(NamedTuple):
    """``values[y][x]``, coloured from 0 upwards."""

    x: Sequence[float]
    y: Sequence[float]
    values: Sequence[Sequence[float]]
    unit: str

    @property
    def top(self) -> float:
        return max(1, *map(max, self.values))


class Shapes(NamedTuple):
    """Filled polygons."""

    x: Numbers
    y: Numbers
    colour: str
    opacity: float = 1


class Spot(NamedTuple):
    """A place that answers the pointer on screen. A click reports ``target``."""

    x: float
    y: float
    hover: str
    target: str


class Spots(NamedTuple):
    spots: Sequence[Spot]


class Disc(NamedTuple):
    spot: Spot
    label: str
    fill: str
    ring: Stroke
    ink: str = INK


class Discs(NamedTuple):
    discs: Sequence[Disc]
    size: float

    def font_size(self, disc: Disc) -> float:
        """Return the size at which a label fits its disc."""
        return round(self.size * min(0.56, 1.35 / max(len(disc.label), 1)), 1)


class Label(NamedTuple):
    x: float
    y: float
    text: str
    fill: str
    hover: str


class Labels(NamedTuple):
    """Text in boxes."""

    labels: Sequence[Label]


class Axis(NamedTuple):
    title: str = ""
    limits: tuple[float, float] | None = None
    log: bool = False
    hidden: bool = False
    whole: bool = False  # ticks at whole numbers only
    ticks: Sequence[tuple[float, str]] = ()  # places and labels, instead of the usual ones
    room: int = 68  # for the labels of a vertical axis


Mark = Line | Stack | Bars | Heat | Shapes | Spots | Discs | Labels


@dataclass(frozen=True)
class Figure:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    legend: Sequence[Key] = ()
    table: Columns = field(default_factory=dict)  # the numbers behind it
    type_keys: Sequence[Key] = ()  # a network's edge types, which come before the legend
    note: str = ""  # stands in the middle, when there is nothing to draw

    @property
    def keys(self) -> list[Key]:
        return [*self.type_keys, *self.legend]
