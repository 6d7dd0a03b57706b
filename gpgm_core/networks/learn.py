"""Learning a network's structure from a table."""

from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.networks.candidates import Mapper, Scorer
from gpgm_core.networks.network import Network
from gpgm_core.networks.scores import network_score
from gpgm_core.networks.search import memetic_search
from gpgm_core.networks.subsets import NONE
from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning, worker_count


def learn_network(
    table: Any,
    states: Mapping[Any, Iterable[Hashable]] | None = None,
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Network:
    """Learn the best-scoring Bayesian network that can be found for a categorical table.

    Args:
        table: Maps each column's name to its labels, one per row. A DataFrame will do.
        states: Maps a column's name to all the labels it could hold, whether they occur or not. By
            default a column has the labels that occur, or a pandas column its categories.
        seed: Seeds the search. The result does not depend on ``threads``.
        threads: How many threads to use. By default, one for each core.
        **settings: ``sample_size`` (1.0) and ``max_parents`` (3).

    Raises:
        GpgmError: If the table or a setting cannot be used.

    >>> rain = ["yes", "no", "no"] * 20
    >>> network = learn_network({"rain": rain, "wet": rain, "coin": ["heads", "tails"] * 30})
    >>> [sorted(edge) for edge in network.edges]
    [['rain', 'wet']]
    """
    learning, workers = Learning.of(**settings), worker_count(threads)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise GpgmError(f"The seed should be a whole number, 0 or more (got {seed!r}).")
    encoded = Table.from_labels(table, states)
    with ThreadPoolExecutor(workers) as pool:
        parents = learn_parents(encoded, learning, seed, pool.map if workers > 1 else map)
    names = list(table.keys())
    edges = sorted((source, target) for target, given in enumerate(parents) for source in given)
    return Network(network_score(encoded, parents, learning), [(names[a], names[b]) for a, b in edges])


def learn_parents(table: Table, settings: Learning, seed: int, mapper: Mapper = map) -> list[list[int]]:
    """Return each column's network parents."""
    scorer = Scorer(table, settings, mapper)
    for size in range(scorer.limit + 1):
        scorer.extend_all(size)
    candidates = scorer.candidates()
    chosen = memetic_search(candidates, np.random.default_rng(seed), mapper)
    original = scorer.layout.original
    found = candidates.parents[chosen[np.argsort(original)]]
    return [sorted(original[given[given != NONE]].tolist()) for given in found]
