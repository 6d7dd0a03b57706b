"""A sampling's tables, pictures and predictions."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.exhibits.exhibit import CURVE_SIZE
from gpgm_core.figures import chains
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.summary import Summary
from gpgm_core.readers.table_columns import incomplete_rows
from gpgm_core.readers.tables import read_features
from gpgm_core.settings import TableReading
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

_ANY_SIZE = (1200, 600)  # The numbers behind a figure do not depend on its size.

# These are in pixels.
_SIDE_MARGINS = 16
_TITLE_AND_LEGEND_HEIGHT = 60


def numbers(sampling: Sampling, what: str, view: View) -> Columns:
    """Return a table, or the numbers behind a figure."""
    if what == "predictions":
        return predictions(sampling)
    if what == "diagnostics":
        return chains.diagnostics(sampling, view)
    return chains.figure_of(sampling, what, view, _ANY_SIZE).table


def picture(sampling: Sampling, what: str, view: View, extension: str) -> bytes:
    """Return a figure as the content of a file, with the sampling's name in its title."""
    # These are imported here so that matplotlib loads only when it is needed.
    from gpgm_core.exports.sheets import NETWORK, size_of
    from gpgm_core.figures.on_paper import Panel, to_file

    usual_size = NETWORK if what == "best-tree" else CURVE_SIZE
    width, height = size_of(view, usual_size)
    area = width - _SIDE_MARGINS, height - _TITLE_AND_LEGEND_HEIGHT
    figure = chains.figure_of(sampling, what, view, area)
    figure = replace(figure, title=f"{sampling.name}. {figure.title}")
    panel = Panel(figure, 0, 0, (width, height))
    return to_file([panel], extension, title=view.title)


def predictions(
    sampling: Sampling,
    table: Path | None = None,
    reading: TableReading | None = None,
    warn: Callable[[str], object] = lambda _: None,
) -> Columns:
    """Return each row's likeliest class, and its class probabilities averaged over the trees.

    Without a table, the rows are those that the trees were sampled for.
    """
    classes = sampling.summary().classes
    probabilities = _class_probabilities(sampling, table, reading, warn)
    columns: Columns = {
        "row": list(range(1, len(probabilities) + 1)),
        "prediction": [
            None if np.isnan(row[0]) else classes[row.argmax()] for row in probabilities
        ],
    }
    for name, column in zip(classes, probabilities.T.tolist(), strict=True):
        columns[f"P({name})"] = column
    return columns


def _class_probabilities(
    sampling: Sampling,
    table: Path | None = None,
    reading: TableReading | None = None,
    warn: Callable[[str], object] = lambda _: None,
) -> np.ndarray:
    """Return the trees' mean probabilities, by row and class. An incomplete row has NaN."""
    sampler = sampling.sampler
    cases = sampler.subject
    if not isinstance(cases, Cases):
        raise GpgmError(
            "Only classification trees give probabilities, and this sampling is of expressions."
        )
    values = cases.columns
    is_incomplete = np.zeros(len(cases.labels), bool)
    if table:
        values = _read_rows(table, cases, reading or TableReading(), warn)
        is_incomplete, phrase = incomplete_rows(values)
        if is_incomplete.all():
            raise GpgmError(f"{phrase}, so nothing can be predicted. Fill them in.")
        if is_incomplete.any():
            warn(f"{phrase}. Those rows keep their place, and have no prediction.")
        values = {name: column[~is_incomplete] for name, column in values.items()}
    codes = cases.encode(values)
    for feature, feature_codes in zip(cases.features, codes, strict=True):
        is_unseen = feature_codes < 0
        if is_unseen.any():
            warn(_about_unseen(feature.name, values[feature.name][is_unseen]))
    trees = map(sampler.distinct, sampling.chains())
    probabilities = np.full((len(is_incomplete), len(cases.classes)), np.nan)
    probabilities[~is_incomplete] = sampler.probabilities(trees, codes)
    return probabilities


def _read_rows(
    table: Path, cases: Cases, reading: TableReading, note: Callable[[str], object]
) -> dict[str, np.ndarray]:
    """Read the features that the trees were sampled for from another table."""
    categories: dict[str, list[str] | None] = {}
    for feature in cases.features:
        categories[feature.name] = (
            list(map(str, feature.values)) if feature.is_categorical else None
        )
    return read_features(table, categories, reading, note)


def _about_unseen(feature: str, unseen: np.ndarray) -> str:
    rows = counted(len(unseen), "row")
    return f"In {rows}, {excerpt(feature)} has an unseen category, such as {excerpt(unseen[0])}."


def posterior(sampling: Sampling) -> bytes:
    """Return the JSON of ``gpgm mcmc --out``."""
    summary = sampling.summary()
    recipe = sampling.manifest.recipe
    diagnostics = chains.diagnostics(sampling, View())
    root_shares = np.mean(summary.roots, axis=0).tolist()

    content: dict[str, Any] = {name: column[0] for name, column in diagnostics.items()}
    content["n_leaves"] = _shares_by_leaves(summary)
    content["root"] = dict(zip(summary.symbols, root_shares, strict=True))
    content["best_tree"] = [node.model_dump(exclude_defaults=True) for node in summary.best_tree]
    content["settings"] = recipe.prior.model_dump() | recipe.chains.model_dump()
    if summary.equation:
        content["equation"] = summary.equation
    if summary.classes:
        content["classes"] = summary.classes
        content["predictive"] = _class_probabilities(sampling).tolist()
    return json.dumps(content, ensure_ascii=False).encode() + b"\n"


def _shares_by_leaves(summary: Summary) -> dict[int, float]:
    """Return the share of trees with each number of leaves, averaged over the chains."""
    totals: Counter[int] = Counter()
    for chain_shares in summary.n_leaves:
        totals.update(chain_shares)
    chain_count = len(summary.n_leaves)
    return {leaves: totals[leaves] / chain_count for leaves in sorted(totals)}
