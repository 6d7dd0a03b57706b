"""The form that samples trees."""

from typing import Any, get_args

from dash import Dash, State, dcc, html

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Chains, TableReading, Targeting, TreePrior, keys, stay_silent

from .. import forms, uploads
from ..components import text_field
from . import table_fields

_ABOUT = (
    "Bayesian classification and regression trees, by MCMC. "
    "Without a file, for scikit-learn's wine."
)


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    return [
        forms.introduction(_ABOUT),
        uploads.field("cases", "a CSV or ARFF file"),
        *table_fields.layout("trees", keys(TableReading)),
        text_field("Column to predict", "cases-target", "The last"),
        _target_kind_field(),
        forms.name_field("trees", "From the file and the sampler"),
        forms.fields("trees", keys(Chains, TreePrior)),
        *forms.ending("trees", "Start sampling"),
    ]


def _target_kind_field() -> html.Label:
    field = Targeting.model_fields["target_kind"]
    choices = list(get_args(field.annotation))
    control = dcc.Dropdown(
        choices, field.default, id="cases-target-kind", clearable=False, searchable=False
    )
    return html.Label([html.Span(field.title), control], title=field.description)


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "cases")
    table_fields.register(app, "trees", "cases", keys(TableReading))

    @forms.on_submit(
        app,
        queue,
        "trees",
        State("cases-target", "value"),
        State("cases-target-kind", "value"),
        *uploads.dependencies("cases"),
    )
    def start(
        name: str | None,
        values: dict[str, Any],
        target: str | None,
        target_kind: str,
        file_names: list[str] | None,
        contents: list[str] | None,
    ) -> Job:
        with uploads.saved(file_names, contents) as files:
            table = files[0] if files else None
            given = forms.changed(values) | {
                "target": forms.trimmed(target),
                "target_kind": target_kind,
            }
            return create_sampling(queue.workspace, name, table, given, forms.refuse, stay_silent)
