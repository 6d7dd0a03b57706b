"""How the individuals of a generation came about, as far as that was recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

NO_PARENT = -1
"""An individual was made from nothing, or had no second parent."""

UNKNOWN = -2
"""An individual may have had this parent, but it was not recorded."""

FIRST = 0
SECOND = 1

# The operators that gpgm names itself. A rejected one made a child that was over a limit, so a copy
# of the first parent took its place.
INITIALISATION = "initialisation"
ELITE = "elite"
CROSSOVER = "crossover"
REJECTED_CROSSOVER = "rejected crossover"
MUTATION = "mutation"
REJECTED_MUTATION = "rejected mutation"
SAMPLING = "sampling"
REPRODUCTION = "reproduction"
SURVIVAL = "survival"

Birth = tuple[str | None, int, int]
"""An individual's operator, or None if that is unknown, and its first and second parent."""


@dataclass(frozen=True, eq=False)
class Births:
    """Each array has a row for each individual, in the population's order.

    The first parent is the individual that was copied, and then perhaps changed. The second gave
    it a subtree. One who survives from an earlier generation has its earlier self as first parent.

    Attributes:
        parents: ``[individual, FIRST or SECOND]``, the parent's index among all individuals of
            its own generation, or ``NO_PARENT``, or ``UNKNOWN``.
        generations: The same shape, with the number of each parent's generation. It is always an
            earlier one that the run has, and means nothing where there is no index.
        operators: Each individual's index into ``operator_names``, or ``UNKNOWN``.
        ids: What the user's file called each individual, if it did.
    """

    parents: np.ndarray
    generations: np.ndarray
    operators: np.ndarray
    operator_names: tuple[str, ...] = ()
    ids: tuple[str, ...] | None = None

    @classmethod
    def of(cls, births: Sequence[Birth], generation: int) -> Self:
        """Gather births whose parents are all of one generation."""
        names = [birth[0] for birth in births]
        first_parents = np.array([birth[1] for birth in births], np.int32)
        second_parents = np.array([birth[2] for birth in births], np.int32)
        parents = np.column_stack([first_parents, second_parents])
        operators, operator_names = operator_codes(names)
        return cls(parents, np.full_like(parents, generation), operators, operator_names)

    @classmethod
    def of_founders(cls, individuals: int) -> Self:
        """Return the births of a generation that was made from nothing."""
        return cls.of([(INITIALISATION, NO_PARENT, NO_PARENT)] * individuals, generation=0)

    def take(self, individuals: np.ndarray) -> Self:
        """Return the births of these individuals, in this order."""
        ids = self.ids and tuple(self.ids[individual] for individual in individuals.tolist())
        return replace(
            self,
            parents=self.parents[individuals],
            generations=self.generations[individuals],
            operators=self.operators[individuals],
            ids=ids,
        )


def operator_codes(names: Sequence[str | None]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return ``operators`` and ``operator_names`` for each individual's operator, or None."""
    known = tuple(name for name in dict.fromkeys(names) if name is not None)
    code_of: dict[str | None, int] = {name: code for code, name in enumerate(known)}
    code_of[None] = UNKNOWN
    return np.array([code_of[name] for name in names], np.int32), known
