"""The form that analyses a stored run's programs with other settings."""

from typing import Any

from dash import Dash, State, dcc, html

from gpgm_core.creating.deriving import derive
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Alignment, Focus, Learning, Pooling, keys
from gpgm_core.workspace.run import Run

from .. import forms

_SETTINGS = [*keys(Focus, Pooling, Alignment, Learning), "better"]


def layout(queue: Queue, query: dict[str, str]) -> list[Any]:
    run = queue.workspace.run(query.get("run", ""))
    return [
        html.H2(f"Analyse {run.name} again"),
        forms.introduction("This makes a new run from the same programs. GP does not run again."),
        dcc.Store(id="origin", data=run.name),
        forms.name_field("analyse", "From the run's name"),
        forms.fields("analyse", _SETTINGS, _settings_of(run)),
        *forms.ending("analyse", "Analyse"),
    ]


def _settings_of(run: Run) -> dict[str, Any]:
    """Return the settings with which a run was analysed, for the form to start from."""
    recipe = run.manifest.recipe
    return {
        **recipe.alignment.model_dump(),
        **recipe.learning.model_dump(),
        **recipe.focus.model_dump(),
        "better": "higher" if run.outline.higher_is_better else "lower",
    }


def register(app: Dash, queue: Queue) -> None:
    @forms.on_submit(app, queue, "analyse", State("origin", "data"))
    def start(name: str | None, values: dict[str, Any], origin_name: str) -> Job:
        origin = queue.workspace.run(origin_name)
        # The shares always count as given, since either one alone would replace the other.
        shares = {key: values[key] for key in ("best", "worst")}
        given = forms.changed(values, _settings_of(origin)) | shares
        return derive(queue.workspace, name, [origin], given, forms.refuse)
