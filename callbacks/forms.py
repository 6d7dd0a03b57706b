"""Form fields, generated from the settings."""

from collections.abc import Iterable
from typing import Any, get_args

from dash import dcc, html

from gpgm_core.errors import GpgmError
from gpgm_core.settings import Alignment, Evolution, Learning

FIELDS = Evolution.model_fields | Alignment.model_fields | Learning.model_fields


def field_id(form: str, key: Any) -> dict[str, Any]:
    return {"form": form, "key": key}


def fields(form: str, keys: Iterable[str]) -> html.Div:
    """A labelled input for each setting. Numbers are typed as text, so that a bad one gets our message."""
    labels = []
    for key in keys:
        field, name = FIELDS[key], field_id(form, key)
        control = (
            dcc.Dropdown(list(choices), field.default, id=name, clearable=False, searchable=False)
            if (choices := get_args(field.annotation))
            else dcc.Input(id=name, value=str(field.default), type="text", inputMode="numeric")
        )
        labels.append(html.Label([html.Span(field.title), control], title=field.description))
    return html.Div(labels, className="fields")


def values_of(states: list[dict[str, Any]]) -> dict[str, Any]:
    """Return a form's settings by name, from a callback's states for all of its fields."""
    values = {state["id"]["key"]: state.get("value") for state in states}
    for key, value in values.items():
        if value in (None, ""):
            raise GpgmError(f"{FIELDS[key].title} is empty.")
    return values
