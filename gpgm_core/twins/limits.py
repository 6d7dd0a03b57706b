"""Noticing when fitness does not behave as the comparison of twins assumes."""

from enum import StrEnum

import numpy as np

from gpgm_core.trees.population import Population
from gpgm_core.twins.fitness import varies_within
from gpgm_core.twins.sets import hash_pairs

_MOST_DISAGREEING = 0.05  # the share of cloned programs whose copies may differ in fitness
_LEAST_SHARE_OF_LONE_VALUES = 0.4  # Among real numbers, most values belong to just one program.
_LEAST_TIES = 5
_LEAST_TO_RECUR = 20  # Among fewer individuals, it is no surprise if no fitness comes again.
_MOST_TIES_ACROSS_SIZES = 0.05  # the share of tied values, if fitness includes size


class Limit(StrEnum):
    """A reason why twins can say less than usual about a generation."""

    NO_FITNESS = "no fitness"
    BANDS = "bands"
    NOISE = "noise"
    CHANGING_CASES = "changing cases"
    FEW_VALUES = "few values"
    NO_TIES = "no ties"
    SIZE = "size"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


FAVOURED_LIMITS = {Limit.NO_FITNESS, Limit.BANDS, Limit.CHANGING_CASES}
"""The limits that bear on favoured edges. All of them bear on inert code."""

_EXPLANATIONS = {
    Limit.NO_FITNESS: "There is no fitness, so favoured edges and inert code cannot be found",
    Limit.BANDS: "Bands are cut by fitness, so their twins are not compared",
    Limit.NOISE: (
        "Clones differ in fitness, by noise or by what their symbols omit, "
        "so inert code cannot be found"
    ),
    Limit.CHANGING_CASES: (
        "Fitness seems to change between generations, so only twins of one generation are compared"
    ),
    Limit.FEW_VALUES: (
        "Fitness has few values, so twins tie by chance and inert code cannot be found"
    ),
    Limit.NO_TIES: "No two programs tie, so fitness may be noisy and inert code cannot be found",
    Limit.SIZE: "Fitness seems to include size, so inert code is judged from twins of one size",
}


def limit_from_clones(programs: np.ndarray, ages: np.ndarray, levels: np.ndarray) -> Limit | None:
    """Check that a program has one fitness, within a generation and from one to the next.

    Each array has an item for each individual: its program, how many generations ago it lived, and
    the number of its fitness value.
    """
    generations = ages.max() + 1
    lives = programs.astype(np.int64) * generations + ages  # a program in one generation
    if _copies_disagree(lives, levels):
        return Limit.NOISE
    if generations == 1:
        return None

    level_of_life = np.full(lives.max() + 1, -1)
    level_of_life[lives] = levels
    known_lives = np.flatnonzero(level_of_life >= 0)
    if _copies_disagree(known_lives // generations, level_of_life[known_lives]):
        return Limit.CHANGING_CASES

    if len(programs) < _LEAST_TO_RECUR:
        return None

    # If no program survives a generation, some value should at least come again.
    has_survivors = len(known_lives) > programs.max() + 1
    recurs = varies_within(levels, ages, levels.max() + 1)
    recurs_apart_from_the_worst = recurs[:-1].any()
    return None if has_survivors or recurs_apart_from_the_worst else Limit.CHANGING_CASES


def limit_from_ties(population: Population, levels: np.ndarray) -> Limit | None:
    """Check that equal fitness can mean equal behaviour, and that it does not come by chance.

    ``levels`` has the number of each distinct program's fitness value.
    """
    programs_at_level = np.bincount(levels)
    if len(programs_at_level) == len(population) > 1:
        return Limit.NO_TIES
    lone_values = np.count_nonzero(programs_at_level == 1)
    if lone_values < _LEAST_SHARE_OF_LONE_VALUES * len(programs_at_level):
        return Limit.FEW_VALUES

    # Programs with the same symbols in another order tie whether size counts or not.
    symbol_hashes = hash_pairs(population.nodes, population.arities)
    contents = np.add.reduceat(symbol_hashes, population.starts[:-1])
    sizes = population.sizes
    ties = varies_within(levels, contents, len(programs_at_level)).sum()
    ties_across_sizes = varies_within(levels, sizes, len(programs_at_level)).sum()
    sizes_vary = np.ptp(sizes) > 0
    if sizes_vary and ties >= _LEAST_TIES and ties_across_sizes <= _MOST_TIES_ACROSS_SIZES * ties:
        return Limit.SIZE
    return None


def _copies_disagree(groups: np.ndarray, levels: np.ndarray) -> bool:
    copies = np.bincount(groups)
    disagreeing = varies_within(groups, levels, len(copies)).sum()
    return bool(disagreeing > _MOST_DISAGREEING * np.count_nonzero(copies > 1))
