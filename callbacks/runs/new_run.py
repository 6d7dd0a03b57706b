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
from ..form_fields import FIELDS, TARGET_TITLE, as_shown
from . import table_fields

_PRESET = list(TREATMENTS["crossover"])  # Choosing a treatment fills in these settings.
_MAIN = ["seed", "population", "generations", *_PRESET, "functions", "constants"]
_PLACED = ["treatment", "problem", *_MAIN]
_MORE = [key for key in keys(Evolution, Alignment, Learning) if key not in _PLACED]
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
        _main_fields(),
        html.P(id="typed-rates", className="muted"),
        *_preset_stores(),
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


def _main_fields() -> html.Div:
    """While a table is chosen, a stand-in takes the place of the Problem field."""
    problem = forms.labelled("run", "problem", id="problem-field", className="wide")
    own_table = [html.Span(FIELDS["problem"].title), html.Span("your table", className="fixed")]
    stand_in = html.Label(own_table, id="table-problem", className="wide", hidden=True)
    others = [forms.labelled("run", key) for key in _MAIN]
    return forms.grid([problem, stand_in, *others])


def _preset_stores() -> list[dcc.Store]:
    """Return what the browser needs to fill in a treatment's rates, and to tell typed ones."""
    presets = {
        name: [as_shown(key, preset[key]) for key in _PRESET] for name, preset in TREATMENTS.items()
    }
    return [
        dcc.Store(id="presets", data=presets),
        dcc.Store(id="preset-titles", data=[FIELDS[key].title for key in _PRESET]),
        dcc.Store(id="applied-preset", data="crossover"),
    ]


def _table_fields() -> html.Details:
    parts = [
        html.Summary("Fit your own table instead"),
        uploads.field("data", "a CSV file of numbers"),
        text_field(TARGET_TITLE, "target", "The last"),
        *table_fields.layout("run", NUMERIC_TABLE_KEYS),
    ]
    return html.Details(parts)


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "data")
    table_fields.register(app, "run", "data", NUMERIC_TABLE_KEYS)
    _register_presets(app)
    forms.in_browser(
        app,
        "showProblem",
        Output("problem-field", "hidden"),
        Output("table-problem", "hidden"),
        Input("data", "filename"),
    )

    @forms.on_submit(
        app,
        queue,
        "run",
        State("target", "value"),
        *uploads.dependencies("data"),
        also_remembered=[State("applied-preset", "data")],
    )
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
            table = uploads.only_table(files)
            if table:  # The form then shows the table in place of this field.
                given.pop("problem", None)
            return create_evolved(queue.workspace, name, given, table, forms.refuse, stay_silent)


def _register_presets(app: Dash) -> None:
    treatment = Input(forms.field_id("run", "treatment"), "value")
    rates = [forms.field_id("run", key) for key in _PRESET]
    forms.in_browser(
        app,
        "applyPreset",
        *(Output(rate, "value") for rate in rates),
        Output("applied-preset", "data"),
        treatment,
        State("applied-preset", "data"),
        State("presets", "data"),
        *(State(rate, "value") for rate in rates),
    )
    forms.in_browser(
        app,
        "remarkOnRates",
        Output("typed-rates", "children"),
        treatment,
        Input("presets", "data"),
        Input("preset-titles", "data"),
        *(Input(rate, "value") for rate in rates),
    )
