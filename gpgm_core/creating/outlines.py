"""Deciding a run's prototype tree, and refusing one that is too much to learn."""

from collections.abc import Sequence

import numpy as np

from gpgm_core.evolution.problems import RANDOM, problem_of
from gpgm_core.networks.limits import plan, require_memory
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.positions import fitted_prototype, full_prototype
from gpgm_core.trees.prototype import Prototype
from gpgm_core.trees.signatures import with_signatures
from gpgm_core.workspace.manifest import Evolved, Outline, Recipe
from gpgm_core.workspace.run import Run

_BYTES_PER_NODE = 40


def planned_outline(recipe: Recipe, columns: dict[str, np.ndarray] | None) -> tuple[Outline, bool]:
    """Check a GP run's settings. Return its outline, and whether that is final or must wait for the programs."""
    assert isinstance(recipe.source, Evolved)
    settings, alignment = recipe.source.settings, recipe.alignment
    problem = problem_of(settings, columns)
    alphabet = Alphabet(tuple(sorted(problem.symbols)[: alignment.max_symbols]))
    prototype = full_prototype(alphabet, settings.max_depth, alignment.positions)
    require_room(prototype, settings.population, recipe)
    widest = max(2, *(symbol.arity for symbol in problem.symbols))
    initial = widest ** min(
        settings.init_max_depth, settings.max_depth
    )  # about the mean size, or above it
    require_memory(
        _BYTES_PER_NODE * settings.population * initial, "the population or the initial depth"
    )
    whole = len(full_prototype(alphabet, settings.max_depth, alignment.positions + 1)) == len(
        prototype
    )
    pooled = RANDOM in problem.constants or len(problem.constants) > alignment.max_constants * (
        alignment.bins == 1
    )
    final = whole and not pooled and len(problem.symbols) <= alignment.max_symbols
    prototype = prototype.with_fitness(alignment.fitness_classes, False)
    return Outline(generations=tuple(range(settings.generations + 1)), prototype=prototype), final


def fitted_outline(
    run: Run, generations: Sequence[int], recipe: Recipe, higher_is_better: bool
) -> Outline:
    """Fit a prototype tree to a run's stored populations."""
    prototype = fitted_prototype(lambda: map(run.population, generations), recipe.alignment)
    if recipe.source.fitness_problem is None:  # gpgm's own problems have no types
        prototype = with_signatures(prototype, map(run.population, generations))
    prototype = prototype.with_fitness(recipe.alignment.fitness_classes, higher_is_better)
    some = map(run.population, generations[:: max(1, len(generations) // 5)])
    require_room(prototype, max(len(population.sizes) for population in some), recipe)
    return Outline(
        generations=tuple(generations), prototype=prototype, higher_is_better=higher_is_better
    )


def require_room(prototype: Prototype, rows: int, recipe: Recipe) -> None:
    plan(len(prototype), rows, sum(map(len, prototype.states)), recipe.learning)
