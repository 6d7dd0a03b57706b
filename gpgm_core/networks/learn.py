"""Learning a network's structure from a table."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.networks import equivalence, paper_searches
from gpgm_core.networks.candidates import Mapper, Scorer
from gpgm_core.networks.limits import plan
from gpgm_core.networks.network import Network
from gpgm_core.networks.scores import network_score
from gpgm_core.networks.search import EFFORTS, memetic_search
from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning, worker_count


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
        **settings: ``score`` ("bdeu", "bic" or "qnml"), ``sample_size`` (1.0), ``max_parents`` (3),
            ``effort`` ("default" or "thorough") and ``search`` ("memetic", "ga", "k2-depth-first" or
            "k2-breadth-first").

    Raises:
        GpgmError: If the table or a setting cannot be used.

    >>> rain = ["yes", "no", "no"] * 20
    >>> network = learn_network({"rain": rain, "wet": rain, "coin": ["heads", "tails"] * 30})
    >>> network.edges, network.compelled
    ([('rain', 'wet')], [False])
    """
    learning, workers = Learning.of(**settings), worker_count(threads)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise GpgmError(f"The seed should be a whole number, 0 or more (got {seed!r}).")
    if certify is not None and not 0 < certify < math.inf:
        raise GpgmError(
            f"The time to certify should be a positive number of seconds (got {certify!r})."
        )
    encoded = Table.from_labels(table, states)
    with ThreadPoolExecutor(workers) as pool:
        network = learn(
            encoded, learning, seed, mapper=pool.map if workers > 1 else map, certify=certify
        )
    names = list(table.keys())
    return replace(
        network, edges=[(names[source], names[target]) for source, target in network.edges]
    )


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
            "A bound comes with the memetic search only. It holds for the other searches' networks too."
        )
    complete = plan(
        table.width, len(table.rows), int(table.declared.sum()), settings, bool(certify)
    )
    scorer, rng, gap = Scorer(table, settings, mapper), np.random.default_rng(seed), None
    scorer.score_all(complete)
    if settings.search == "memetic":
        found = memetic_search(scorer, EFFORTS[settings.effort], rng, mapper)
    elif settings.search == "ga":
        found = paper_searches.genetic_search(scorer, rng)
    elif settings.search == "k2-depth-first":
        found = paper_searches.k2(scorer, range(table.width))
    else:
        found = paper_searches.k2(
            scorer, np.argsort(depths or _binary_depths(table.width), kind="stable").tolist()
        )
    if certify:
        from gpgm_core.networks import bound  # HiGHS loads only when it is needed

        gap, found = bound.certify(scorer.candidates(), found, certify)
    parents = scorer.in_table_order(found)
    greedy = settings.search.startswith("k2")
    if not greedy:  # K2's arrows are there to show its order
        parents = equivalence.canonical(parents)
    edges = sorted((source, target) for target, given in enumerate(parents) for source in given)
    compelled, score = equivalence.compelled_edges(parents), network_score(table, parents, settings)
    return Network(
        score,
        edges,
        [edge in compelled for edge in edges],
        scorer.screened and not greedy,
        None if gap is None else score + gap,
    )


def _binary_depths(width: int) -> list[int]:
    depths = [0]
    while len(depths) < width:
        depths = [0, *(depth + 1 for depth in depths * 2)]
    if len(depths) > width:
        raise GpgmError(
            "K2's breadth-first order takes the columns for a full binary tree, listed depth-first, and "
            f"{width} columns make none. With k2-depth-first it follows the columns' own order."
        )
    return depths
