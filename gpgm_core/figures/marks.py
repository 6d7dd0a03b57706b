"""A figure as plain data. Sizes are CSS pixels, and all text is literal: the renderers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Numbers = Sequence[float | None]
"""None breaks a line."""

Dash = Literal["solid", "dash", "dot"]
Size = tuple[int, int]

INK, MUTED, GRID = "#1f2933", "#5f6b7a", "#e6e9ed"
DASHES: dict[Dash, tuple[float, ...]] = {"solid": (), "dash": (6, 3), "dot": (2, 2.5)}


@dataclass(frozen=True)
class Stroke:
    colour: str
    width: float = 2
    dash: Dash = "solid"


@dataclass(frozen=True)
class Line:
    """A curve. One with a name reports its values on hover."""

    x: Numbers
    y: Numbers
    stroke: Stroke
    name: str = ""


@dataclass(frozen=True)
class Arrowheads:
    """Each points from ``tails[i]`` to ``tips[i]``, and stops ``gap`` pixels short."""

    tails: Sequence[tuple[float, float]]
    tips: Sequence[tuple[float, float]]
    colours: Sequence[str]
    size: float
    gap: float


@dataclass(frozen=True)
class Discs:
    """Labelled circles."""

    x: Sequence[float]
    y: Sequence[float]
    size: float
    labels: Sequence[str]
    hover: Sequence[str]


@dataclass(frozen=True)
class Axis:
    title: str = ""
    limits: tuple[float, float] | None = None
    log: bool = False
    hidden: bool = False
    whole: bool = False  # ticks at whole numbers only


Mark = Line | Arrowheads | Discs


@dataclass(frozen=True)
class Figure:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    legend: Sequence[tuple[str, Stroke]] = ()
    note: str = ""  # stands in the middle, when there is nothing to draw
