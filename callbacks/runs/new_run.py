"""The form for a GP run."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from gpgm_core.creating.runs import create_evolved
from gpgm_core.jobs.queue import Queue
from gpgm_core.settings import (
    NUMERIC_TABLE_KEYS,
    TREATMENTS,
    Alignment,
    Evolution,
    Learning,
    keys,
    stay_silent,
)
from gpgm_core.workspace.run import Run

from .. import forms, uploads
from ..components import text_field
from . import table_fields

_PRESET = list(TREATMENTS["crossover"])  # Choosing a treatment fills in these settings.
_MAIN = ["problem", "functions", "constants", "population", "generations", "seed", *_PRESET]
_MORE = [key for key in keys(Evolution, Alignment, Learning) if key not in ("treatment", *_MAIN)]
_ABOUT_TREATMENTS = {
    "crossover": "Tournaments, then subtree crossover",
    "mutation": "Tournaments, then subtree mutation",
    "no-operators": "Tournaments alone",
    "no-selection": "Crossover of random parents",
    "eda": "Tournaments, then draws from their network",
}


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    return [
        forms.introduction("GP with the paper's settings, unless you change them."),
        _treatment_chooser(),
        forms.name_field("run", "From the treatment and seed"),
        forms.fields("run", _MAIN),
        _table_fields(),
        forms.more_settings("run", _MORE),
        *forms.ending("run", "Start run"),
    ]


def _treatment_chooser() -> dcc.RadioItems:
    choices: Any = []
    for name, about in _ABOUT_TREATMENTS.items():
        label = html.Span([html.Strong(name), html.Small(about)])
        choices.append({"value": name, "label": label})
    chooser_id = forms.field_id("run", "treatment")
    return dcc.RadioItems(choices, "crossover", id=chooser_id, className="presets")


def _table_fields() -> html.Details:
    parts = [
        html.Summary("Fit your own table instead"),
        uploads.field("data", "a CSV file of numbers"),
        text_field("Column to predict", "target", "The last"),
        *table_fields.layout("run", NUMERIC_TABLE_KEYS),
    ]
    return html.Details(parts)


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "data")
    table_fields.register(app, "run", "data", NUMERIC_TABLE_KEYS)

    @app.callback(
        [Output(forms.field_id("run", key), "value") for key in _PRESET],
        Input(forms.field_id("run", "treatment"), "value"),
        prevent_initial_call=True,
    )
    def apply_preset(treatment: str) -> list[str]:
        preset = TREATMENTS[treatment]
        return [str(preset[key]) for key in _PRESET]

    @forms.on_submit(app, queue, "run", State("target", "value"), *uploads.dependencies("data"))
    def start(
        name: str | None,
        values: dict[str, Any],
        target: str | None,
        file_names: list[str] | None,
        contents: list[str] | None,
    ) -> Run:
        # The rates always count as given, since their defaults depend on the treatment.
        rates = {key: values[key] for key in _PRESET}
        given = forms.changed(values) | rates | {"target": forms.trimmed(target)}
        with uploads.saved(file_names, contents) as files:
            table = files[0] if files else None
            return create_evolved(queue.workspace, name, given, table, forms.refuse, stay_silent)
