"""Forms that start a job. Their fields are generated from the settings."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NoReturn, get_args, get_origin

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, set_props
from pydantic.fields import FieldInfo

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
    TableReading,
    Targeting,
    TreePrior,
)

from .components import link_to

# Where two groups have a setting of the same name, the later group's field is used.
_GROUPS = (
    Chains,
    TreePrior,
    Targeting,
    Evolution,
    Repeats,
    TableReading,
    Reading,
    Focus,
    Pooling,
    Alignment,
    Learning,
)
_FIELDS: dict[str, FieldInfo] = {
    key: field for group in _GROUPS for key, field in group.model_fields.items()
}
# These settings choose nothing when they are left empty.
_PLACEHOLDERS = dict.fromkeys(["keep", "ignore", "categorical", "line_pattern"], "none")
# Each change of these has the files read again.
_OF_READING = {*Reading.model_fields, *TableReading.model_fields}


def field_id(form: str, key: Any) -> dict[str, Any]:
    return {"form": form, "key": key}


def fields(form: str, keys: Iterable[str], values: dict[str, Any] | None = None) -> html.Div:
    """Return a labelled input for each setting, which holds its given value or else its default."""
    values = values or {}
    labels = []
    for key in keys:
        field = _FIELDS[key]
        control = _control(form, key, values.get(key, field.default))
        labels.append(html.Label([html.Span(field.title), control], title=field.description))
    return html.Div(labels, className="fields")


def _control(form: str, key: str, value: Any) -> dcc.Dropdown | dcc.Input:
    name = field_id(form, key)
    annotation = _FIELDS[key].annotation
    if annotation is bool:
        answer = "yes" if value else "no"
        return dcc.Dropdown(["no", "yes"], answer, id=name, clearable=False, searchable=False)
    if get_origin(annotation) is Literal:
        choices = list(get_args(annotation))
        return dcc.Dropdown(choices, value, id=name, clearable=False, searchable=False)
    return dcc.Input(
        id=name,
        value="" if value is None else str(value),
        placeholder=_PLACEHOLDERS.get(key, "auto") if value is None else "",
        type="text",  # Numbers are typed as text too, so that a bad one gets our message.
        debounce=key in _OF_READING,
    )


def more_settings(form: str, keys: Iterable[str]) -> html.Details:
    """Return inputs that stay folded away until they are wanted."""
    return html.Details([html.Summary("More settings"), fields(form, keys)])


def introduction(text: str) -> html.P:
    return html.P(text, className="muted")


def name_field(form: str, placeholder: str) -> html.Label:
    name = dcc.Input(id=f"{form}-name", type="text", placeholder=placeholder)
    return html.Label([html.Span("Name"), name])


def ending(form: str, action: str) -> list[Any]:
    """Return the button that submits a form, and the place for the answer."""
    return [
        html.Button(action, id=f"{form}-start", className="primary"),
        html.P(id=f"{form}-message", role="status"),
    ]


def trimmed(text: str | None) -> str | None:
    """Return what was typed without the spaces around it, or None if that leaves nothing."""
    if text is None:
        return None
    return text.strip() or None


def values_of(states: list[dict[str, Any]]) -> dict[str, Any]:
    """Return a form's settings by name, from a callback's states for its fields."""
    values = {}
    for state in states:
        key = state["id"]["key"]
        field = _FIELDS[key]
        value = trimmed(state.get("value"))
        if value is None and field.default is not None:
            raise GpgmError(f"{field.title} is empty.")
        values[key] = value
    return values


def changed(values: dict[str, Any], initial: dict[str, Any] | None = None) -> dict[str, Any]:
    """Return the settings that the user has changed from their initial values, or else defaults."""
    initial = initial or {}
    shown = {key: _as_shown(initial.get(key, _FIELDS[key].default)) for key in values}
    return {key: value for key, value in values.items() if value != shown[key]}


def _as_shown(value: Any) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else str(value)


def refuse(message: str) -> NoReturn:
    """Refuse a setting that would have no effect."""
    raise GpgmError(message)


def on_submit(
    app: Dash,
    queue: Queue,
    form: str,
    *states: State,
) -> Callable[[Callable[..., Job]], None]:
    """Decorate a function that creates a job, so that the form's button calls it and queues that.

    The function gets the name that was typed, the form's settings, and the values of ``states``.
    """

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
            # Unlike the arguments, the context says which field each value came from.
            _name_state, field_states, *_other_states = ctx.states_list
            try:
                values = values_of(field_states)
                job = create(trimmed(name), values, *others)
            except (GpgmError, OSError) as error:
                return html.Span(describe(error), className="error")
            queue.submit(job)
            set_props("runs-changed", {"data": [form, clicks]})
            if queue.status(job).finished:
                return [link_to(job), " is already finished."]
            return [link_to(job), " has been started."]

    return decorate
