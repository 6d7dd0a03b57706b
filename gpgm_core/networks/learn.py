"""Learning a network's structure from a table."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.keywords import keywords_of, takes
from gpgm_core.networks import equivalence, paper_searches
from gpgm_core.networks.candidates import Mapper, Scorer
from gpgm_core.networks.duplicates import without_spares
from gpgm_core.networks.limits import fully_scored_size, require_room_to_learn
from gpgm_core.networks.network import Network
from gpgm_core.networks.scores import network_score
from gpgm_core.networks.search import effort_for, memetic_search
from gpgm_core.networks.table import Table
from gpgm_core.settings import (
    Learning,
    warn_in_python,
    warn_of_idle_search,
    warn_of_unused,
    worker_count,
)


@takes(keywords_of(Learning))
def learn_network(
    table: Any,
    states: Mapping[Any, Iterable[Hashable]] | None = None,
    seed: int = 0,
    threads: int | None = None,
    *,
    certify: float | None = None,
    **settings: Any,
) -> Network:
    """Learn the best-scoring Bayesian network that can be found for a categorical table.

    Args:
        table: Maps each column's name to its labels, one per row. A DataFrame will do.
        states: Maps a column's name to all the labels it could hold, whether they occur or not. By
            default a column has the labels that occur, or a pandas column its categories.
        seed: Seeds the search. The result does not depend on ``threads``.
        threads: How many threads to use. By default, one for each core.
        certify: Seconds to spend on an upper bound, after scoring every parent set.

    Raises:
        GpgmError: If the table or a setting cannot be used.

    >>> rain = ["yes", "no", "no"] * 20
    >>> network = learn_network({"rain": rain, "wet": rain, "coin": ["heads", "tails"] * 30})
    >>> network.edges, network.compelled
    ([('rain', 'wet')], [False])
    """
    learning = Learning.of(**settings)
    workers = worker_count(threads)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise GpgmError(f"The seed should be a whole number, 0 or more (got {seed!r}).")
    if certify is not None and not 0 < certify < math.inf:
        raise GpgmError(
            f"The time to certify should be a positive number of seconds (got {certify!r})."
        )
    _warn_of_idle(learning, settings, seed)

    encoded = Table.from_labels(table, states)
    with ThreadPoolExecutor(workers) as pool:
        mapper = pool.map if workers > 1 else map
        network = learn(encoded, learning, seed, mapper=mapper, certify=certify)
    names = list(table.keys())
    named_edges = [(names[source], names[target]) for source, target in network.edges]
    return replace(network, edges=named_edges)


def _warn_of_idle(learning: Learning, given: dict[str, Any], seed: int) -> None:
    """Warn of the settings that the score and the search do not use."""
    warn_of_idle_search([learning], given, warn_in_python)
    if learning.score != "bdeu":  # In a run, the probability tables would still use it.
        warn_of_unused(given, ["sample_size"], "only the score bdeu has one", warn_in_python)
    if seed and learning.search.startswith("k2"):
        warn_of_unused({"seed": seed}, ["seed"], "K2 makes no random choices", warn_in_python)


def learn(
    table: Table,
    settings: Learning,
    seed: int,
    depths: Sequence[int] | None = None,
    mapper: Mapper = map,
    certify: float | None = None,
) -> Network:
    """Learn a network over column numbers. ``depths`` gives K2 its breadth-first order."""
    if certify and settings.search != "memetic":
        raise GpgmError(
            "A bound comes with the memetic search only. "
            "It holds for the other searches' networks too."
        )
    n_states = int(table.declared.sum())
    require_room_to_learn(table.width, len(table.rows), n_states, settings, bool(certify))
    # The paper's searches get every column, as they do in the paper.
    most_of_a_kind = settings.max_parents if settings.search == "memetic" else table.width
    reduction = without_spares(table, most_of_a_kind)
    scorer = Scorer(reduction.table, settings, mapper)
    # Thorough effort could need gigabytes more for the narrower table than was checked above.
    deciding_width = table.width if settings.effort == "thorough" else scorer.width
    scorer.score_all(fully_scored_size(deciding_width, settings, bool(certify)))
    padded_parents = _search(scorer, settings, seed, depths, mapper)

    gap = None
    if certify:
        from gpgm_core.networks import bound  # HiGHS loads only when it is needed.

        gap, padded_parents = bound.certify(scorer.candidates(), padded_parents, certify)

    parents = reduction.restored(scorer.in_table_order(padded_parents))
    is_k2 = settings.search.startswith("k2")
    if not is_k2:  # K2's arrows are left as they are, to show its order.
        parents = equivalence.canonical(parents)
    edges = sorted(equivalence.arrows(parents))
    compelled = equivalence.compelled_edges(parents)
    score = network_score(table, parents, settings)
    return Network(
        score=score,
        edges=edges,
        compelled=[edge in compelled for edge in edges],
        screened=scorer.screened and not is_k2,
        bound=None if gap is None else score + gap,
    )


def _search(
    scorer: Scorer, settings: Learning, seed: int, depths: Sequence[int] | None, mapper: Mapper
) -> np.ndarray:
    """Run the search that the settings name, and return ``parents[variable, slot]``."""
    rng = np.random.default_rng(seed)
    if settings.search == "memetic":
        effort = effort_for(settings.effort, len(scorer.layout.weights))
        return memetic_search(scorer, effort, rng, mapper)
    if settings.search == "ga":
        return paper_searches.genetic_search(scorer, rng)
    if settings.search == "k2-depth-first":
        return paper_searches.k2(scorer, range(scorer.width))
    if not depths:
        depths = _binary_depths(scorer.width)
    breadth_first = np.argsort(depths, kind="stable").tolist()
    return paper_searches.k2(scorer, breadth_first)


def _binary_depths(width: int) -> list[int]:
    """Return the depths in a full binary tree with this many nodes, listed depth-first."""
    depths = [0]
    while len(depths) < width:
        subtree = [depth + 1 for depth in depths]
        depths = [0, *subtree, *subtree]
    if len(depths) > width:
        raise GpgmError(
            "K2's breadth-first order takes the columns for a full binary tree, "
            f"listed depth-first, and {width} columns make none. "
            "With k2-depth-first it follows the columns' own order."
        )
    return depths
