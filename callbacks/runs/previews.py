"""Showing what a form's uploaded files hold, before anything is stored."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from dash import Dash, Input, Output, ctx, dcc, html

from gpgm_core.errors import GpgmError

from .. import forms, uploads
from ..wording import explain, for_page

Describer = Callable[[list[Path], dict[str, Any]], list[Any]]
"""Takes the files and the values of the form's fields, and returns what to show."""

_SPINNER_DELAY_MS = 300


def layout(name: str) -> dcc.Loading:
    return dcc.Loading(html.Div(id=name), delay_show=_SPINNER_DELAY_MS)


def warnings(notes: list[str], folder: Path, lacking: Collection[str] = ()) -> list[html.P]:
    """Show what is doubtful about the files in a folder. ``lacking`` is as for ``for_page``."""
    texts = [for_page(uploads.without_folder(note, folder), lacking) for note in notes]
    return [html.P(text, className="warning") for text in texts]


def register(
    app: Dash, name: str, form: str, upload: str, keys: Sequence[str], preview_of: Describer
) -> None:
    """Fill the preview of this name whenever the upload, or one of these fields, changes."""

    @app.callback(
        Output(name, "children"),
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
                return preview_of(files, forms.values_of(field_inputs))
        except (GpgmError, OSError) as error:
            return html.P(explain(error), className="error")
