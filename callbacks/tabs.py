"""Tabs under a slider, each for one kind of question. Only the open one is computed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dash import html
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError, excerpt

from .components import attributes
from .state import Options


@dataclass(frozen=True)
class Tabs:
    """A page's tabs, which the option ``tab`` names. The first is open by default.

    Attributes:
        titles: Each tab's title, by its name.
        tab_of_option: An address that names no tab opens the one on which its options show.
    """

    titles: Mapping[str, str]
    tab_of_option: Mapping[str, str]

    def with_tab(self, options: dict[str, str]) -> dict[str, str]:
        """Return an address's options, with the tab that they ask for unless that is the first."""
        if "tab" in options:
            if options["tab"] not in self.titles:
                known = ", ".join(self.titles)
                raise GpgmError(f"There is no tab {excerpt(options['tab'])}. Choose {known}.")
            return options
        for option, tab in self.tab_of_option.items():
            if option in options:
                return options | {"tab": tab}
        return options

    def is_open(self, tab: str, options: Options | None) -> bool:
        first = next(iter(self.titles))
        return options is not None and options.get("tab", first) == tab

    def require_open(self, tab: str, options: Options | None) -> None:
        """Skip a callback while the tab that it fills is closed."""
        if not self.is_open(tab, options):
            raise PreventUpdate

    def row(self) -> html.Div:
        buttons = [
            html.Button(title, role="tab", **attributes(data_view={"tab": tab}, data_tab=tab))
            for tab, title in self.titles.items()
        ]
        for_script = attributes(data_implied_by=",".join(self.tab_of_option))
        return html.Div(buttons, role="tablist", **for_script)

    def panel(self, tab: str, parts: list[Any]) -> html.Div:
        """Return a tab's panel. The browser shows the one that the view names."""
        for_script = attributes(data_tab=tab, aria_label=self.titles[tab])
        return html.Div(parts, id=f"tab-{tab}", role="tabpanel", **for_script)
