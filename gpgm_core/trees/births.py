"""How the individuals of a generation came about, as far as that was recorded."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

NO_PARENT = -1
"""An individual was made from nothing, or had no second parent."""

UNKNOWN = -2
"""An individual may have had this parent, but it was not recorded."""

FIRST = 0
SECOND = 1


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
