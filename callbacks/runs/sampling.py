"""The form that samples trees."""

from typing import Any

from dash import Dash, State

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Chains, TreePrior, keys

from .. import forms, uploads
from ..components import text_field

_ABOUT = "Bayesian classification trees, by MCMC. Without a file, for scikit-learn's wine."


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    return [
        forms.introduction(_ABOUT),
        uploads.field("cases", "a CSV file"),
        text_field("Column to predict", "cases-target", "The last"),
        text_field(
            "Columns whose numbers are mere labels",
            "cases-categorical",
            "None; text is always categorical",
        ),
        text_field("Columns to leave out", "cases-ignore", "None"),
        forms.name_field("trees", "From the file and the sampler"),
        forms.fields("trees", keys(Chains, TreePrior)),
        *forms.ending("trees", "Start sampling"),
    ]


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "cases")

    @forms.on_submit(
        app,
        queue,
        "trees",
        State("cases-target", "value"),
        State("cases-categorical", "value"),
        State("cases-ignore", "value"),
        *uploads.dependencies("cases"),
    )
    def start(
        name: str | None,
        values: dict[str, Any],
        target: str | None,
        categorical: str | None,
        ignore: str | None,
        file_names: list[str] | None,
        contents: list[str] | None,
    ) -> Job:
        column_settings = {
            "target": forms.trimmed(target),
            "categorical": forms.trimmed(categorical),
            "ignore": forms.trimmed(ignore),
        }
        with uploads.saved(file_names, contents) as files:
            table = files[0] if files else None
            given = forms.changed(values) | column_settings
            return create_sampling(queue.workspace, name, table, given, forms.refuse)
