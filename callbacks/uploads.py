"""Files that come through the browser. They stay there, and are on disk only while a callback reads them."""

import base64
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from gpgm_core.errors import GpgmError
from gpgm_core.readers.folders import natural_order

MAX_MEGABYTES = 20
_TOO_BIG = f"The page takes {MAX_MEGABYTES} MB. Compress the files, or use the gpgm command, which takes far more."


def field(name: str, what: str) -> dcc.Upload:
    invitation = [
        html.Span(f"Drop {what} here, or click to choose"),
        html.Small(id=f"{name}-chosen"),
    ]
    return dcc.Upload(
        [
            *invitation,
            html.Small(f"Up to {MAX_MEGABYTES} MB", className="limit"),
            html.Small(_TOO_BIG, className="error"),
        ],
        id=name,
        multiple=True,
        className="upload",
        max_size=MAX_MEGABYTES * 2**20,
    )


def register(app: Dash, name: str) -> None:
    app.clientside_callback(
        "names => (names ?? []).slice(0, 4).join(', ') + (names?.length > 4 ? ` and ${names.length - 4} more` : '')",
        Output(f"{name}-chosen", "children"),
        Input(name, "filename"),
    )


def contents(name: str, kind: type[Input | State] = State) -> list[Any]:
    """Return a callback's dependencies for the two arguments of ``saved``."""
    return [kind(name, "filename"), kind(name, "contents")]


@contextmanager
def saved(names: list[str] | None, contents: list[str] | None) -> Iterator[list[Path]]:
    """Yield the uploaded files, if any, in the order of the numbers in their names."""
    if sum(map(len, contents or ())) * 3 / 4 > MAX_MEGABYTES * 2**20 + 2**16:
        raise GpgmError(_TOO_BIG)
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for name, content in zip(names or (), contents or (), strict=False):
            path = Path(
                folder, re.sub(r'[\\/:*?"<>|\0-\x1f]', "_", name)[-100:].strip(". ") or "file"
            )
            if path in files:
                raise GpgmError(f"Two files are called {path.name}.")
            path.write_bytes(base64.b64decode(content.rpartition(",")[2]))
            files.append(path)
        try:
            yield sorted(files, key=natural_order)
        except GpgmError as error:
            raise GpgmError(without_folder(str(error), Path(folder))) from None


def without_folder(message: str, folder: Path) -> str:
    return re.sub(re.escape(str(folder)) + r"[\\/]", "", message)
