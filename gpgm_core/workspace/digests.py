"""A finished run's numbers as arrays, kept in files so that a study of many runs opens quickly.

A digest only saves time. One that is absent, damaged or of other fields is made again.
"""

import io
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.analysis.measure import Measure
from gpgm_core.analysis.series import EDGE, SUMMARY, Series, series_of
from gpgm_core.errors import GpgmError
from gpgm_core.measures import MEASURES, ROUTINE
from gpgm_core.workspace.files import reading, write_atomically
from gpgm_core.workspace.kept_columns import read_kept
from gpgm_core.workspace.measuring import columns_from, edge_columns_from
from gpgm_core.workspace.run import Run

Arrays = dict[str, np.ndarray]

_MEASURE_OF = {column.name: measure.name for measure in ROUTINE for column in measure.columns}


@lru_cache(maxsize=1024)
def series(run: Run) -> Series:
    def make() -> Arrays:
        results = [run.read_result(generation) for generation in run.generations]
        return series_of(run.prototype, results)._asdict()

    types = {"summary": SUMMARY, "edges": EDGE}
    return Series(**_digest(run.folder / "series.npz", types, make))


def column(run: Run, name: str) -> np.ndarray:
    """Return a column of the summary, with NaN for an empty cell."""
    if name in _MEASURE_OF:
        return _measure_columns(run, _MEASURE_OF[name])[name]
    return series(run).summary[name]


@lru_cache(maxsize=1024)
def edge_columns(run: Run, measure: Measure[Any]) -> Arrays:
    """Return a measure's values for each edge of the run's series, with NaN for an empty cell."""

    def make() -> Arrays:
        results = [run.read_result(generation) for generation in run.generations]
        columns = edge_columns_from(run, measure, results)
        return {name: np.array(values, np.float32) for name, values in columns.items()}

    types = dict.fromkeys(measure.edge_columns, np.dtype(np.float32))
    return _digest(run.folder / f"series-{measure.name}-edges.npz", types, make)


@lru_cache(maxsize=8192)
def kept(run: Run) -> Arrays:
    """Return ``[generation, field of Kept]`` for each kept column.

    Users name those columns, so the file lists the names rather than naming arrays after them.
    """

    def make() -> Arrays:
        columns = read_kept(run, run.generations)
        names = json.dumps(list(columns)).encode()
        values = np.array(list(columns.values()), float)
        return {"names": np.frombuffer(names, np.uint8), "values": values}

    types: dict[str, np.dtype] = {"names": np.dtype(np.uint8), "values": np.dtype(float)}
    stored = _digest(run.folder / "series-kept.npz", types, make)
    return dict(zip(json.loads(stored["names"].tobytes()), stored["values"], strict=True))


def save_digests(run: Run) -> None:
    series(run)
    kept(run)
    for name in _MEASURE_OF:
        column(run, name)
    for measure in ROUTINE:
        if measure.edge_columns:
            edge_columns(run, measure)


@lru_cache(maxsize=4096)
def _measure_columns(run: Run, name: str) -> Arrays:
    """Each measure has a digest of its own, so a run is asked only for those that are wanted."""
    measure = MEASURES[name]

    def make() -> Arrays:
        columns = columns_from(run, measure, run.generations)
        return {name: np.array(columns[name], float) for name in types}

    types = {column.name: np.dtype(float) for column in measure.columns}
    return _digest(run.folder / f"series-{name}.npz", types, make)


def _digest(path: Path, types: Mapping[str, np.dtype], make: Callable[[], Arrays]) -> Arrays:
    """Return a file's arrays if they have these names and types, or else make and save them."""
    with suppress(GpgmError, OSError), reading(path):
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as file:
            stored = {name: file[name] for name in types}
        if all(stored[name].dtype == wanted for name, wanted in types.items()):
            return stored

    arrays = make()
    content = io.BytesIO()
    np.savez(content, **arrays)  # type: ignore[arg-type]
    with suppress(OSError):
        write_atomically(path, content.getvalue())
    return arrays
