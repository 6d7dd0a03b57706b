"""A sampling's tables, pictures and predictions."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.figures import chains
from gpgm_core.mcmc.cases import Cases
from gpgm_core.readers.tables import is_missing, read_features
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling


def numbers(sampling: Sampling, what: str, view: View) -> Columns:
    if what == "predictions":
        return predictions(sampling)
    return (
        chains.diagnostics(sampling, view)
        if what == "diagnostics"
        else chains.figure_of(sampling, what, view, (1200, 600)).table
    )


def picture(sampling: Sampling, what: str, view: View, extension: str) -> bytes:
    from gpgm_core.exports.sheets import (  # matplotlib loads only when it is needed
        CURVE,
        NETWORK,
        size_of,
    )
    from gpgm_core.figures.on_paper import Panel, to_file

    size = size_of(view, NETWORK if what == "best-tree" else CURVE)
    figure = chains.figure_of(sampling, what, view, (size[0] - 16, size[1] - 60))
    return to_file(
        [Panel(replace(figure, title=f"{sampling.name}. {figure.title}"), 0, 0, size)],
        extension,
        title=view.title,
    )


def predictions(
    sampling: Sampling,
    table: Path | None = None,
    decimal: str = "auto",
    warn: Callable[[str], object] = lambda _: None,
) -> Columns:
    """Average the trees' class probabilities for a table's rows, by default those that they were sampled for."""
    summary, cases = sampling.summary(), sampling.sampler.subject
    if not isinstance(cases, Cases):
        raise GpgmError(
            "Only classification trees give probabilities, and this sampling is of expressions."
        )
    kinds = {feature.name: feature.is_categorical for feature in cases.features}
    literal = [feature.name for feature in cases.features if any(map(is_missing, feature.values))]
    new = read_features(table, kinds, decimal, literal) if table else cases.columns
    for name, unseen in zip(kinds, (codes := cases.encode(new)) < 0, strict=True):
        if unseen.any():
            rows = counted(int(unseen.sum()), "row")
            warn(
                f"In {rows}, {excerpt(name)} has an unseen category, such as {excerpt(new[name][unseen][0])}."
            )
    found = sampling.sampler.probabilities(map(sampling.sampler.distinct, sampling.chains()), codes)
    columns: Columns = {
        "row": list(range(1, len(found) + 1)),
        "prediction": [summary.classes[at] for at in found.argmax(axis=1)],
    }
    return columns | {
        f"P({name})": column for name, column in zip(summary.classes, found.T.tolist(), strict=True)
    }


def posterior(sampling: Sampling) -> bytes:
    """Return the JSON of ``gpgm mcmc --out``."""
    summary, model = sampling.summary(), sampling.manifest.recipe
    leaves = sum(map(Counter, summary.n_leaves), Counter[int]())
    content = {key: values[0] for key, values in chains.diagnostics(sampling, View()).items()} | {
        "n_leaves": {size: leaves[size] / len(summary.n_leaves) for size in sorted(leaves)},
        "root": dict(zip(summary.symbols, np.mean(summary.roots, axis=0).tolist(), strict=True)),
        "best_tree": [node.model_dump(exclude_defaults=True) for node in summary.best_tree],
        "settings": model.prior.model_dump() | model.chains.model_dump(),
    }
    if summary.equation:
        content["equation"] = summary.equation
    if summary.classes:
        content |= {
            "classes": summary.classes,
            "predictive": list(zip(*list(predictions(sampling).values())[2:], strict=True)),
        }
    return json.dumps(content, ensure_ascii=False).encode() + b"\n"
