"""Which options of an address a page can honour, and what to tell the user about the others."""

import re
from typing import NamedTuple

from gpgm_core.errors import excerpt
from gpgm_core.viewing.view import FILTERS, View

from .state import Options

_STUDY_SETTINGS = {"treatment", "average", "singles", "align", "measure", "min_share"}
_BLOCK_SETTINGS = {"block", "commutative", "pool_constants", "notation"}
_FIGURE_SETTINGS = {"title", "width", "height"}
_FOR_EXPORTS = {"treatment", "generations", "width", "height"}

# These options belong to a page, and are no settings of a view.
_OF_EXPLORER = {"tab", "loop", "compare", "draw", "sort", "page", "line", "line_page", "typed"}
_OF_COMPARE_PAGE = {"tab", "loop"}

_KNOWN = {
    "run": _OF_EXPLORER | (set(View.model_fields) - _STUDY_SETTINGS),
    "study": {
        *_OF_COMPARE_PAGE,
        *_STUDY_SETTINGS,
        *_BLOCK_SETTINGS,
        *_FIGURE_SETTINGS,
        *FILTERS,
        *("generation", "generations", "speed", "zoom", "scale", "combine", "column"),
    },
    "sampling": {"versus", *_FIGURE_SETTINGS},
}


class _Form(NamedTuple):
    pattern: str
    in_words: str


_PAGE_NUMBER = _Form(r"0*[1-9][0-9]{0,8}", "a whole number from 1")
_SWITCH = _Form("true", "true or false")  # One that is off has already been left out.
_FORMS = {
    "loop": _SWITCH,
    "compare": _SWITCH,
    "draw": _SWITCH,
    "sort": _Form("-?(fitness|size|copies)", "fitness, size or copies"),
    "page": _PAGE_NUMBER,
    "line_page": _PAGE_NUMBER,
    "line": _Form(r"-?\d{1,9},\d{1,9}", "two whole numbers, as in 2,3"),
}


class Honoured(NamedTuple):
    options: Options
    notes: list[str]


def honoured(options: Options) -> Honoured:
    """Return the options that their page can use, and a sentence on each that it will not show.

    The options end with the page's subject, as those from ``opening_options`` do.
    """
    kind = [name for name in options if name in _KNOWN][-1]
    kept = {}
    notes = []
    for name, value in options.items():
        given = excerpt(f"{name}={value}")
        form = _FORMS.get(name)
        if name != kind and name not in _KNOWN[kind]:
            notes.append(f"This page has no use for {given} in its address, and leaves it out.")
        elif form and not re.fullmatch(form.pattern, str(value)):
            notes.append(f"{given} is left out of the address, as it should be {form.in_words}.")
        else:
            kept[name] = value
            if name in _FOR_EXPORTS:
                notes.append(f"{given} in the address applies only to exports.")
    return Honoured(kept, notes)
