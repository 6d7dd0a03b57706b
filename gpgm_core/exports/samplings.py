"""A sampling's tables and pictures."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from gpgm_core.analysis.tables import Columns
from gpgm_core.exhibits.exhibit import CURVE_SIZE
from gpgm_core.exports.predictions import fitted_values, predictions
from gpgm_core.figures import chains
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

_ANY_SIZE = (1200, 600)  # The numbers behind a figure do not depend on its size.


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
    from gpgm_core.exports.best_tree import best_tree_panels
    from gpgm_core.exports.grids import single_panel
    from gpgm_core.exports.sheets import size_of
    from gpgm_core.figures.on_paper import to_file

    def named(figure: Figure) -> Figure:
        return replace(figure, title=f"{sampling.name}. {figure.title}")

    def draw(area: Size) -> Figure:
        return named(chains.figure_of(sampling, what, view, area))

    if what == "best-tree":
        panels = best_tree_panels(sampling.summary(), view, named)
    else:
        panels = single_panel(draw, view, size_of(view, CURVE_SIZE))
    return to_file(panels, extension)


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
        content["predictive"] = fitted_values(sampling).tolist()
    if recipe.numeric_target:
        content["predictive_mean"] = fitted_values(sampling).tolist()
    return json.dumps(content, ensure_ascii=False).encode() + b"\n"


def _shares_by_leaves(summary: Summary) -> dict[int, float]:
    """Return the share of trees with each number of leaves, averaged over the chains."""
    totals: Counter[int] = Counter()
    for chain_shares in summary.n_leaves:
        totals.update(chain_shares)
    chain_count = len(summary.n_leaves)
    return {leaves: totals[leaves] / chain_count for leaves in sorted(totals)}
