"""The fields in which a pattern and the commutative functions are typed.

What is typed enters the view only once it has been checked. assets/view.js fills the fields in
when the view changes otherwise.
"""

from typing import Any

from dash import Dash, Input, Output, dcc, html, no_update

from gpgm_core.errors import GpgmError
from gpgm_core.viewing import blocks
from gpgm_core.workspace.store import Workspace

from . import browser, controls, wording
from .components import pop_up_menu, view_button
from .state import Options, run_view

_HOW_TO_TYPE = (
    "Type a subtree in Lisp, call style or infix, and press Enter. "
    "? stands for any subtree, and const for any constant."
)
_ABOUT_ORDER = (
    "The functions whose arguments may be in any order, with commas, or none. "
    "By default they are those with a known name, such as +, mul, max and or."
)


def tools(options: Options) -> list[Any]:
    """Return the fields. The option ``typed`` is a block from another run, yet to be checked."""
    pattern = dcc.Input(
        id="block",
        value=options.get("block", options.get("typed", "")),
        placeholder="Find a pattern, as in x0 * ?",
        debounce=True,
    )
    commutative = dcc.Input(
        id="commutative",
        value=options.get("commutative", ""),
        placeholder="The known ones",
        debounce=True,
    )
    order = [controls.labelled("Commutative functions", commutative), html.Small(_ABOUT_ORDER)]
    return [
        controls.labelled(_HOW_TO_TYPE, pattern),
        view_button("Clear", "when-block", block=None, page=None),
        controls.switch("Pool constants", "pool_constants", "true", "Count all numbers as one"),
        pop_up_menu("Commutative", order, "sheet commutative"),
    ]


def complaint() -> html.Div:
    """Return the place for a message about what was typed."""
    message = html.P(id="block-error", className="error", role="alert")
    return html.Div([message, dcc.Store(id="checked-block")])


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("block-error", "children"),
        Output("checked-block", "data"),
        Input("block", "value"),
        Input("commutative", "value"),
        Input("view", "data"),
    )
    def check(block: str | None, commutative: str | None, options: Options | None) -> Any:
        if options is None:
            return no_update
        typed = {"block": (block or "").strip(), "commutative": (commutative or "").strip()}
        if all(options.get(name, "") == text for name, text in typed.items()):
            return "", no_update
        if "run" in options:  # A study's card says itself what none of its runs has.
            try:
                _check(workspace, options | typed)
            except GpgmError as error:
                return wording.explain(error), no_update
        return "", typed | {"page": None}

    browser.call_on_change(app, "adopt", Input("checked-block", "data"))


def _check(workspace: Workspace, options: Options) -> None:
    given = {name: value for name, value in options.items() if value != ""}
    run, view = run_view(workspace, given)
    blocks.check(run, view)
