"""The form that analyses a stored run's programs with other settings."""

from typing import Any

from dash import Dash, State, dcc, html

from gpgm_core.jobs.create import create_derived
from gpgm_core.jobs.queue import Queue
from gpgm_core.settings import Alignment, Learning
from gpgm_core.workspace.run import Run

from .. import forms


def layout(queue: Queue, query: dict[str, str]) -> list[Any]:
    run = queue.workspace.run(query.get("run", ""))
    recipe, better = run.manifest.recipe, "higher" if run.outline.higher_is_better else "lower"
    stored = recipe.alignment.model_dump() | recipe.learning.model_dump() | {"better": better}
    return [
        html.H2(f"Analyse {run.name} again"),
        html.P("This makes a new run from the same programs. GP does not run again.", className="muted"),
        dcc.Store(id="origin", data=run.name),
        forms.name_field("analyse", f"{run.name}-again"),
        forms.fields("analyse", [*forms.keys(Alignment, Learning), "better"], stored),
        *forms.ending("analyse", "Analyse"),
    ]


def register(app: Dash, queue: Queue) -> None:
    @forms.on_submit(app, queue, "analyse", State("origin", "data"))
    def start(name: str | None, values: dict[str, Any], origin: str) -> Run:
        return create_derived(queue.workspace, name, queue.workspace.run(origin), values)
