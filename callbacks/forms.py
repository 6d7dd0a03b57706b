"""Forms that start a job. Their fields are generated from the settings."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args, get_origin

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, set_props

from gpgm_core.errors import GpgmError, describe
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import (
    Alignment,
    Chains,
    Evolution,
    Focus,
    Learning,
    Pooling,
    Reading,
    Repeats,
    TreePrior,
)

from .components import link_to

FIELDS = {
    key: field
    for group in (
        Chains,
        TreePrior,
        Evolution,
        Repeats,
        Reading,
        Focus,
        Pooling,
        Alignment,
        Learning,
    )
    for key, field in group.model_fields.items()
}


def field_id(form: str, key: Any) -> dict[str, Any]:
    return {"form": form, "key": key}


def fields(form: str, chosen: Iterable[str], values: dict[str, Any] | None = None) -> html.Div:
    """A labelled input for each setting. Numbers are typed as text, so that a bad one gets our message."""
    labels = []
    for key in chosen:
        field, name = FIELDS[key], field_id(form, key)
        value = (values or {}).get(key, field.default)
        control: Any = dcc.Input(
            id=name,
            value="" if value is None else str(value),
            type="text",
            debounce=key in Reading.model_fields,
            placeholder="auto" * (value is None),
        )
        if field.annotation is bool:
            control = dcc.Dropdown(
                ["no", "yes"], ["no", "yes"][value], id=name, clearable=False, searchable=False
            )
        elif get_origin(field.annotation) is Literal:
            control = dcc.Dropdown(
                list(get_args(field.annotation)), value, id=name, clearable=False, searchable=False
            )
        labels.append(html.Label([html.Span(field.title), control], title=field.description))
    return html.Div(labels, className="fields")


def name_field(form: str, placeholder: str) -> html.Label:
    return html.Label(
        [html.Span("Name"), dcc.Input(id=f"{form}-name", type="text", placeholder=placeholder)]
    )


def ending(form: str, action: str) -> list[Any]:
    return [
        html.Button(action, id=f"{form}-start", className="primary"),
        html.P(id=f"{form}-message", role="status"),
    ]


def values_of(states: list[dict[str, Any]]) -> dict[str, Any]:
    """Return a form's settings by name, from a callback's states for its fields."""
    values = {state["id"]["key"]: (state.get("value") or "").strip() or None for state in states}
    for key, value in values.items():
        if value is None and FIELDS[key].default is not None:
            raise GpgmError(f"{FIELDS[key].title} is empty.")
    return values


def on_submit(
    app: Dash, queue: Queue, form: str, *states: State
) -> Callable[[Callable[..., Job]], None]:
    """Queue what a function creates from the form's name, its settings and these further states."""

    def decorate(create: Callable[..., Job]) -> None:
        @app.callback(
            Output(f"{form}-message", "children"),
            Input(f"{form}-start", "n_clicks"),
            State(f"{form}-name", "value"),
            State(field_id(form, ALL), "value"),
            *states,
            running=[(Output(f"{form}-start", "disabled"), True, False)],
            prevent_initial_call=True,
        )
        def submit(clicks: int, name: str | None, _values: list[Any], *others: Any) -> Any:
            try:
                job = create((name or "").strip() or None, values_of(ctx.states_list[1]), *others)
            except (GpgmError, OSError) as error:
                return html.Span(describe(error), className="error")
            queue.submit(job)
            set_props("runs-changed", {"data": [form, clicks]})
            verb = (
                " is already finished."
                if queue.status(job).state == "finished"
                else " has been started."
            )
            return [link_to(job), verb]

    return decorate
