"""How a figure, a table or a text is declared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gpgm_core.analysis.tables import Columns
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.viewing.view import View

PICTURES = ("svg", "pdf", "png")
TABLES = ("csv", "tex")

INTERACTIVE = "figure"
"""Stands in for the extension of a figure that is returned to Python."""

CURVE_SIZE = (640, 400)
"""The usual size of an exported curve, in pixels."""


class Uses(NamedTuple):
    """The options of a view that an export uses.

    Attributes:
        numbers: Those that decide its numbers.
        picture: Those that only change its picture.
        by_format: What takes the place of ``numbers`` in a format that uses other options.
    """

    numbers: tuple[str, ...] = ()
    picture: tuple[str, ...] = ()
    by_format: Mapping[str, tuple[str, ...]] = {}


@dataclass(frozen=True)
class Exhibit:
    """Something that a run or a study can show. Each function takes that subject, and a view.

    Attributes:
        about: A few words on what it is, for help texts.
        uses: The options of the view that it depends on. Giving any other is warned of.
        figure: Describes its figure for a drawing area of about the given size.
        table: Returns its numbers. By default they are those of the figure.
        texts: For each further extension, a function that returns the file's text. One for
            "tex" takes the place of the LaTeX table.
        size: Returns the usual size of its exported figure.
        slow: Whether the dashboard should export it in the background.
    """

    name: str
    about: str
    uses: Uses
    of: Literal["run", "study"] = "run"
    figure: Callable[[Any, View, Size], Figure] | None = None
    table: Callable[[Any, View], Columns] | None = None
    texts: Mapping[str, Callable[[Any, View], str]] = field(default_factory=dict)
    size: Callable[[Any, View], Size] = lambda _subject, _view: CURVE_SIZE
    slow: bool = False

    @property
    def formats(self) -> tuple[str, ...]:
        pictures = PICTURES if self.figure else ()
        tables = [extension for extension in TABLES if extension not in self.texts]
        return (*pictures, *tables, *self.texts)

    def numbers(self, subject: Any, view: View) -> Columns:
        if self.table:
            return self.table(subject, view)
        assert self.figure is not None
        return self.figure(subject, view, CURVE_SIZE).table
