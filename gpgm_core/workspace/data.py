"""The copy of a user's table that a run or a study keeps, with the target last."""

import json
from pathlib import Path

import numpy as np

from gpgm_core.workspace.files import reading, write_atomically


def save_data(folder: Path, columns: dict[str, np.ndarray]) -> None:
    content = json.dumps({name: values.tolist() for name, values in columns.items()})
    write_atomically(folder / "data.json", content.encode())


def load_data(folder: Path) -> dict[str, np.ndarray]:
    with reading(path := folder / "data.json"):
        return {name: np.array(values, float) for name, values in json.loads(path.read_bytes()).items()}
