"""How each operator's offspring compare in fitness with their first parents."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.trees.births import FIRST, NO_PARENT, UNKNOWN
from gpgm_core.trees.population import as_errors
from gpgm_core.twins.fitness import differ
from gpgm_core.viewing import genealogy
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sweeps import sweep_cache

COMPARED = ("better", "equal", "worse")
OUTCOMES = (*COMPARED, "unknown_fitness", "unknown_parent")

# These stand in for an operator that was not recorded.
CHANGED = "changed program"
UNCHANGED = "unchanged program"
NOT_RECORDED = "not recorded"


class Brood(NamedTuple):
    """A generation's offspring.

    Attributes:
        outcomes: For each operator, the number of its offspring with each outcome.
        copies: How many have their first parent's program, where both have a fitness.
        unsteady: How many of those differ from that parent in fitness.
    """

    outcomes: dict[str, Counter[str]]
    copies: int
    unsteady: int


class _Traits(NamedTuple):
    """Each individual's fitness, with lower better, and a hash of its program."""

    errors: np.ndarray
    hashes: np.ndarray


@lru_cache(maxsize=256)
def _traits(run: Run, generation: int) -> _Traits:
    """The hashes go by the symbols themselves, as each generation may number them differently."""
    population = genealogy.generation_of(run, generation).population
    symbol_hashes = np.array([hash(symbol) for symbol in population.symbols], np.int64)
    nodes = symbol_hashes[population.nodes].tobytes()
    starts = (population.starts * symbol_hashes.itemsize).tolist()
    hashes = np.array([hash(nodes[start:end]) for start, end in pairwise(starts)], np.int64)
    errors = as_errors(population.fitness, run.outline.higher_is_better)
    return _Traits(errors, hashes[population.members])


@sweep_cache(entries=32768)
def _brood(run: Run, generation: int) -> Brood:
    births = genealogy.generation_of(run, generation).births
    errors, hashes = _traits(run, generation)
    parent_errors = np.full(len(errors), np.nan)
    is_copy = np.zeros(len(errors), bool)
    for earlier, children in genealogy.by_parent_generation(births).items():
        parents = births.parents[children, FIRST]
        traits = _traits(run, earlier)
        parent_errors[children] = traits.errors[parents]
        is_copy[children] = traits.hashes[parents] == hashes[children]

    lacks_parent = births.parents[:, FIRST] == UNKNOWN
    is_compared = ~np.isnan(errors) & ~np.isnan(parent_errors)
    is_different = is_compared & differ(errors, parent_errors)
    has_outcome = {
        "better": is_different & (errors < parent_errors),
        "equal": is_compared & ~is_different,
        "worse": is_different & (errors > parent_errors),
        "unknown_fitness": ~is_compared & ~lacks_parent,
        "unknown_parent": lacks_parent,
    }

    lacks_operator = births.operators == UNKNOWN
    groups = [(name, births.operators == code) for code, name in enumerate(births.operator_names)]
    groups.append((CHANGED, lacks_operator & ~lacks_parent & ~is_copy))
    groups.append((UNCHANGED, lacks_operator & is_copy))
    groups.append((NOT_RECORDED, lacks_operator & lacks_parent))

    is_offspring = births.parents[:, FIRST] != NO_PARENT
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for operator, is_member in groups:
        members = np.flatnonzero(is_member & is_offspring)
        if len(members):
            counts = {name: int(has_outcome[name][members].sum()) for name in OUTCOMES}
            outcomes[operator].update(counts)
    copies = int((is_copy & is_compared).sum())
    unsteady = int((is_copy & is_different).sum())
    return Brood(dict(outcomes), copies, unsteady)


def broods_of(run: Run) -> dict[int, Brood]:
    genealogy.require_genealogy(run)
    return {number: _brood(run, number) for number in genealogy.generations_so_far(run)}


def totals(broods: dict[int, Brood]) -> dict[str, Counter[str]]:
    """Return each operator's outcomes over all generations, the most used operator first."""
    summed: dict[str, Counter[str]] = defaultdict(Counter)
    for brood in broods.values():
        for operator, counts in brood.outcomes.items():
            summed[operator].update(counts)
    return dict(sorted(summed.items(), key=lambda entry: -entry[1].total()))


def share_of(outcome: str, counts: Counter[str]) -> float | None:
    """Return an outcome's share of the offspring that could be compared, if any could."""
    compared = sum(counts[name] for name in COMPARED)
    return counts[outcome] / compared if compared else None


def operators_table(run: Run, _view: View) -> Columns:
    rows = []
    for generation, brood in broods_of(run).items():
        for operator, counts in brood.outcomes.items():
            numbers = [counts[outcome] for outcome in OUTCOMES]
            shares = [share_of(outcome, counts) for outcome in COMPARED]
            rows.append((generation, operator, counts.total(), *numbers, *shares))
    share_names = [f"{outcome}_share" for outcome in COMPARED]
    return columns_of(("generation", "operator", "offspring", *OUTCOMES, *share_names), rows)


def cautions(broods: dict[int, Brood]) -> list[str]:
    """Return a sentence for each thing that limits what the comparison shows."""
    summed = totals(broods)
    copies = sum(brood.copies for brood in broods.values())
    unsteady = sum(brood.unsteady for brood in broods.values())
    overall: Counter[str] = sum(summed.values(), Counter())
    sentences = []
    if unsteady:
        sentences.append(
            f"Fitness is noisy, or its cases change: {unsteady:,} of {copies:,} unchanged programs "
            "differ from their parent in fitness. Better and worse are then partly chance."
        )
    elif not copies and share_of("equal", overall) is not None:
        sentences.append("If fitness is noisy or its cases change, these shares are partly chance.")
    if CHANGED in summed or UNCHANGED in summed:
        sentences.append("Offspring with no recorded operator are split by whether they changed.")
    for outcome, lacking in (("unknown_fitness", "fitness"), ("unknown_parent", "parent")):
        if overall[outcome]:
            sentences.append(f"Left out for an unknown {lacking}: {overall[outcome]:,} offspring.")
    return sentences
