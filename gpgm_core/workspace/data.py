"""The copy of a user's table that a run, a study or a sampling keeps."""

import hashlib
import json
from pathlib import Path

import numpy as np

from gpgm_core.workspace.files import reading, write_atomically
from gpgm_core.workspace.manifest import Data

DataColumns = dict[str, np.ndarray]
"""The columns of a user's table by name, with the target last.

A missing cell is NaN among numbers and None among labels. Both are stored as null.
"""

_FILE_NAME = "data.json"


def identify_data(file: str, columns: DataColumns) -> Data:
    """Return what a recipe holds of the table that was read from the file with this name."""
    target = list(columns)[-1]
    digest = hashlib.sha256(_as_json(columns)).hexdigest()
    return Data(file=file, target=target, digest=digest)


def save_data(folder: Path, columns: DataColumns) -> None:
    write_atomically(folder / _FILE_NAME, _as_json(columns))


def load_data(folder: Path) -> DataColumns:
    path = folder / _FILE_NAME
    with reading(path):
        lists = json.loads(path.read_bytes())
        if not isinstance(lists, dict):
            raise ValueError("not a table")
        return {name: _as_array(values) for name, values in lists.items()}


def _as_array(values: list[float | None] | list[str | None]) -> np.ndarray:
    """Keep labels as objects, as an array of text would pad every cell to the longest."""
    if any(isinstance(value, str) for value in values):
        return np.array(values, object)
    return np.array(values, float if None in values else None)


def _as_json(columns: DataColumns) -> bytes:
    lists = {name: _as_list(values) for name, values in columns.items()}
    return json.dumps(lists).encode()


def _as_list(values: np.ndarray) -> list[float | str | None]:
    cells = values.astype(object)
    if values.dtype.kind == "f":
        cells[np.isnan(values)] = None
    return cells.tolist()
