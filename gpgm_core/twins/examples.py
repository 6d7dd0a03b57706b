"""Real twins that illustrate an edge's verdict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpgm_core.trees.population import lisp_around
from gpgm_core.twins.contrasts import Contrasts
from gpgm_core.twins.favoured import Verdict
from gpgm_core.twins.pool import Pool
from gpgm_core.twins.preferences import Preferences


class Twin(NamedTuple):
    """A program in Lisp, in three parts, of which only ``subtree`` differs from its twin's."""

    before: str
    subtree: str
    after: str
    fitness: float


class Example(NamedTuple):
    position: int  # where the two differ
    with_pairing: Twin
    without: Twin
    contradicts: bool  # the edge is favoured, and yet the twin with the pairing is not the fitter


class _Candidate(NamedTuple):
    """Two nodes of a twin set. Candidates sort by how well they illustrate the verdict."""

    contradicts: bool
    differences: int
    size: int
    position: int
    with_pairing: int
    without: int


def examples_of(pool: Pool, verdict: Verdict, most: int) -> list[Example]:
    """Return pairs of twins from different sets, of which only one has the verdict's pairing.

    Those that differ at the fewest positions come first. For a favoured edge, so do those in which
    the pairing wins. Any other edge's are chosen without a look at their fitness.
    """
    candidates: list[_Candidate] = []
    for position in Preferences(pool, verdict.pair).ends_with_twins(pool.prototype):
        candidates += _best_of_each_set(pool, verdict, Contrasts(pool, position))
    return [
        Example(
            each.position,
            _twin(pool, each.with_pairing),
            _twin(pool, each.without),
            each.contradicts,
        )
        for each in sorted(candidates)[:most]
    ]


def _best_of_each_set(pool: Pool, verdict: Verdict, twins: Contrasts) -> Iterator[_Candidate]:
    labels = pool.prototype.labels
    states = [
        labels[position].index(label)
        for position, label in zip(verdict.pair, verdict.pairing, strict=True)
    ]
    has_pairing = (twins.rows[:, verdict.pair] == states).all(axis=1)
    merits = pool.merits[twins.programs]
    sizes = pool.population.sizes[twins.programs]
    rows = twins.rows[:, : pool.prototype.tree_size]

    for number in np.unique(twins.sets[has_pairing]):
        in_set = twins.sets == number
        others = np.flatnonzero(in_set & ~has_pairing)
        if not len(others):
            continue
        with_pairing = np.flatnonzero(in_set & has_pairing)
        holders = np.repeat(with_pairing, len(others))
        rivals = np.tile(others, len(with_pairing))
        contradicts = (merits[holders] <= merits[rivals]) & bool(verdict.favoured)
        differences = (rows[holders] != rows[rivals]).sum(axis=1)
        total_sizes = sizes[holders] + sizes[rivals]
        best = np.lexsort((total_sizes, differences, contradicts))[0]
        yield _Candidate(
            contradicts=contradicts[best],
            differences=differences[best],
            size=total_sizes[best],
            position=twins.position,
            with_pairing=twins.nodes[holders[best]],
            without=twins.nodes[rivals[best]],
        )


def _twin(pool: Pool, node: int) -> Twin:
    program = pool.programs[node]
    place_in_program = node - pool.population.starts[program]
    parts = lisp_around(pool.population.program(program), place_in_program)
    return Twin(*parts, fitness=float(pool.fitness[program]))
