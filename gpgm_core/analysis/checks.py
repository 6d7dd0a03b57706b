"""How far a generation's network can be trusted. Both checks learn many networks, so they run on demand."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from gpgm_core.analysis.generation import Analyser, tabulate
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.networks.learn import learn
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table
from gpgm_core.trees.population import Population

FOLDS, RESAMPLES = 5, 50

Report = Callable[[float], object]


def stability(population: Population, method: Analyser, resamples: int, report: Report) -> Columns:
    """Return how often each pair of positions gets an edge, when the individuals are drawn again with replacement.

    Pairs with a constant position are left out: their edges are ties, which would return every time.
    """
    table, rng = (
        tabulate(method.focused(population), method.prototype),
        np.random.default_rng(method.seed),
    )
    counts: Counter[tuple[int, int]] = Counter()
    varies = np.ptp(table.rows, axis=0) > 0
    for done in range(resamples):
        report(done / resamples)
        edges = _edges(
            _weighted(table, rng.multinomial(table.total, table.weights / table.total)), method
        )
        counts.update((min(edge) + 1, max(edge) + 1) for edge in edges if varies[list(edge)].all())
    rows = ((*pair, count / resamples, resamples) for pair, count in sorted(counts.items()))
    return columns_of(("first", "second", "stability", "resamples"), rows)


def held_out(population: Population, method: Analyser, report: Report) -> Columns:
    """Return each model's cross-validated log-likelihood, in bits per program, with its standard error over folds.

    Among individuals, a held-out program often has a clone in the training set. Among distinct programs it never has.
    """
    table, rng = (
        tabulate(method.focused(population), method.prototype),
        np.random.default_rng(method.seed),
    )
    tree = [
        (above, child)
        for above, children in enumerate(method.prototype.children.tolist())
        for child in children
        if child >= 0
    ]
    rows = []
    for part, (among, weights) in enumerate(
        {"individuals": table.weights, "distinct programs": np.ones_like(table.weights)}.items()
    ):
        if weights.sum() < FOLDS:
            continue
        owners = rng.permutation(np.repeat(np.arange(len(weights)), weights))
        scores: dict[str, list[float]] = {
            "network": [],
            "tree parent only": [],
            "independent positions": [],
        }
        for fold in range(FOLDS):
            report((part + fold / FOLDS) / 2)
            tested = np.bincount(owners[fold::FOLDS], minlength=len(weights))
            training = _weighted(table, weights - tested)
            for found, edges in zip(
                scores.values(), (_edges(training, method), tree, []), strict=True
            ):
                logs = Model(training, edges, method.learning.sample_size).log_likelihood(
                    table.rows
                )
                found.append(float(logs @ tested / tested.sum() / math.log(2)))
        rows += [
            (among, model, float(np.mean(found)), float(np.std(found, ddof=1) / FOLDS**0.5))
            for model, found in scores.items()
        ]
    return columns_of(("among", "model", "bits", "error"), rows)


def _weighted(table: Table, weights: np.ndarray) -> Table:
    return Table(table.rows[weights > 0], weights[weights > 0], table.declared)


def _edges(table: Table, method: Analyser) -> list[tuple[int, int]]:
    return learn(table, method.learning, method.seed, list(map(len, method.prototype.paths))).edges
