"""The form that analyses a stored run's programs with other settings."""

from typing import Any

from dash import Dash, State, dcc, html

from gpgm_core.creating.deriving import derive
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Alignment, Focus, Learning, Pooling, keys

from .. import forms


def layout(queue: Queue, query: dict[str, str]) -> list[Any]:
    run = queue.workspace.run(query.get("run", ""))
    recipe, better = run.manifest.recipe, "higher" if run.outline.higher_is_better else "lower"
    stored = (
        recipe.alignment.model_dump()
        | recipe.learning.model_dump()
        | recipe.focus.model_dump()
        | {"better": better}
    )
    return [
        html.H2(f"Analyse {run.name} again"),
        html.P(
            "This makes a new run from the same programs. GP does not run again.", className="muted"
        ),
        dcc.Store(id="origin", data=run.name),
        forms.name_field("analyse", "From the run's name"),
        forms.fields("analyse", [*keys(Focus, Pooling, Alignment, Learning), "better"], stored),
        *forms.ending("analyse", "Analyse"),
    ]


def register(app: Dash, queue: Queue) -> None:
    @forms.on_submit(app, queue, "analyse", State("origin", "data"))
    def start(name: str | None, values: dict[str, Any], origin: str) -> Job:
        return derive(queue.workspace, name, [queue.workspace.run(origin)], values)
