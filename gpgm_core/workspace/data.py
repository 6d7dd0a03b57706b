"""The copy of a user's table that a run, a study or a sampling keeps, with the target last."""

import hashlib
import json
from pathlib import Path

import numpy as np

from gpgm_core.workspace.files import reading, write_atomically
from gpgm_core.workspace.manifest import Data


def described(file: str, columns: dict[str, np.ndarray]) -> Data:
    return Data(
        file=file, target=list(columns)[-1], digest=hashlib.sha256(_content(columns)).hexdigest()
    )


def save_data(folder: Path, columns: dict[str, np.ndarray]) -> None:
    write_atomically(folder / "data.json", _content(columns))


def load_data(folder: Path) -> dict[str, np.ndarray]:
    with reading(path := folder / "data.json"):
        return {name: np.array(values) for name, values in json.loads(path.read_bytes()).items()}


def _content(columns: dict[str, np.ndarray]) -> bytes:
    return json.dumps({name: values.tolist() for name, values in columns.items()}).encode()
