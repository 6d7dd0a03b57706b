"""Whatever is measured on a generation, beside its network.

Each module of this package declares one measure, as ``MEASURE``. Nothing else lists them: jobs,
studies, exports, archives and pages all work from what is found here.
"""

import pkgutil
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from gpgm_core.analysis import tables
from gpgm_core.analysis.measure import Column, Measure
from gpgm_core.analysis.series import BASIC_COLUMNS

_RESERVED_NAMES = ("networks", "populations", "provisional", "export")  # of folders and tasks
_STUDY_COLUMNS = ("treatment", "seed", "run")


def _declared() -> list[Measure[Any]]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    measures = [import_module(f"{__name__}.{name}").MEASURE for name in names]
    check_names(measures)
    return sorted(measures, key=lambda measure: measure.order)


def refuse_repeats(kind: str, taken: Iterable[str], declared: Iterable[str]) -> None:
    """Refuse a name that is declared twice, or is taken, as one would hide the other."""
    for name, count in Counter([*taken, *declared]).items():
        if count > 1:
            raise ValueError(f"A measure declares the {kind} {name!r}, which is taken.")


def check_names(measures: list[Measure[Any]]) -> None:
    refuse_repeats("name", _RESERVED_NAMES, (measure.name for measure in measures))
    of_summary = [name for measure in measures for name in measure.summary_names]
    refuse_repeats("column", [*_STUDY_COLUMNS, *tables.summary([])], of_summary)
    of_edges = [name for measure in measures for name in measure.edge_columns]
    refuse_repeats("edge column", [*_STUDY_COLUMNS, *tables.EDGE_COLUMNS], of_edges)
    of_positions = [name for measure in measures for name in measure.position_columns]
    refuse_repeats("position column", tables.POSITION_COLUMNS, of_positions)


MEASURES = {measure.name: measure for measure in _declared()}

ROUTINE = [measure for measure in MEASURES.values() if not measure.on_demand]
"""The measures that every generation gets."""

ADDED_COLUMNS = [column for measure in ROUTINE for column in measure.columns]
"""The columns that measures add to the summary."""

ADDED_NAMES = [
    name for measure in ROUTINE for name in (*measure.summary_names, *measure.edge_columns)
]
"""The names of all that measures add to the summary and to the table of edges."""

COMPARED: dict[str, Column] = {column.name: column for column in (*BASIC_COLUMNS, *ADDED_COLUMNS)}
"""Every column that a study can compare its treatments by."""
