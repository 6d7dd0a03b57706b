"""The form that previews and imports a user's files."""

from pathlib import Path
from typing import Any

from dash import Dash

from gpgm_core.creating.kept import check_kept_names
from gpgm_core.creating.runs import create_imported
from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.inspection import in_words, inspect
from gpgm_core.settings import Alignment, Learning, Reading, keys
from gpgm_core.workspace.run import Run

from .. import forms, uploads
from ..components import definitions
from ..wording import for_page
from . import previews

_MAIN = ["better", "syntax", "positions", "keep"]
_MORE = [key for key in keys(Reading, Alignment, Learning) if key not in _MAIN]
_ABOUT = "A run from ECJ, DEAP, gplearn, Operon or anything else that prints its programs."


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    return [
        forms.introduction(_ABOUT),
        uploads.field("files", "the run's files"),
        previews.layout("preview"),
        forms.name_field("import", "From the file's name"),
        forms.fields("import", _MAIN),
        forms.more_settings("import", _MORE),
        *forms.ending("import", "Import"),
    ]


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "files")
    previews.register(app, "preview", "import", "files", keys(Reading), _preview_of)

    @forms.on_submit(app, queue, "import", *uploads.dependencies("files"))
    def start(
        name: str | None,
        values: dict[str, Any],
        file_names: list[str] | None,
        contents: list[str] | None,
    ) -> Run:
        with uploads.saved(file_names, contents) as files:
            if not files:
                raise GpgmError("Choose the files first.")
            given = forms.changed(values)
            return create_imported(queue.workspace, name, files, given, warn=forms.refuse)


def _preview_of(files: list[Path], values: dict[str, Any]) -> list[Any]:
    """Say what the files hold, and what is doubtful about them."""
    reading = Reading.among(values)
    check_kept_names(reading.kept_columns)
    account = inspect(files, reading)
    lines = in_words(account)
    lines["Further"] = for_page(lines["Further"])
    return [definitions(lines), *previews.warnings(account["warnings"], files[0].parent)]
