"""The form for a GP run."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from gpgm_core.creating.runs import create_evolved
from gpgm_core.jobs.queue import Queue
from gpgm_core.settings import TREATMENTS, Alignment, Evolution, Learning, keys
from gpgm_core.workspace.run import Run

from .. import forms, uploads

_PRESET = list(TREATMENTS["crossover"])
_MAIN = ["problem", "functions", "constants", "population", "generations", "seed", *_PRESET]
_MORE = [key for key in keys(Evolution, Alignment, Learning) if key not in ("treatment", *_MAIN)]
_TREATMENTS = {
    "crossover": "Tournaments, then subtree crossover",
    "mutation": "Tournaments, then subtree mutation",
    "no-operators": "Tournaments alone",
    "no-selection": "Crossover of random parents",
    "eda": "Tournaments, then draws from their network",
}


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    treatments: Any = [
        {"value": name, "label": html.Span([html.Strong(name), html.Small(text)])}
        for name, text in _TREATMENTS.items()
    ]
    data = [
        html.Summary("Fit your own table instead"),
        uploads.field("data", "a CSV file of numbers"),
        html.Label(
            [html.Span("Column to predict"), dcc.Input(id="target", placeholder="The last")]
        ),
    ]
    return [
        html.P("GP with the paper's settings, unless you change them.", className="muted"),
        dcc.RadioItems(
            treatments, "crossover", id=forms.field_id("run", "treatment"), className="presets"
        ),
        forms.name_field("run", "From the treatment and seed"),
        forms.fields("run", _MAIN),
        html.Details(data),
        html.Details([html.Summary("More settings"), forms.fields("run", _MORE)]),
        *forms.ending("run", "Start run"),
    ]


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "data")

    @app.callback(
        [Output(forms.field_id("run", key), "value") for key in _PRESET],
        Input(forms.field_id("run", "treatment"), "value"),
        prevent_initial_call=True,
    )
    def apply_preset(treatment: str) -> list[str]:
        return [str(TREATMENTS[treatment][key]) for key in _PRESET]

    @forms.on_submit(app, queue, "run", State("target", "value"), *uploads.contents("data"))
    def start(name: str | None, values: dict[str, Any], target: str | None, *upload: Any) -> Run:
        with uploads.saved(*upload) as files:
            own = {"problem": None, "target": target or None} if files else {}
            return create_evolved(queue.workspace, name, values | own, *files[:1])
