"""The form that samples trees."""

from typing import Any

from dash import Dash, State, html

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Chains, TableReading, TreePrior, keys, stay_silent

from .. import forms, uploads
from ..components import text_field
from ..form_fields import TARGET_TITLE
from . import table_fields

_ABOUT = (
    "Bayesian classification and regression trees, by MCMC. "
    "Without a file, they classify scikit-learn's wine."
)


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    target = [
        text_field(TARGET_TITLE, "cases-target", "The last"),
        forms.labelled("trees", "target_kind"),
    ]
    return [
        forms.introduction(_ABOUT),
        uploads.field("cases", "a CSV or ARFF file"),
        html.Div(target, className="fields target"),
        *table_fields.layout("trees", keys(TableReading)),
        forms.name_field("trees", "From the file and the sampler"),
        forms.fields("trees", keys(Chains, TreePrior)),
        *forms.ending("trees", "Start sampling"),
    ]


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "cases")
    table_fields.register(app, "trees", "cases", keys(TableReading))

    @forms.on_submit(
        app,
        queue,
        "trees",
        State("cases-target", "value"),
        *uploads.dependencies("cases"),
    )
    def start(
        name: str | None,
        values: dict[str, Any],
        target: str | None,
        file_names: list[str] | None,
        contents: list[str] | None,
    ) -> Job:
        with uploads.saved(file_names, contents) as files:
            table = uploads.only_table(files)
            given = forms.changed(values) | {"target": forms.trimmed(target)}
            return create_sampling(queue.workspace, name, table, given, forms.refuse, stay_silent)
