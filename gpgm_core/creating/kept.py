"""The further numbers that a user asks to keep for each individual."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gpgm_core.analysis import tables
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.measures import MEASURES
from gpgm_core.readers.column_names import check_further_names
from gpgm_core.readers.libraries import ColumnFunctions, checked_number

_LOG = logging.getLogger("gpgm")


def check_kept_names(names: Iterable[str]) -> None:
    """Refuse a name that is no text, or that a column of gpgm's own has."""
    taken = set(tables.summary([]))
    for measure in MEASURES.values():
        taken.update(column.name for column in measure.columns)
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise GpgmError(f"A kept number needs a name (got {excerpt(name)}).")
        check_further_names([name])
        if name in taken:
            raise GpgmError(
                f"A kept number cannot be called {excerpt(name)}, as the summary has a column of "
                "that name. Rename it."
            )


def guarded_functions(keep: ColumnFunctions | None) -> ColumnFunctions:
    """Check a recorder's ``keep``, and return functions that never stop the user's run."""
    if keep is None:
        return {}
    if not isinstance(keep, Mapping) or not all(map(callable, keep.values())):
        raise GpgmError(
            'keep should give a function for each name, as in keep={"test_error": function} '
            f"(got {excerpt(keep)})."
        )
    check_kept_names(keep)
    return {name: _Guarded(name, function) for name, function in keep.items()}


class _Guarded:
    """A user's function, whose failures give a missing value. The first one gives a warning."""

    def __init__(self, name: str, function: Callable[[Any], float | None]) -> None:
        self._name = name
        self._function = function
        self._has_warned = False

    def __call__(self, individual: Any) -> float | None:
        try:
            return float(checked_number(self._name, self._function(individual)))
        except Exception as error:
            if not self._has_warned:
                _LOG.warning(
                    "gpgm: the function for %r failed, so that number is missing wherever it "
                    "fails. The recording goes on. %s: %s",
                    self._name,
                    type(error).__name__,
                    error,
                )
            self._has_warned = True
            return None
