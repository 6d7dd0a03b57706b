"""The settings and the preview of a data table, for the forms that take one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dash import Dash, html

from gpgm_core.readers.table_inspection import inspect_table, table_in_words
from gpgm_core.settings import TableReading

from .. import forms, uploads
from ..components import definitions
from ..wording import for_page
from . import previews

_MOST_COLUMNS_SHOWN = 30


def layout(form: str, keys: Sequence[str]) -> list[Any]:
    reading = html.Details([html.Summary("How to read the table"), forms.fields(form, keys)])
    return [previews.layout(f"{form}-table-preview"), reading]


def register(app: Dash, form: str, upload: str, keys: Sequence[str]) -> None:
    preview_of = partial(_preview_of, for_trees=form == "trees")
    previews.register(app, f"{form}-table-preview", form, upload, keys, preview_of)


def _preview_of(files: list[Path], values: dict[str, Any], for_trees: bool) -> list[Any]:
    table = uploads.only_table(files)
    assert table is not None
    account = inspect_table(table, TableReading.among(values))
    size, phrases = table_in_words(account, for_trees)
    if len(phrases) > _MOST_COLUMNS_SHOWN:
        size += f" The first {_MOST_COLUMNS_SHOWN} columns are shown."
    shown = dict(list(phrases.items())[:_MOST_COLUMNS_SHOWN])
    lacking = [key for key in TableReading.model_fields if key not in values]
    warnings = previews.warnings(account["warnings"], table.parent, lacking)
    return [html.P(for_page(size)), definitions(shown), *warnings]
