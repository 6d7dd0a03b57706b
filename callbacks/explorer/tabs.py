"""The tabs under the slider, each for one kind of question. Only the open one is computed."""

from enum import StrEnum
from typing import Any

from dash import html

from ..tabs import Tabs


class Tab(StrEnum):
    CURVES = "curves"
    PROGRAMS = "programs"
    DESCENT = "descent"
    CHECKS = "checks"


_TITLES: dict[str, str] = {
    Tab.CURVES: "Curves",
    Tab.PROGRAMS: "Blocks and programs",
    Tab.DESCENT: "Descent",
    Tab.CHECKS: "Checks on the model",
}
# An address that names no tab opens the one on which its options show.
_TAB_OF_OPTION = {
    "block": Tab.PROGRAMS,
    "sort": Tab.PROGRAMS,
    "page": Tab.PROGRAMS,
    "draw": Tab.CHECKS,
}
_TABS = Tabs(_TITLES, _TAB_OF_OPTION)

with_tab = _TABS.with_tab
require_open = _TABS.require_open


def layout(contents: dict[Tab, list[Any]]) -> list[html.Div]:
    """Return the row of tabs and their panels."""
    panels = [_TABS.panel(tab, parts) for tab, parts in contents.items()]
    return [_TABS.row(), *panels]
