"""The settings that forms have a field for, and how what is typed in one is read."""

import re
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.settings import (
    Alignment,
    Chains,
    Evolution,
    Focus,
    Learning,
    Pooling,
    Reading,
    Repeats,
    TableReading,
    Targeting,
    TreePrior,
)

# Where two groups have a setting of the same name, the later group's field is used.
_GROUPS = (
    Chains,
    TreePrior,
    Targeting,
    Evolution,
    Repeats,
    TableReading,
    Reading,
    Focus,
    Pooling,
    Alignment,
    Learning,
)
FIELDS: dict[str, FieldInfo] = {
    key: field for group in _GROUPS for key, field in group.model_fields.items()
}
TARGET_TITLE = "Column to predict"
SPOKEN_KEYS = "|".join(key.replace("_", " ") for key in FIELDS)
"""A pattern for any setting's name as the core writes it in a sentence, such as "max depth"."""

_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([,\s])\d{3}(\1\d{3})*(\.\d*)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_DECIMAL_COMMA = re.compile(r"\d*,\d+")
_PERCENTAGE = re.compile(r"(\d+(?:[.,]\d+)?)\s*%")


def choices_of(key: str) -> list[str]:
    """Return what a field offers, or nothing if its value is typed."""
    annotation = FIELDS[key].annotation
    if annotation is bool:
        return ["no", "yes"]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return []


def key_called(label: str) -> str:
    """Return the setting that has this label on a form, or else this name in a command."""
    words = label.casefold().replace("-", " ").replace("_", " ").split()
    for key, field in FIELDS.items():
        if str(field.title).casefold().replace("-", " ").split() == words:
            return key
    return "_".join(words)


def as_shown(key: str, value: Any) -> str:
    """Spell a setting's value as its field shows it."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and key != "seed":
        return f"{value:,}"
    return str(value)


def as_meant(key: str, text: str) -> str:
    """Respell a typed number for the settings, which check it. Other text stays as it is.

    >>> [as_meant("sample_size", text) for text in ("10,000", "0,500", "1,5", "10%")]
    ['10000', '0.500', '1.5', '0.1']
    """
    if not _holds_number(key):
        return text
    if _GROUPED_DIGITS.fullmatch(text):
        return re.sub(r"[,\s]", "", text)
    if FIELDS[key].annotation is not float:
        if _GROUPED_BY_POINTS.fullmatch(text):  # 10.000 would pass for ten
            raise GpgmError(
                f"{FIELDS[key].title} should be a whole number, with commas or nothing "
                f"between its thousands (got {excerpt(text)})."
            )
        return text
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    percentage = _PERCENTAGE.fullmatch(text)
    if percentage:
        return str(Decimal(as_meant(key, percentage[1])) / 100)
    return text


def means(key: str, text: str | None, value: Any) -> bool:
    """Say whether the result of ``as_meant`` is this value, however it is spelled."""
    if text is None or value is None:
        return text is None and value is None
    if not _holds_number(key):
        return text == as_shown(key, value)
    try:
        return float(text) == float(value)
    except ValueError:
        return False


def _holds_number(key: str) -> bool:
    return key in FIELDS and FIELDS[key].annotation in (int, float, int | None)
