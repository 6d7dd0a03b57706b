"""A figure as plain data, which on_screen.py, on_canvas.py and on_paper.py draw.

Sizes are CSS pixels. All text is literal, because the renderers escape it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gpgm_core.analysis.tables import Columns
from gpgm_core.figures import lettering

Numbers = Sequence[float | None]
"""Coordinates along one axis. None makes a break in a line."""

Dash = Literal["solid", "dash", "dot", "long", "dash-dot", "dash-dot-dot", "sparse"]
Size = tuple[int, int]
"""A width and a height."""

Extent = tuple[float, float]
"""The size of a sheet or a panel, which need not be a whole number of pixels."""

INK = "#1f2933"
MUTED = "#5f6b7a"
GRID = "#e6e9ed"
WHITE = "#ffffff"

# These are for lines, so each has a contrast of at least 3 with white.
BLUE = "#0072B2"
RED = "#D55E00"
GREEN = "#009E73"
ORANGE = "#C48700"
SKY = "#3A9BD6"
WINE = "#882255"
PINK = "#CC79A7"
GREY = "#939393"
PALETTE = (BLUE, RED, GREEN, ORANGE, SKY, WINE, PINK, GREY)

# Areas have no dashes to tell them apart, so colour-blind readers need these lighter colours.
LIGHT_ORANGE = "#E69F00"
LIGHT_SKY = "#56B4E9"
LIGHT_GREY = "#B0B0B0"
YELLOW = "#F0E442"
AREA_PALETTE = (BLUE, RED, GREEN, LIGHT_ORANGE, LIGHT_SKY, WINE, PINK, LIGHT_GREY)

# A pattern gives the lengths of its dashes and gaps in turn.
DASHES: dict[Dash, tuple[float, ...]] = {
    "solid": (),
    "dash": (6, 3),
    "dot": (2, 2.5),
    "long": (14, 3),
    "dash-dot": (9, 2.5, 2, 2.5),
    "dash-dot-dot": (7, 2, 2, 2, 2, 2),
    "sparse": (2, 6),
}

LETTER = 6.4  # A letter is about this wide.


class Stroke(NamedTuple):
    """How a line looks."""

    colour: str
    width: float = 2
    dash: Dash = "solid"
    opacity: float = 1


REMARK = Stroke(GREY, 1, opacity=0)
"""The stroke of a legend's entry that is only text."""

Key = tuple[str, Stroke | str]
"""A legend's entry: a label, with a line or the colour of a dot."""


class Line(NamedTuple):
    """A curve. If it has a name, it shows its values under the pointer."""

    x: Numbers
    y: Numbers
    stroke: Stroke
    name: str = ""

    @property
    def is_broken(self) -> bool:
        """Whether its points need dots, because some may have no neighbour to be joined to."""
        return len(self.y) == 1 or None in self.y


class Stack(NamedTuple):
    """Areas piled on one another. A layer is a name, a colour and its thickness at each x."""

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
    """A heat map of ``values[y][x]``, whose colour scale starts at 0."""

    x: Sequence[float]
    y: Sequence[float]
    values: Sequence[Sequence[float]]
    unit: str

    @property
    def top(self) -> float:
        """The value at which the colour scale ends."""
        highest = max(max(row) for row in self.values)
        return max(1, highest)


class Shapes(NamedTuple):
    """Filled polygons, with None between one and the next."""

    x: Numbers
    y: Numbers
    colour: str
    opacity: float = 1


class Spot(NamedTuple):
    """A place that shows ``hover`` under the pointer, and reports ``target`` when clicked."""

    x: float
    y: float
    hover: str
    target: str


class Spots(NamedTuple):
    """Invisible spots, which matter only on screen."""

    spots: Sequence[Spot]


class Disc(NamedTuple):
    """A circle with a label in the colour ``ink``. ``scale`` multiplies its diameter.

    If the label has been fitted to the disc, ``whole_label`` is what it was before.
    """

    spot: Spot
    label: str
    fill: str
    ring: Stroke
    ink: str = INK
    scale: float = 1
    whole_label: str = ""


class Discs(NamedTuple):
    """Discs whose diameter is ``size``, unless they are scaled."""

    discs: Sequence[Disc]
    size: float
    least_font: float = lettering.SMALLEST_FONT

    def diameter(self, disc: Disc) -> float:
        return round(self.size * disc.scale, 1)

    def font_size(self, disc: Disc) -> float:
        """Return the size at which a label fits its disc."""
        return lettering.font_size(disc.label, self.diameter(disc), self.least_font)


class Label(NamedTuple):
    """Text in a box, centred on a point."""

    x: float
    y: float
    text: str
    fill: str
    hover: str


class Labels(NamedTuple):
    labels: Sequence[Label]


class Texts(NamedTuple):
    """Plain texts of one font size and colour, each centred on its spot."""

    spots: Sequence[Spot]
    texts: Sequence[str]
    size: float
    ink: str = INK


class Dots(NamedTuple):
    """Small circles of one diameter and colour."""

    spots: Sequence[Spot]
    size: float
    colour: str


class Axis(NamedTuple):
    """One of a figure's two axes.

    Attributes:
        whole: Whether ticks go at whole numbers only.
        ticks: Places and their labels, to use instead of the usual ticks.
        room: The width kept for the labels of a vertical axis, on screen.
        is_nominal: Whether its ticks are names, each of which a reader needs.
    """

    title: str = ""
    limits: tuple[float, float] | None = None
    log: bool = False
    hidden: bool = False
    whole: bool = False
    ticks: Sequence[tuple[float, str]] = ()
    room: int = 68
    is_nominal: bool = False


Mark = Line | Stack | Bars | Heat | Shapes | Spots | Discs | Labels | Texts | Dots


@dataclass(frozen=True)
class Figure:
    """All that a renderer needs. The marks are drawn in order.

    Attributes:
        table: The numbers behind the figure.
        type_keys: The keys of a network's edge types, which come before the rest of the legend.
        note: Text for the middle of a figure that has nothing to draw.
        caption: The filters that shaped it, for when it is seen without the page's controls.
    """

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    legend: Sequence[Key] = ()
    table: Columns = field(default_factory=dict)
    type_keys: Sequence[Key] = ()
    note: str = ""
    caption: str = ""

    @property
    def has_plot(self) -> bool:
        """Whether it is more than a title and a legend."""
        return bool(self.marks or self.note or not self.x.hidden)

    @property
    def whole_legend(self) -> list[Key]:
        """All the entries of the legend."""
        return [*self.type_keys, *self.legend]

    def has(self, kind: type[Mark]) -> bool:
        """Say whether any mark is of this kind."""
        return any(isinstance(mark, kind) for mark in self.marks)
