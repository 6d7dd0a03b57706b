"""Whatever is measured on a generation, beside its network.

Each module of this package declares one measure, as ``MEASURE``. Nothing else lists them: jobs,
studies, exports, archives and pages all work from what is found here.
"""

import pkgutil
from importlib import import_module
from typing import Any

from gpgm_core.analysis.measure import Column, Measure
from gpgm_core.analysis.series import BASIC_COLUMNS


def _declared() -> list[Measure[Any]]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    measures = [import_module(f"{__name__}.{name}").MEASURE for name in names]
    return sorted(measures, key=lambda measure: measure.order)


MEASURES = {measure.name: measure for measure in _declared()}

ROUTINE = [measure for measure in MEASURES.values() if not measure.on_demand]
"""The measures that every generation gets."""

ADDED_COLUMNS = [column for measure in ROUTINE for column in measure.columns]
"""The columns that measures add to the summary."""

COMPARED: dict[str, Column] = {column.name: column for column in (*BASIC_COLUMNS, *ADDED_COLUMNS)}
"""Every column that a study can compare its treatments by."""
