"""The settings and the preview of a data table, for the forms that take one."""

from collections.abc import Sequence
from typing import Any

from dash import Dash, Input, Output, ctx, dcc, html

from gpgm_core.errors import GpgmError, describe
from gpgm_core.readers.table_inspection import inspect_table, table_in_words
from gpgm_core.settings import TableReading

from .. import forms, uploads
from ..components import definitions

_SPINNER_DELAY_MS = 300
_MOST_COLUMNS_SHOWN = 30


def layout(form: str, keys: Sequence[str]) -> list[Any]:
    preview = html.Div(id=f"{form}-table-preview")
    return [dcc.Loading(preview, delay_show=_SPINNER_DELAY_MS), forms.fields(form, keys)]


def register(app: Dash, form: str, upload: str, keys: Sequence[str]) -> None:
    @app.callback(
        Output(f"{form}-table-preview", "children"),
        *uploads.dependencies(upload, Input),
        *(Input(forms.field_id(form, key), "value") for key in keys),
        prevent_initial_call=True,
    )
    def preview(file_names: list[str] | None, contents: list[str] | None, *_values: Any) -> Any:
        _names_input, _contents_input, *field_inputs = ctx.inputs_list
        try:
            with uploads.saved(file_names, contents) as files:
                if not files:
                    return None
                reading = TableReading.among(forms.values_of(field_inputs))
                account = inspect_table(files[0], reading)
        except (GpgmError, OSError) as error:
            return html.P(describe(error), className="error")

        size, phrases = table_in_words(account)
        if len(phrases) > _MOST_COLUMNS_SHOWN:
            size += f" The first {_MOST_COLUMNS_SHOWN} columns are shown."
        shown = dict(list(phrases.items())[:_MOST_COLUMNS_SHOWN])
        parts = [html.P(size), definitions(shown)]
        for note in account["warnings"]:
            parts.append(html.P(uploads.without_folder(note, files[0].parent), className="warning"))
        return parts
