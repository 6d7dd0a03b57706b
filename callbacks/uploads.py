"""Files that come through the browser.

The browser keeps them. They are on the server's disk only while a callback reads them.
"""

import base64
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from gpgm_core.errors import GpgmError
from gpgm_core.readers.folders import natural_order

from .components import attributes

MAX_MEGABYTES = 20
_MAX_BYTES = MAX_MEGABYTES * 2**20
_BYTES_PER_CHARACTER = 3 / 4  # in base64
_SLACK_BYTES = 2**16  # This allows for the header in front of each file's base64.
_TOO_BIG = (
    f"That is too big. The page takes {MAX_MEGABYTES} MB. "
    "Compress the files, or use the gpgm command, which takes far more."
)

_UNSAFE_IN_NAMES = re.compile(r'[\\/:*?"<>|\0-\x1f]')
_LONGEST_NAME = 100


def field(name: str, what: str) -> html.Div:
    """Return a box that takes files, and a button that removes them."""
    parts = [
        html.Span(f"Drop {what} here, or click to choose"),
        html.Small(id=f"{name}-chosen"),
        html.Small(f"Up to {MAX_MEGABYTES} MB"),
    ]
    # Dash's own limits drop files without a word, so assets/uploads.js and the server check them.
    box = dcc.Upload(parts, id=name, multiple=True, className="upload", style_active={})
    remove = html.Button("Remove", id=f"{name}-remove", hidden=True)
    return html.Div([box, remove], **attributes(data_upload=name, data_megabytes=MAX_MEGABYTES))


def register(app: Dash, name: str) -> None:
    """Have the box of this name list the files that were chosen, and its button remove them."""
    app.clientside_callback(
        ClientsideFunction("uploads", "show"),
        Output(f"{name}-chosen", "children"),
        Output(f"{name}-remove", "hidden"),
        Input(name, "filename"),
    )
    app.clientside_callback(
        ClientsideFunction("uploads", "remove"),
        Output(name, "filename"),
        Output(name, "contents"),
        Input(f"{name}-remove", "n_clicks"),
        prevent_initial_call=True,
    )


def dependencies(name: str, kind: type[Input | State] = State) -> list[Any]:
    """Return a callback's dependencies for the two arguments of ``saved``."""
    return [kind(name, "filename"), kind(name, "contents")]


@contextmanager
def saved(names: list[str] | None, contents: list[str] | None) -> Iterator[list[Path]]:
    """Yield the uploaded files, if any, in the order of the numbers in their names."""
    names = names or []
    contents = contents or []
    characters = sum(len(content) for content in contents)
    was_refused = len(contents) < len(names)  # by assets/uploads.js
    if was_refused or characters * _BYTES_PER_CHARACTER > _MAX_BYTES + _SLACK_BYTES:
        raise GpgmError(_TOO_BIG)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        files = _write_files(folder, names, contents)
        try:
            yield sorted(files, key=natural_order)
        except GpgmError as error:
            raise GpgmError(without_folder(str(error), folder)) from None


def only_table(files: list[Path]) -> Path | None:
    """Return the one file of a form that takes a table, if it has any."""
    if len(files) > 1:
        raise GpgmError(f"{len(files)} files are chosen, and this form takes one table.")
    return files[0] if files else None


def without_folder(message: str, folder: Path) -> str:
    """Take the temporary folder out of the paths in a message, as it means nothing to the user."""
    folder_and_separator = re.escape(str(folder)) + r"[\\/]"
    return re.sub(folder_and_separator, "", message)


def _write_files(folder: Path, names: list[str], contents: list[str]) -> list[Path]:
    files = []
    for name, content in zip(names, contents, strict=False):
        path = folder / _safe_name(name)
        if path in files:
            raise GpgmError(f"Two files are called {path.name}.")
        _header, _, encoded = content.rpartition(",")
        path.write_bytes(base64.b64decode(encoded))
        files.append(path)
    return files


def _safe_name(name: str) -> str:
    """Return a name that stays inside its folder. A long one keeps its end, and its extension."""
    cleaned = _UNSAFE_IN_NAMES.sub("_", name)
    shortened = cleaned[-_LONGEST_NAME:]
    return shortened.strip(". ") or "file"
