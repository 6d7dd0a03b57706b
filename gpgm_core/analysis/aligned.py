"""Questions about one generation's programs, at the level of positions."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.networks.model import MAX_CELLS
from gpgm_core.trees.population import Population, to_lisp
from gpgm_core.trees.prototype import Prototype


class AlignedPopulation:
    """A population aligned to the prototype tree: ``rows[program, position]`` is a state."""

    def __init__(
        self, population: Population, prototype: Prototype, higher_is_better: bool = False
    ) -> None:
        self._sign = -1 if higher_is_better else 1
        self.population = population
        self.prototype = prototype
        self.rows = prototype.align(population)

    @cached_property
    def fitness(self) -> np.ndarray:
        """Each distinct program's best fitness among its copies, or NaN."""
        return self.population.best_fitness(self._sign < 0)

    def ranked(self, by: str, reverse: bool = False) -> list[int]:
        """Order the distinct programs by fitness (best first), size or copies. Unknown fitness comes last."""
        values = {
            "fitness": self._sign * self.fitness,
            "size": self.population.sizes,
            "copies": -self.population.copies,
        }[by]
        return np.argsort(-values if reverse else values, kind="stable").tolist()

    def text(self, program: int) -> str:
        return to_lisp(self.population.program(program))

    def counts(self, positions: Sequence[int]) -> np.ndarray:
        """Count individuals by their states at these positions, with an axis for each."""
        shape = [len(self.prototype.states[position]) for position in positions]
        if math.prod(shape) > MAX_CELLS:
            raise GpgmError(
                f"The table of position {positions[-1] + 1} would have {math.prod(shape):,} cells, and the limit is "
                f"{MAX_CELLS:,}. Learn with fewer parents or symbols."
            )
        cells = np.ravel_multi_index(tuple(self.rows[:, positions].T), shape)
        return (
            np.bincount(cells, self.population.copies, math.prod(shape))
            .astype(np.int64)
            .reshape(shape)
        )

    def witnesses(self, first: int, second: int, given: Sequence[int], most: int) -> list[int]:
        """Return programs that show the dependency between two positions, given others.

        Each has a different pair of states, taken from those that add most to the mutual information, and is the
        fittest program in the context where that pair adds most.
        """
        columns = [*given, first, second]
        counts = self.counts(columns).astype(float)
        with np.errstate(divide="ignore", invalid="ignore"):
            expected = (
                counts.sum(-1, keepdims=True)
                * counts.sum(-2, keepdims=True)
                / counts.sum((-1, -2), keepdims=True)
            )
            added = counts * np.log2(counts / expected)
        evidence = added[tuple(self.rows[:, columns].T)]
        ranked = np.lexsort((self._sign * self.fitness, -evidence))
        ranked = ranked[evidence[ranked] > 1e-9]
        firsts = np.unique(self.rows[ranked][:, [first, second]], axis=0, return_index=True)[1]
        return ranked[np.sort(firsts)[:most]].tolist()
