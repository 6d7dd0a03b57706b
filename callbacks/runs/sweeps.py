"""Reading the lines of the study form that sweep settings."""

import re

from gpgm_core.errors import GpgmError, excerpt

from ..form_fields import FIELDS, as_meant, key_called

_THOUSANDS = re.compile(r",0\d\d\b")  # No value in a list starts like this.
_THOUSANDS_OR_TWO_VALUES = re.compile(r"(?<![\d.])([1-9]\d?),([1-9]\d\d)\b")
_MAY_HAVE_THOUSANDS = ("population", "generations", "elites", "sample_size")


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
        values = [as_meant(key, value) for value in _values_in(key, listed.strip())]
        sweep.setdefault(key, []).extend(values)
    return sweep


def _values_in(key: str, listed: str) -> list[str]:
    """Split at the clearest separator that is there, so that a value may hold commas itself."""
    if ";" in listed:
        parts = listed.split(";")
    elif ", " in listed or _THOUSANDS.search(listed):
        parts = listed.split(", ")
    else:
        _refuse_doubtful_comma(key, listed)
        parts = listed.split(",")
    values = [part.strip() for part in parts]
    return [value for value in values if value]


def _refuse_doubtful_comma(key: str, listed: str) -> None:
    """Refuse a text such as 2,500, which could be one value or two."""
    doubtful = _THOUSANDS_OR_TWO_VALUES.search(listed)
    if doubtful and key in _MAY_HAVE_THOUSANDS:
        before, after = doubtful.groups()
        raise GpgmError(
            f"In the sweep of “{FIELDS[key].title}”, {before},{after} could be one value or two. "
            f"Type {before}{after} for one, or put a space after the comma for two."
        )
