"""The form that samples trees."""

from typing import Any

from dash import Dash, State, dcc, html

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Chains, TreePrior, keys

from .. import forms, uploads


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    def text(label: str, name: str, placeholder: str) -> html.Label:
        return html.Label([html.Span(label), dcc.Input(id=name, placeholder=placeholder)])

    return [
        html.P(
            "Bayesian classification trees, by MCMC. Without a file, for scikit-learn's wine.",
            className="muted",
        ),
        uploads.field("cases", "a CSV file"),
        text("Column to predict", "cases-target", "The last"),
        text(
            "Columns whose numbers are mere labels",
            "cases-categorical",
            "None; text is always categorical",
        ),
        text("Columns to leave out", "cases-ignore", "None"),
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
        *uploads.contents("cases"),
    )
    def start(
        name: str | None,
        values: dict[str, Any],
        target: str | None,
        categorical: str | None,
        ignore: str | None,
        *upload: Any,
    ) -> Job:
        with uploads.saved(*upload) as files:
            chosen = {
                "target": (target or "").strip() or None,
                "categorical": categorical,
                "ignore": ignore,
            }
            return create_sampling(queue.workspace, name, next(iter(files), None), values | chosen)
