"""The problems that GP can be run on here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from deap import gp

from gpgm_core.evolution.evaluation import FUNCTIONS, squared_errors
from gpgm_core.trees.population import Population, Symbol


@dataclass(frozen=True, eq=False)
class Regression:
    """Symbolic regression by mean squared error. ``terminals`` holds each one's value in every case."""

    functions: tuple[str, ...]
    terminals: dict[str, np.ndarray]
    target: np.ndarray

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        functions = [Symbol(name, FUNCTIONS[name].arity) for name in self.functions]
        return (*functions, *(Symbol(name, 0) for name in self.terminals))

    def primitive_set(self) -> gp.PrimitiveSet:
        """Return the symbols as DEAP's primitives, with the same meaning that the compiled kernel gives them."""
        primitives = gp.PrimitiveSet("regression", 0)
        for name in self.functions:
            primitives.addPrimitive(FUNCTIONS[name].apply, FUNCTIONS[name].arity, name=name)
        for name, values in self.terminals.items():
            primitives.addTerminal(values, name=name)
        return primitives

    def evaluate(self, population: Population) -> np.ndarray:
        """Return every individual's error, infinite where it overflows. Each distinct program runs once."""
        terminals = list(self.terminals)
        opcodes = [FUNCTIONS[name].opcode if arity else ~terminals.index(name) for name, arity in population.symbols]
        code = np.array(opcodes, np.int32)[population.nodes]
        errors = squared_errors(code, population.starts, np.array(list(self.terminals.values())), self.target)
        return errors[population.members]


def pagie_2d() -> Regression:
    """1/(1 + x^-4) + 1/(1 + y^-4) on the 26 by 26 grid over [-5, 5]^2."""
    axis = -5.0 + 0.4 * np.arange(26)
    x, y = (grid.ravel() for grid in np.meshgrid(axis, axis, indexing="ij"))
    terminals = {"x": x, "y": y, "0.1": np.full_like(x, 0.1), "1.0": np.ones_like(x)}
    return Regression(("+", "-", "*", "%"), terminals, 1 / (1 + x**-4) + 1 / (1 + y**-4))
