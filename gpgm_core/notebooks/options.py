"""The options of the API's methods as keywords, and the views that their values make."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, get_args, get_origin

from gpgm_core.analysis.queries import term_of
from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import TREES
from gpgm_core.exhibits.exhibit import INTERACTIVE, PICTURES
from gpgm_core.exports.catalogue import CATALOGUES
from gpgm_core.exports.used_options import used_options
from gpgm_core.keywords import F, Keyword, keywords_of, takes
from gpgm_core.program import Program
from gpgm_core.settings import Alignment, Evolution, Focus, Learning, Pooling, Reading, Windows
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing.from_the_end import without_negative_generations
from gpgm_core.viewing.programs import entry_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored

_SEVERAL_FIGURES = ("strip", "comparison")  # A file can hold these, but one Plotly figure cannot.
_FLAG = re.compile(r"--([a-z]+)")
# The type and the help of each option that takes more in Python than it does as a flag.
_IN_PYTHON: dict[str, tuple[Any, str]] = {
    "hide": (Sequence[str] | str, f"Edge types to leave out, among {', '.join(EDGE_TYPES)}."),
    "control": (
        "StoredRun | str | None",
        "Another run, or its name. Its curves are drawn dotted beside this one's.",
    ),
    "versus": (
        "StoredRun | StoredSampling | str | None",
        "The run or the sampling to compare with, or its name. "
        "By default a run is compared with itself.",
    ),
    "given": (
        Mapping[int | str, str] | str | None,
        'Symbols to fix for a query, by position, as in {2: "mul", "fitness": "best"}.',
    ),
    "program": (
        Program | Sequence[int] | str,
        "A program to show: a Program, or its generation and number, as in (-1, 1).",
    ),
}

LEARNING_SEED = keywords_of(Evolution, only=["seed"])[0]._replace(
    about="Seeds the search for each network."
)


def table_options(kind: str) -> Callable[[F], F]:
    """Show the tables that a run, a study or a sampling has, and the options that they use."""
    catalogue = CATALOGUES[kind]
    tables = {what: entry.about for what, entry in catalogue.items() if "csv" in entry.formats}
    return _options(kind, tables, [(what, "csv") for what in tables])


def figure_options(kind: str) -> Callable[[F], F]:
    """Show the interactive figures that a kind of thing has, and the options that they use."""
    figures = {
        what: entry.about
        for what, entry in CATALOGUES[kind].items()
        if set(PICTURES) <= set(entry.formats) and what not in _SEVERAL_FIGURES
    }
    if kind == "run":
        for what in TREES:
            figures.setdefault(what, f"the {what} in a comparison of two networks")
    return _options(kind, figures, [(what, INTERACTIVE) for what in figures])


def export_options(kind: str) -> Callable[[F], F]:
    """Show the files that a kind of thing can write, and the options that they use."""
    entries = CATALOGUES[kind].items()
    files = [(what, extension) for what, entry in entries for extension in entry.formats]
    exports = {what: f"{entry.about} ({', '.join(entry.formats)})" for what, entry in entries}
    return _options(kind, exports, files)


def _options(
    kind: str, choices: Mapping[str, str], exports: Iterable[tuple[str, str]]
) -> Callable[[F], F]:
    """Show these choices of ``what``, and the options that these exports use in these formats."""
    used = {name for what, extension in exports for name in used_options(kind, what, extension)}
    keywords = [_as_python_takes_it(keyword) for keyword in keywords_of(View, only=used)]
    without_flags = {what: _FLAG.sub(r"``\1``", about) for what, about in choices.items()}
    return takes(keywords, without_flags)


def _as_python_takes_it(keyword: Keyword) -> Keyword:
    """Widen an option's type from what a view holds to what a user may give."""
    if keyword.name in _IN_PYTHON:
        annotation, about = _IN_PYTHON[keyword.name]
        return keyword._replace(annotation=annotation, about=about)
    if get_origin(keyword.annotation) is tuple:
        item_type = get_args(keyword.annotation)[0]
        return keyword._replace(annotation=Sequence[item_type] | str)  # type: ignore[valid-type]
    return keyword


def reanalysis_keywords() -> list[Keyword]:
    """Return the settings with which a run or a study is analysed again.

    Their default is None, because one that is left out keeps the value that it had.
    """
    declared = [*keywords_of(Alignment, Focus, Pooling, Learning), LEARNING_SEED]
    declared += keywords_of(Reading, only=["better"])
    return [each._replace(annotation=each.annotation | None, default=None) for each in declared]


def window_keywords() -> list[Keyword]:
    """Return the settings with which a sampling's chain is analysed as a run."""
    return [*keywords_of(Windows, Alignment, Focus, Learning), LEARNING_SEED]


def view_of(subject: Stored, options: Mapping[str, Any]) -> View:
    """Return the view that a user's keywords describe."""
    values = dict(options)
    if not isinstance(values.get("given"), str | None):
        values["given"] = _evidence_text(values["given"])
    if isinstance(values.get("program"), Program):
        values["program"] = _address_in(subject, values["program"])
    if "commutative" in values:
        values["commutative"] = with_commas(values["commutative"])
    return without_negative_generations(subject, View.of(**values))


def with_commas(names: Any) -> Any:
    """Join a list of names, for a setting that holds them as text. Return all else as it is."""
    if isinstance(names, list | tuple):
        return ",".join(map(str, names))
    return names


def _address_in(subject: Stored, program: Program) -> tuple[int, int]:
    """Return a program's generation and number, unless another program has those in this run."""
    address = program.generation, program.number
    if not isinstance(subject, Run):
        return address
    with suppress(GpgmError):
        if Program(*entry_of(subject, *address)).lisp == program.lisp:
            return address
    raise GpgmError(f"{subject.title} can show only its own programs, and this is another run's.")


def _evidence_text(symbols: Any) -> str | None:
    if not isinstance(symbols, Mapping):
        raise GpgmError(f"given should be a dictionary, as in {{2: 'mul'}} (got {symbols!r}).")
    terms = []
    for position, symbol in symbols.items():
        is_number = isinstance(position, Integral) or str(position).isdecimal()
        if not is_number and position != "fitness":
            raise GpgmError(
                f"A key of given should be a position's number or 'fitness' (got {position!r})."
            )
        terms.append(term_of(str(position), str(symbol)))
    return ",".join(terms) or None
