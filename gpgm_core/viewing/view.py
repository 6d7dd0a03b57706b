"""What to show of a run or a study.

A page's address, the flags of ``gpgm export`` and the Python API all spell it this way.
"""

from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from gpgm_core.settings import Settings, setting
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import lengths
from gpgm_core.viewing.ranges import spelled_out

FILTERS = ("edges", "hide", "min_strength", "beyond_shape")
"""The settings that decide which edges are shown."""

EdgeChoice = Literal["all", "informative", "beyond-shape", "favoured"]

_LOG_SPAN = 20  # fitness gets a logarithmic axis once its values differ by this factor
# Beyond these shares of the whole picture, a zoom's arithmetic overflows.
_NARROWEST_ZOOM = 1e-12
_FURTHEST_ZOOM = 1e12
# The same goes for an axis's range.
_NARROWEST_RANGE = 1e-100
_FURTHEST_END = 1e300

_LARGEST_FONT = 36  # in points


def _split(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    parts = [part.strip() for part in value.split(",")]
    return [part for part in parts if part]


def _known_types(names: tuple[str, ...]) -> tuple[str, ...]:
    if set(names) - set(EDGE_TYPES):
        raise ValueError(f"should be among {', '.join(EDGE_TYPES)}")
    return tuple(kind for kind in EDGE_TYPES if kind in names)


def _known_measure(name: str) -> str:
    from gpgm_core.measures import COMPARED  # slow to load, and the command line imports this file

    if name == "fitness":  # although an edge type has that name too
        return "best_fitness"
    if name in EDGE_TYPES:
        return name
    column = name.replace("-", "_")
    if column in COMPARED or column in EDGE_TYPES:
        return column
    if column.startswith(("best_", "median_")):  # Only the study knows its kept columns.
        return name
    raise ValueError(
        f"should be one of {', '.join(COMPARED)}, or an edge type, "
        "or best_ or median_ before the name of a kept column"
    )


def _window(zoom: tuple[float, ...]) -> tuple[float, ...]:
    if len(zoom) != 4 or zoom[0] >= zoom[1] or zoom[2] >= zoom[3]:
        raise ValueError("should be left,right,bottom,top, as shares of the whole picture")
    left, right, bottom, top = zoom
    if min(right - left, top - bottom) < _NARROWEST_ZOOM:
        raise ValueError(f"should be at least {_NARROWEST_ZOOM:g} wide and high")
    if max(map(abs, zoom)) > _FURTHEST_ZOOM:
        raise ValueError("should lie nearer to the picture, which runs from 0 to 1")
    return zoom


def _axis_range(ends: tuple[float, ...]) -> tuple[float, ...]:
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError("should be two numbers with the lower first, as in 0,20")
    low, high = ends
    furthest = max(abs(low), abs(high))
    if furthest > _FURTHEST_END:
        raise ValueError(f"should end within {_FURTHEST_END:g} of 0")
    if high - low < max(_NARROWEST_ZOOM * furthest, _NARROWEST_RANGE):
        raise ValueError("should be wider")
    return ends


def _two(numbers: tuple[int, ...]) -> tuple[int, ...]:
    if len(numbers) != 2:
        raise ValueError("should be two whole numbers, as in 2,3")
    return numbers


_Commas = BeforeValidator(_split)
_Types = Annotated[tuple[str, ...], _Commas, AfterValidator(_known_types)]
_Pair = Annotated[tuple[int, ...], _Commas, AfterValidator(_two)]
_Range = Annotated[tuple[float, ...], _Commas, AfterValidator(_axis_range)]
_Generations = Annotated[tuple[int, ...], BeforeValidator(spelled_out), _Commas]
_Width = Annotated[
    float | None, BeforeValidator(partial(lengths.side_in_pixels, lengths.LEAST_WIDTH))
]
_Height = Annotated[
    float | None, BeforeValidator(partial(lengths.side_in_pixels, lengths.LEAST_HEIGHT))
]
_FontSize = Annotated[float | None, BeforeValidator(lengths.without_points)]


class View(Settings):
    """Lists may be given as text with commas. Positions are given by their number, from 1."""

    generation: int | None = setting(
        None, "Generation", "By default the last, or all for summary and edges. -1 is the last."
    )
    edges: EdgeChoice = setting(
        "all",
        "Edges to show",
        "All as in the paper, those that carry information, those beyond shape, or the favoured.",
    )
    hide: _Types = setting((), "Hidden types", "Edge types to leave out, with commas.")
    min_strength: float = setting(
        0, "Least strength", "Leave out edges weaker than this, in bits.", ge=0
    )
    beyond_shape: bool = setting(
        False, "Beyond shape", "Leave out the edges that tree shape explains."
    )
    hide_inert: bool = setting(False, "Hide inert", "Do not shade the inert positions.")
    control: str | None = setting(
        None, "Control", "Another run, whose curves are drawn dotted beside this one's."
    )
    stability: bool = setting(
        False, "Stability", "Draw each edge as wide as it is stable over bootstrap resamples."
    )
    resamples: int | None = setting(
        None, "Resamples", "For stability: at least this many. By default 50.", ge=2, le=10_000
    )
    given: str | None = setting(
        None, "Evidence", "Symbols to fix for a query, as in 2=+,3=x,fitness=best."
    )
    arrows: Literal["compelled", "all"] = setting(
        "compelled", "Arrows", "Which edges get an arrowhead."
    )
    labels: Literal["symbols", "numbers"] = setting(
        "symbols", "Labels", "What is written on each position."
    )
    changes: bool = setting(
        False, "Changes", "Mark the edges gained and lost since the generation before."
    )
    zoom: Annotated[tuple[float, ...], _Commas, AfterValidator(_window)] = setting(
        (), "Zoom", "Part of the network to show: left,right,bottom,top, each from 0 to 1."
    )
    position: int | None = setting(None, "Position", "A position to single out.")
    edge: _Pair = setting((), "Edge", "Two positions to single out, as in 2,3.")
    program: _Pair = setting((), "Program", "A program to lay over the tree: generation,number.")
    block: str | None = setting(
        None, "Block", "A subtree to follow, as in mul(x0, ?), where ? stands for any subtree."
    )
    commutative: str | None = setting(
        None,
        "Commutative functions",
        "Those whose arguments may be in any order, with commas, or none. By default the known.",
    )
    pool_constants: bool = setting(
        False, "Pool constants", "In building blocks, count all numbers as one symbol."
    )
    notation: Literal["lisp", "call", "infix", "latex"] = setting(
        "lisp", "Notation", "How programs and blocks are written."
    )
    column: str | None = setting(
        None, "Column", "One of the further numbers that were kept for each individual."
    )
    combine: _Types = setting(
        (), "Combined types", "Edge types to pool into one more ratio, with commas."
    )
    versus: str | None = setting(
        None, "Other run", "The run to compare with. By default the same one."
    )
    versus_generation: int | None = setting(
        None,
        "Other generation",
        "The generation to compare with, where -1 is the last. "
        "By default it is the same one of another run, or else the first.",
    )
    generations: _Generations = setting(
        (),
        "Generations",
        "Those in a strip (by default three) or an animation (all), as in 0-5,10. -1 is the last.",
    )
    treatment: str | None = setting(
        None, "Treatment", "Of a study: the one whose consensus network or rows to give."
    )
    average: Literal["mean", "median"] = setting(
        "mean", "Average", "Of a study: how its runs are summed up."
    )
    singles: bool = setting(False, "Single runs", "Of a study: also draw each run.")
    align: Literal["generation", "best-fitness", "median-fitness"] = setting(
        "generation",
        "Alignment",
        "Of a study: what lines its runs up. By fitness, a generation is a level, 0 to 40.",
    )
    measure: Annotated[str, AfterValidator(_known_measure)] = setting(
        "edges",
        "Measure",
        "Of a study: what to test. A column of the summary, or an edge type for its ratio.",
    )
    target: float | None = setting(
        None, "Target", "Of a study's outcomes: count the runs that reach this fitness or better."
    )
    baseline: str | None = setting(
        None,
        "Baseline",
        "Of a study's outcomes: the treatment to test the others against. By default the first.",
    )
    rows: int | None = setting(None, "Rows", "Of a LaTeX table: keep only the first so many.", ge=1)
    columns: Annotated[tuple[str, ...], _Commas] = setting(
        (), "Columns", "Of a LaTeX table: those to keep, named as in the CSV file, with commas."
    )
    min_share: float = setting(
        0.3, "Least share", "Of a study: leave out edges that fewer of the runs have.", ge=0, le=1
    )
    scale: Literal["auto", "linear", "log"] = setting(
        "auto", "Scale", "Of fitness or a kept column. A log scale leaves out values of 0 or less."
    )
    title: str | None = setting(
        None, "Title", "Replaces the title of a file with one figure.", max_length=200
    )
    speed: float = setting(4, "Speed", "Frames a second in an animation.", ge=0.1, le=50)
    width: _Width = setting(
        None,
        "Width",
        "Of a figure, in pixels of 1/96 inch, or with a unit: 8.5cm, 85mm, 3.3in or 240pt.",
        ge=lengths.LEAST_WIDTH,
        le=lengths.LONGEST_SIDE,
    )
    height: _Height = setting(
        None,
        "Height",
        "Of a figure, given as the width is. By default it suits the width and the legend.",
        ge=lengths.LEAST_HEIGHT,
        le=lengths.LONGEST_SIDE,
    )
    font_size: _FontSize = setting(
        None,
        "Font size",
        "Of a figure's text, in points, from 6. By default it suits the width.",
        ge=lengths.LEAST_FONT,
        le=_LARGEST_FONT,
    )
    x_label: str | None = setting(
        None, "X label", "Replaces the label of the horizontal axis.", max_length=200
    )
    y_label: str | None = setting(
        None, "Y label", "Replaces the label of the vertical axis, as with MSE.", max_length=200
    )
    x_range: _Range = setting((), "X range", "The part of the horizontal axis to show, as in 0,20.")
    y_range: _Range = setting((), "Y range", "The part of the vertical axis to show, as in 0.1,1.")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.beyond_shape and self.edges == "all" and "edges" in self.model_fields_set:
            raise ValueError("Choose all edges or those beyond shape, not both.")
        return self

    def but(self, **changes: Any) -> Self:
        """Return the same view with these settings changed. They are not checked."""
        return self.model_copy(update=changes)

    @property
    def filters(self) -> Self:
        """A view with this one's filters, and all else as by default."""
        return type(self)().but(**{name: getattr(self, name) for name in FILTERS})

    @property
    def is_filtered(self) -> bool:
        return self.edge_choice != "all" or self.hides_types_or_weak_edges

    @property
    def hides_types_or_weak_edges(self) -> bool:
        return bool(self.hide or self.min_strength)

    @property
    def edge_choice(self) -> EdgeChoice:
        """The stricter of ``edges`` and ``beyond_shape``. Each choice is part of the one before."""
        if self.beyond_shape and self.edges != "favoured":
            return "beyond-shape"
        return self.edges

    def titled(self, title: str) -> str:
        """Name the chosen edges after the title of a figure that counts only those."""
        if self.edges == "all":
            return title
        return f"{title} ({self.edge_choice.replace('-', ' ')})"

    def is_strong(self, strength: Any, beyond_shape: Any) -> Any:
        """Say whether an edge passes the filters, apart from its type and its twins.

        Arrays will do too.
        """
        strong = strength >= self.min_strength
        if self.edge_choice == "all":
            return strong
        if self.edge_choice == "informative":
            return strong & (strength > 0)
        return strong & beyond_shape

    def is_log(self, fitness: list[float]) -> bool:
        """Say whether these values go on a logarithmic axis."""
        if self.scale == "linear" or min(fitness, default=0) <= 0:
            return False
        return self.scale == "log" or max(fitness) >= _LOG_SPAN * min(fitness)
