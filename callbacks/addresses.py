"""Which options of an address a page can honour, and what to tell the user about the others."""

import re
from contextlib import suppress
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.viewing.view import FILTERS, View


class _Form(NamedTuple):
    pattern: str
    in_words: str


_TEXT = _Form(r"(?s).*", "text")
_SWITCH = _Form("true", "true or false")  # One that is off has already been left out.
_PAGE_NUMBER = _Form(r"0*[1-9][0-9]{0,8}", "a whole number from 1")

# These options belong to a page, and are no settings of a view. Each has the form of its value.
PAGE_OPTIONS = {
    "tab": _TEXT,
    "loop": _SWITCH,
    "compare": _SWITCH,
    "draw": _SWITCH,
    "sort": _Form("-?(fitness|size|copies)", "fitness, size or copies"),
    "page": _PAGE_NUMBER,
    "line": _Form(r"-?\d{1,9},\d{1,9}", "two whole numbers, as in 2,3"),
    "line_page": _PAGE_NUMBER,
    "typed": _TEXT,
}

_STUDY_SETTINGS = {"treatment", "average", "singles", "align", "measure", "min_share"}
_OUTCOME_SETTINGS = {"target", "baseline"}  # Their card has its own fields.
_TABLE_SETTINGS = {"rows", "columns"}
_BLOCK_SETTINGS = {"block", "commutative", "pool_constants", "notation"}
_OTHER_RUNS = {"control", "versus"}  # A bookmark may name one that has since been deleted.
_SHEET_SETTINGS = {"width", "height", "font_size", "x_label", "y_label", "x_range", "y_range"}
_FIGURE_SETTINGS = {"title", *_SHEET_SETTINGS}
_FOR_EXPORTS = {*_TABLE_SETTINGS, *_SHEET_SETTINGS, "treatment", "generations"}

# These are the options that the page of each kind of subject uses.
_USED = {
    "run": {*PAGE_OPTIONS, *View.model_fields} - _STUDY_SETTINGS - _OUTCOME_SETTINGS,
    "study": {
        *_STUDY_SETTINGS,
        *_BLOCK_SETTINGS,
        *_FIGURE_SETTINGS,
        *_TABLE_SETTINGS,
        *FILTERS,
        *("tab", "loop", "generation", "generations", "speed"),
        *("zoom", "scale", "combine", "column"),
    },
    "sampling": {"versus", *_TABLE_SETTINGS, *_FIGURE_SETTINGS},
}

_TRUTH = TypeAdapter(bool)


class Address(NamedTuple):
    """The options that a page can use, and a sentence on each that it will not show."""

    options: dict[str, str]
    notes: list[str]


def read_address(
    query: dict[str, str], kind: str, names: list[str], message_if_none: str
) -> Address:
    """Return what an address asks of the page for a run, a study or a sampling.

    If the address names no subject of this kind, the first of ``names`` is taken.
    """
    if query.get(kind):
        subject = query[kind]
    elif names:
        subject = names[0]
    else:
        raise GpgmError(message_if_none)

    used = {}
    notes = []
    for name, text in query.items():
        if name in _USED[kind]:
            used[name] = text
        elif name != kind:
            given = excerpt(f"{name}={text}")
            notes.append(f"This page has no use for {given} in its address, and leaves it out.")

    options = {}
    for name, text in _with_plain_spelling(used).items():
        given = excerpt(f"{name}={text}")
        form = PAGE_OPTIONS.get(name)
        if form and not re.fullmatch(form.pattern, text):
            notes.append(f"{given} is left out of the address, as it should be {form.in_words}.")
            continue
        if kind == "run" and name in _OTHER_RUNS and text and text not in names:
            notes.append(f"{given} is left out of the address, as there is no such run.")
            continue
        options[name] = text
        if name in _FOR_EXPORTS:
            notes.append(f"{given} in the address applies only to exports.")
    return Address(options | {kind: subject}, notes)


def _with_plain_spelling(query: dict[str, str]) -> dict[str, str]:
    """Spell each switch that is on as "true", leave out those that are off, and give whole numbers
    as bare digits.

    An address may spell them in other ways, but the browser's scripts know only these.
    """
    parsed = dict(View.among(query))
    for name, text in query.items():
        if PAGE_OPTIONS.get(name) is _SWITCH:
            with suppress(ValidationError):  # The page says that it leaves such a switch out.
                parsed[name] = _TRUTH.validate_python(text)
    options = {}
    for name, text in query.items():
        value = parsed.get(name)
        if value is True:
            options[name] = "true"
        elif value is not False:
            options[name] = str(value) if isinstance(value, int) else text
    return options
