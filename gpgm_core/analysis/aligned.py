"""Questions about one generation's programs, at the level of positions."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.networks.model import MAX_CELLS
from gpgm_core.trees.population import Population, as_errors, to_lisp
from gpgm_core.trees.prototype import Prototype

_LEAST_INFORMATION = 1e-9  # Anything smaller is rounding error.


class AlignedPopulation:
    """A population laid on the prototype tree: ``rows[program, position]`` is a state."""

    def __init__(
        self,
        population: Population,
        prototype: Prototype,
        higher_is_better: bool = False,
    ) -> None:
        self.population = population
        self.prototype = prototype
        self.rows = prototype.align(population)
        self._higher_is_better = higher_is_better

    @cached_property
    def fitness(self) -> np.ndarray:
        """Each distinct program's best fitness among its copies, or NaN."""
        return self.population.best_fitness(self._higher_is_better)

    @property
    def _errors(self) -> np.ndarray:
        return as_errors(self.fitness, self._higher_is_better)

    def ranked(self, by: str, reverse: bool = False) -> list[int]:
        """Order the distinct programs by "fitness", "size" or "copies".

        The best, the smallest or the commonest comes first, unless the order is reversed. Unknown
        fitness always comes last.
        """
        sort_keys = {
            "fitness": self._errors,
            "size": self.population.sizes,
            "copies": -self.population.copies,
        }
        keys = -sort_keys[by] if reverse else sort_keys[by]
        return np.argsort(keys, kind="stable").tolist()

    def text(self, program: int) -> str:
        """Return a distinct program in Lisp notation."""
        return to_lisp(self.population.program(program))

    def counts(self, positions: Sequence[int]) -> np.ndarray:
        """Count individuals by their states at these positions, with an axis for each."""
        shape = [len(self.prototype.states[position]) for position in positions]
        cell_count = math.prod(shape)
        if cell_count > MAX_CELLS:
            raise GpgmError(
                f"The table of position {positions[-1] + 1} would have {cell_count:,} cells, "
                f"and the limit is {MAX_CELLS:,}. Learn with fewer parents or symbols."
            )
        cells = np.ravel_multi_index(self._states_at(positions), shape)
        counts = np.bincount(cells, weights=self.population.copies, minlength=cell_count)
        return counts.astype(np.int64).reshape(shape)

    def witnesses(self, first: int, second: int, given: Sequence[int], most: int) -> list[int]:
        """Return up to ``most`` programs that show how two positions depend, given others.

        Each has a different pair of states, taken from those that add most to the mutual
        information. It is the fittest program in the context where its pair adds most.
        """
        positions = [*given, first, second]
        cell_information = _information_by_cell(self.counts(positions))
        information = cell_information[self._states_at(positions)]
        ranked = np.lexsort((self._errors, -information))
        ranked = ranked[information[ranked] > _LEAST_INFORMATION]
        state_pairs = self.rows[np.ix_(ranked, [first, second])]
        _, first_ranks = np.unique(state_pairs, axis=0, return_index=True)
        witnesses = ranked[np.sort(first_ranks)]
        return witnesses[:most].tolist()

    def _states_at(self, positions: Sequence[int]) -> tuple[np.ndarray, ...]:
        """Return an array for each position, with every distinct program's state there."""
        return tuple(self.rows[:, position] for position in positions)


def _information_by_cell(counts: np.ndarray) -> np.ndarray:
    """Return the bits that each cell adds to the mutual information of the last two axes.

    The information is conditional on the other axes, and summed over individuals. An empty cell
    gives NaN.
    """
    observed = counts.astype(float)
    first_totals = observed.sum(axis=-1, keepdims=True)
    second_totals = observed.sum(axis=-2, keepdims=True)
    context_totals = observed.sum(axis=(-1, -2), keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = first_totals * second_totals / context_totals
        return observed * np.log2(observed / expected)
