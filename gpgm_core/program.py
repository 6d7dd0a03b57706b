"""One program of a stored run, for scripts and notebooks."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from gpgm_core.cards import card
from gpgm_core.errors import shortened
from gpgm_core.trees.notations import written
from gpgm_core.trees.population import Symbol

_LONGEST_REPR = 200  # letters of the formula
_LONGEST_IN_A_CARD = 1000
_MOST_TYPESET_NODES = 500


class Program:
    """A program in four notations. Get one from a ``StoredRun``.

    Attributes:
        generation: The generation that it was taken from.
        number: Its number among that generation's distinct programs, from 1.
        fitness: The best among its copies in that generation, or NaN if that is not known.
        size: Its number of nodes.
    """

    def __init__(
        self, generation: int, number: int, fitness: float, symbols: Sequence[Symbol]
    ) -> None:
        self.generation = generation
        self.number = number
        self.fitness = fitness
        self.size = len(symbols)
        self._symbols = symbols

    @property
    def infix(self) -> str:
        return written(self._symbols, "infix")

    @property
    def call(self) -> str:
        return written(self._symbols, "call")

    @property
    def lisp(self) -> str:
        return written(self._symbols, "lisp")

    @property
    def latex(self) -> str:
        return written(self._symbols, "latex")

    def sympy(self, names: Mapping[str, Any] | None = None) -> Any:
        """Return a SymPy expression, in which protected operations are the plain ones.

        Args:
            names: What to use for some of the run's names. A function needs something that can be
                called with SymPy expressions, and a terminal an expression, a number or a new name.
        """
        from gpgm_core.trees.symbolic import to_sympy  # SymPy is slow to load

        return to_sympy(self._symbols, names or {})

    def __str__(self) -> str:
        return self.infix

    def __repr__(self) -> str:
        place = f"Program {self.number} of generation {self.generation}"
        formula = shortened(self.infix, _LONGEST_REPR)
        return f"<{place}, fitness {self.fitness:.5g}, size {self.size}: {formula}>"

    def _repr_html_(self) -> str:
        """A notebook prefers this to the LaTeX, so it holds the LaTeX too."""
        facts = {
            "Fitness": "unknown" if math.isnan(self.fitness) else f"{self.fitness:.5g}",
            "Nodes": f"{self.size:,}",
            "Formula": shortened(self.infix, _LONGEST_IN_A_CARD),
        }
        table = card(f"Program {self.number} of generation {self.generation}", facts)
        typeset = self._repr_latex_()
        return f"{table}<p>{escape(typeset)}</p>" if typeset else table

    def _repr_latex_(self) -> str | None:
        """Have a notebook typeset the formula, unless it is too large for that."""
        if self.size > _MOST_TYPESET_NODES:
            return None
        return f"$\\displaystyle {self.latex}$"
