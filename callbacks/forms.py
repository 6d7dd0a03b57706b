"""Forms that start a job. Their fields are generated from the settings."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NoReturn

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, set_props

from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.settings import Reading, TableReading

from .components import link_to
from .form_fields import FIELDS, as_meant, as_shown, choices_of, means
from .wording import explain

# These settings choose nothing when they are left empty.
_PLACEHOLDERS = dict.fromkeys(["keep", "ignore", "categorical", "line_pattern"], "none")
# Each change of these has the files read again.
_OF_READING = {*Reading.model_fields, *TableReading.model_fields}


def field_id(form: str, key: Any) -> dict[str, Any]:
    return {"form": form, "key": key}


def fields(form: str, keys: Iterable[str], values: dict[str, Any] | None = None) -> html.Div:
    """Return a labelled input for each setting, which holds its given value or else its default."""
    values = values or {}
    return grid([labelled(form, key, values.get(key)) for key in keys])


def grid(labels: list[html.Label]) -> html.Div:
    return html.Div(labels, className="fields")


def labelled(form: str, key: str, value: Any = None, **properties: Any) -> html.Label:
    """Return a setting's input with its label, which gets the ``properties``."""
    field = FIELDS[key]
    control = _control(form, key, field.default if value is None else value)
    return html.Label([html.Span(field.title), control], title=field.description, **properties)


def _control(form: str, key: str, value: Any) -> dcc.Dropdown | dcc.Input:
    name = field_id(form, key)
    shown = as_shown(key, value)
    choices = choices_of(key)
    if choices:
        return dcc.Dropdown(choices, shown, id=name, clearable=False, searchable=False)
    return dcc.Input(
        id=name,
        value=shown,
        placeholder=_PLACEHOLDERS.get(key, "auto") if value is None else "",
        type="text",  # Numbers are typed as text too, so that a bad one gets our message.
        debounce=key in _OF_READING,
    )


def more_settings(form: str, keys: Iterable[str], **properties: Any) -> html.Details:
    """Return inputs that stay folded away until they are wanted."""
    return html.Details([html.Summary("More settings"), fields(form, keys)], **properties)


def introduction(text: str) -> html.P:
    return html.P(text, className="muted")


def name_field(form: str, placeholder: str) -> html.Label:
    name = dcc.Input(id=f"{form}-name", type="text", placeholder=placeholder)
    return html.Label([html.Span("Name"), name])


def ending(form: str, action: str, *remarks: Any) -> list[Any]:
    """Return any last remarks, the place for the answer, and the button that submits a form."""
    parts = [
        *remarks,
        html.P(id=f"{form}-message", role="status"),
        html.Button(action, id=f"{form}-start", className="primary"),
    ]
    return [html.Div(parts, className="ending"), dcc.Store(id=f"{form}-remembered")]


def trimmed(text: str | None) -> str | None:
    """Return what was typed without the spaces around it, or None if that leaves nothing."""
    if text is None:
        return None
    return text.strip() or None


def values_of(states: list[dict[str, Any]], hidden: Collection[str] = ()) -> dict[str, Any]:
    """Return a form's settings by name, from a callback's states for the fields that it shows."""
    values = {}
    for state in states:
        key = state["id"]["key"]
        if key in hidden:
            continue
        field = FIELDS[key]
        value = trimmed(state.get("value"))
        if value is None and field.default is not None:
            raise GpgmError(f"{field.title} is empty.")
        values[key] = None if value is None else as_meant(key, value)
    return values


def changed(values: dict[str, Any], initial: dict[str, Any] | None = None) -> dict[str, Any]:
    """Return the settings that the user has changed from their initial values, or else defaults."""
    initial = initial or {}
    return {
        key: value
        for key, value in values.items()
        if not means(key, value, initial.get(key, FIELDS[key].default))
    }


def refuse(message: str) -> NoReturn:
    """Refuse a setting that would have no effect."""
    raise GpgmError(message)


def on_submit(
    app: Dash,
    queue: Queue,
    form: str,
    *states: State,
    also_remembered: Iterable[State] = (),
    hidden_keys: Callable[..., Collection[str]] = lambda *_: (),
) -> Callable[[Callable[..., Job]], None]:
    """Decorate a function that creates a job, so that the form's button calls it and queues that.

    The function gets the name that was typed, the form's settings, and the values of ``states``.
    Going Back restores those, and ``also_remembered``. ``hidden_keys`` gets the values of
    ``states``, and returns the settings whose fields are then hidden, and so are not read.
    """
    _register_entries(app, form, [*states, *also_remembered])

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
                values = values_of(field_states, hidden_keys(*others))
                job = create(trimmed(name), values, *others)
            except (GpgmError, OSError) as error:
                return html.Span(explain(error), className="error")
            queue.submit(job)
            set_props("runs-changed", {"data": [form, clicks]})
            if queue.status(job).finished:
                return [link_to(job), " is already finished."]
            return [link_to(job), " has been started."]

    return decorate


def in_browser(app: Dash, function: str, *dependencies: Any, at_first: bool = False) -> None:
    """Have a function of assets/forms.js called on each change, and perhaps as the page opens."""
    app.clientside_callback(
        ClientsideFunction("forms", function), *dependencies, prevent_initial_call=not at_first
    )


def _register_entries(app: Dash, form: str, states: list[State]) -> None:
    """Have the browser remember what is entered, and drop an error once anything is changed."""
    entries = [Input(f"{form}-name", "value"), Input(field_id(form, ALL), "value")]
    file_names = []
    for state in states:
        as_input = Input(state.component_id, state.component_property)
        if state.component_property == "filename":
            file_names.append(as_input)
        elif state.component_property != "contents":
            entries.append(as_input)
    # Dash makes the first call on a new page only for a callback with an output.
    in_browser(app, "remember", Output(f"{form}-remembered", "data"), *entries, at_first=True)
    in_browser(app, "dropError", *entries, *file_names)
