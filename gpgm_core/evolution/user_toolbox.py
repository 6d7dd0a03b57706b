"""The generational loop on a user's own DEAP primitives and toolbox."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from deap import base, gp

from gpgm_core.errors import GpgmError
from gpgm_core.evolution.drift import Select, errors_for_selection, with_drift
from gpgm_core.evolution.loop import breed, ecj_toolbox
from gpgm_core.settings import Evolution

_SEED_BITS = 64
_LOOP_SETTINGS = ("population", "generations", "crossover", "mutation", "elites")
_ECJ_OPERATOR_SETTINGS = {
    "population": (
        "max_depth",
        "init_min_depth",
        "init_max_depth",
        "grow_chance",
        "duplicate_retries",
    ),
    "select": ("tournament",),
    "mate": ("max_depth", "function_chance"),
    "mutate": ("max_depth", "function_chance", "mutation_depth"),
}


class _LowerIsBetter(base.Fitness):
    weights = (-1.0,)


class _HigherIsBetter(base.Fitness):
    weights = (1.0,)


def settings_in_force(user_toolbox: base.Toolbox, settings: Evolution) -> dict[str, Any]:
    """Return the settings of the loop, and of ECJ's operators where the toolbox has none."""
    names = set(_LOOP_SETTINGS)
    if settings.drift:
        names.add("drift")
    for operator, operator_settings in _ECJ_OPERATOR_SETTINGS.items():
        if not hasattr(user_toolbox, operator):
            names.update(operator_settings)
    return settings.model_dump(include=names)


def evolve_own(
    primitives: gp.PrimitiveSetTyped,
    user_toolbox: base.Toolbox,
    settings: Evolution,
    higher_is_better: bool,
) -> Iterator[list[Any]]:
    """Yield each generation's evaluated individuals.

    ECJ's rules stand in for any operator that the user's toolbox lacks. DEAP draws from Python's
    global generator, so that is seeded.
    """
    if settings.sampling:
        raise GpgmError("Sampling from a network works only on gpgm's own problems.")
    _check_toolbox(primitives, user_toolbox, settings)
    random.seed(settings.seed)
    rng = random.Random(random.getrandbits(_SEED_BITS))
    toolbox = ecj_toolbox(primitives, rng, settings)
    if hasattr(user_toolbox, "population"):
        trees = user_toolbox.population(n=settings.population)
    else:
        trees = toolbox.population()

    fitness_class = _fitness_class(trees[0], higher_is_better)
    for name in ("mate", "mutate"):
        if hasattr(user_toolbox, name):
            operator = getattr(user_toolbox, name)
            toolbox.register(name, _vary_copies, operator, user_toolbox, fitness_class)

    for generation in range(settings.generations + 1):
        if generation > 0:
            if hasattr(user_toolbox, "select"):
                select = with_drift(user_toolbox.select) if settings.drift else user_toolbox.select
                toolbox.register("select", _select_indices, select, trees)
            errors = errors_for_selection(_errors(trees), settings.drift, rng)
            trees = breed(trees, errors, toolbox, rng, settings)
        _evaluate_new_trees(trees, user_toolbox, fitness_class)
        yield trees


def _check_toolbox(
    primitives: gp.PrimitiveSetTyped,
    user_toolbox: base.Toolbox,
    settings: Evolution,
) -> None:
    """Refuse a toolbox that lacks something for which ECJ's untyped rules cannot stand in."""
    needed = ["evaluate"]
    is_typed = primitives.ret is not object or len(primitives.terminals) > 1
    if is_typed:
        needed.append("population")
        if settings.crossover:
            needed.append("mate")
        if settings.mutation:
            needed.append("mutate")
    lacking = [name for name in needed if not hasattr(user_toolbox, name)]
    if lacking == ["evaluate"]:
        raise GpgmError("The toolbox needs evaluate.")
    if lacking:
        names = " and ".join(lacking)
        raise GpgmError(f"The toolbox needs {names}, as the primitives are typed.")


def _fitness_class(tree: Any, higher_is_better: bool) -> type[base.Fitness]:
    """Return the class of a tree's own fitness, or one of ours if it has none."""
    if hasattr(tree, "fitness"):
        return type(tree.fitness)
    return _HigherIsBetter if higher_is_better else _LowerIsBetter


def _vary_copies(
    operator: Callable[..., Any],
    user_toolbox: base.Toolbox,
    fitness_class: type[base.Fitness],
    *parents: Any,
) -> list[Any]:
    """Apply a user's operator to copies, which it may change, and clear their fitness."""
    copies = [user_toolbox.clone(parent) for parent in parents]
    children = list(operator(*copies))
    for child in children:
        child.fitness = fitness_class()
    return children


def _select_indices(
    select: Select,
    trees: list[Any],
    _unused_errors: np.ndarray,
    count: int,
) -> list[int]:
    """Select with a user's operator, and return the indices of the winners.

    ``breed`` asks for one winner more than there are trees, which some of DEAP's operators cannot
    give. It gets one fewer, and starts again with the first if it runs out.
    """
    index_of = {id(tree): index for index, tree in enumerate(trees)}
    winners = select(trees, count - 1)
    return [index_of[id(winner)] for winner in winners]


def _errors(trees: list[Any]) -> np.ndarray:
    """Return each tree's first objective, signed so that lower is better. NaN counts as worst."""
    errors = np.array([-tree.fitness.wvalues[0] for tree in trees], float)
    return np.where(np.isnan(errors), np.inf, errors)


def _evaluate_new_trees(
    trees: list[Any],
    user_toolbox: base.Toolbox,
    fitness_class: type[base.Fitness],
) -> None:
    """Give a fitness to every tree that has no valid one."""
    new_trees = [tree for tree in trees if not _is_evaluated(tree)]
    results = user_toolbox.map(user_toolbox.evaluate, new_trees)
    for tree, result in zip(new_trees, results, strict=True):
        values = tuple(np.ravel(result).tolist())
        objective_count = len(fitness_class.weights)
        tree.fitness = fitness_class(values[:objective_count])


def _is_evaluated(tree: Any) -> bool:
    return hasattr(tree, "fitness") and tree.fitness.valid
