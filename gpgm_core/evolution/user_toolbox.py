"""The same loop on a user's own DEAP primitives and toolbox."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from deap import base, gp

from gpgm_core.errors import GpgmError
from gpgm_core.evolution.loop import breed, ecj_toolbox
from gpgm_core.settings import Evolution


class _Lower(base.Fitness):
    weights = (-1.0,)


class _Higher(base.Fitness):
    weights = (1.0,)


def settings_in_force(own: base.Toolbox, settings: Evolution) -> dict[str, Any]:
    """Return the settings that the toolbox's own operators leave in force."""
    rules = {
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
    ours = [key for name, keys in rules.items() if not hasattr(own, name) for key in keys]
    return settings.model_dump(
        include={"population", "generations", "crossover", "mutation", "elites", *ours}
    )


def evolve_own(
    primitives: gp.PrimitiveSetTyped, own: base.Toolbox, settings: Evolution, higher: bool
) -> Iterator[list[Any]]:
    """Yield each generation's evaluated individuals. ECJ's rules stand in for any operator that ``own`` lacks.

    DEAP draws from Python's global generator, so that is seeded.
    """
    if settings.sampling:
        raise GpgmError("Sampling from a network works only on gpgm's own problems.")
    typed = primitives.ret is not object or len(primitives.terminals) > 1
    rates = {
        "evaluate": True,
        "population": typed,
        "mate": typed and settings.crossover,
        "mutate": typed and settings.mutation,
    }
    if lacking := [name for name, needed in rates.items() if needed and not hasattr(own, name)]:
        raise GpgmError(
            f"The toolbox needs {' and '.join(lacking)}"
            + ", as the primitives are typed" * (lacking != ["evaluate"])
            + "."
        )
    random.seed(settings.seed)
    rng = random.Random(random.getrandbits(64))
    toolbox = ecj_toolbox(primitives, rng, settings)
    trees = (
        own.population(n=settings.population)
        if hasattr(own, "population")
        else toolbox.population()
    )
    kind: Any = type(getattr(trees[0], "fitness", _Higher() if higher else _Lower()))

    def on_copies(operator: Callable[..., Any]) -> Callable[..., list[Any]]:
        def vary(*parents: Any) -> list[Any]:
            children = list(operator(*map(own.clone, parents)))
            for child in children:
                child.fitness = kind()
            return children

        return vary

    def select(_errors: np.ndarray, count: int) -> list[int]:
        index = {id(tree): at for at, tree in enumerate(trees)}
        return [index[id(winner)] for winner in own.select(trees, count - 1)]

    for name in ("mate", "mutate"):
        if hasattr(own, name):
            toolbox.register(name, on_copies(getattr(own, name)))
    if hasattr(own, "select"):
        toolbox.register("select", select)
    for generation in range(settings.generations + 1):
        if generation:
            errors = np.array([-tree.fitness.wvalues[0] for tree in trees], float)
            trees = breed(trees, np.where(np.isnan(errors), np.inf, errors), toolbox, rng, settings)
        fresh = [tree for tree in trees if not (hasattr(tree, "fitness") and tree.fitness.valid)]
        for tree, values in zip(fresh, own.map(own.evaluate, fresh), strict=True):
            tree.fitness = kind(tuple(np.ravel(values).tolist())[: len(kind.weights)])
        yield trees
