"""The "Views" menu, which analyses the same programs in other ways.

Each choice derives a run or a study of its own, which is made on first use.
"""

from typing import Any, NamedTuple

from dash import ALL, Dash, Input, State, ctx, html
from dash.exceptions import PreventUpdate

from gpgm_core.creating.deriving import derive
from gpgm_core.jobs.queue import Queue

from . import browser
from .components import pop_up_menu
from .state import Options, subject_view


class _Derivation(NamedTuple):
    settings: dict[str, Any]
    about: str


_DERIVATIONS = {
    "Each program once": _Derivation({"distinct": True}, "Clones no longer count as evidence"),
    "Best 10%": _Derivation({"best": 0.1}, "Only the fittest at each step"),
    "Worst 10%": _Derivation({"worst": 0.1}, "Only the least fit at each step"),
    "Fitness bands": _Derivation(
        {"bands": 10},
        "All programs pooled, with the slider running from worst to best",
    ),
    "Fitness as a node": _Derivation(
        {"fitness_classes": 4},
        "Shows what goes with fitness, if only by ancestry",
    ),
}
_REMARK = "Each learns new networks in the background, and is kept on the runs page."


def menu() -> html.Details:
    buttons = []
    for name, derivation in _DERIVATIONS.items():
        caption: list[Any] = [name, html.Small(derivation.about)]
        buttons.append(html.Button(caption, id={"derivation": name}, className="example"))
    return pop_up_menu("Views", [*buttons, html.Small(_REMARK)])


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Input({"derivation": ALL}, "n_clicks"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def open_derived(clicks: list[int | None], options: Options) -> None:
        if not any(clicks):
            raise PreventUpdate
        origin, _view = subject_view(queue.workspace, options)
        derivation = _DERIVATIONS[ctx.triggered_id["derivation"]]
        derived = derive(queue.workspace, None, [origin], derivation.settings)
        queue.submit(derived)
        same_steps = "bands" not in derivation.settings
        browser.open_derived(derived.kind, derived.name, same_steps)
