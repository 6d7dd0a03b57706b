"""The tabs under the slider, each for one kind of question. Only the open one is computed."""

from enum import StrEnum
from typing import Any

from dash import html
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError, excerpt

from ..components import attributes
from ..state import Options


class Tab(StrEnum):
    CURVES = "curves"
    PROGRAMS = "programs"
    DESCENT = "descent"
    CHECKS = "checks"


_TITLES = {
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


def with_tab(options: dict[str, str]) -> dict[str, str]:
    """Return an address's options, with the tab that they ask for unless that is the first."""
    if "tab" in options:
        if options["tab"] not in _TITLES:
            raise GpgmError(f"There is no tab {excerpt(options['tab'])}. Choose {', '.join(Tab)}.")
        return options
    for option, tab in _TAB_OF_OPTION.items():
        if option in options:
            return options | {"tab": tab.value}
    return options


def require_open(tab: Tab, options: Options | None) -> None:
    """Skip a callback while the tab that it fills is closed."""
    if options is None or options.get("tab", Tab.CURVES) != tab:
        raise PreventUpdate


def layout(contents: dict[Tab, list[Any]]) -> list[html.Div]:
    """Return the row of tabs and their panels. The browser shows the one that the view names."""
    buttons = []
    panels = []
    for tab, parts in contents.items():
        for_script = attributes(data_view={"tab": tab}, data_tab=tab)
        buttons.append(html.Button(_TITLES[tab], role="tab", **for_script))
        panel_attributes = attributes(data_tab=tab, aria_label=_TITLES[tab])
        panels.append(html.Div(parts, id=f"tab-{tab}", role="tabpanel", **panel_attributes))
    return [html.Div(buttons, role="tablist"), *panels]
