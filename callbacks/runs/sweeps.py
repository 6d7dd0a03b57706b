"""Reading the lines of the study form that sweep settings."""

import re

from gpgm_core.errors import GpgmError, excerpt

from ..form_fields import FIELDS, as_meant, key_called

_THOUSANDS = re.compile(r",0\d\d\b")  # No value in a list starts like this.


def sweep_in(lines: list[str]) -> dict[str, list[str]]:
    """Read lines that each have a field's label or a setting's name, and its values.

    >>> sweep_in(["Population = 500, 1,000", "max-depth = 2,3"])
    {'population': ['500', '1000'], 'max_depth': ['2', '3']}
    """
    sweep: dict[str, list[str]] = {}
    for line in lines:
        label, equals_sign, listed = line.partition("=")
        if not label.strip() or not equals_sign:
            raise GpgmError(
                f"A sweep should be a field's label, = and its values (got {excerpt(line)})."
            )
        key = key_called(label)
        if key not in FIELDS:
            raise GpgmError(f"There is no field called {excerpt(label.strip())} to sweep.")
        if key == "treatment":
            raise GpgmError("Treatments are not swept. Tick the ones that you want.")
        if key in ("runs", "seed"):
            raise GpgmError(f"“{FIELDS[key].title}” is the same for a whole study.")
        values = [as_meant(key, value) for value in _values_in(listed.strip())]
        sweep.setdefault(key, []).extend(values)
    return sweep


def _values_in(listed: str) -> list[str]:
    """Split at the clearest separator that is there, so that a value may hold commas itself."""
    if ";" in listed:
        parts = listed.split(";")
    elif ", " in listed or _THOUSANDS.search(listed):
        parts = listed.split(", ")
    else:
        parts = listed.split(",")
    values = [part.strip() for part in parts]
    return [value for value in values if value]
