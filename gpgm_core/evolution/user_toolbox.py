"""The generational loop on a user's own DEAP primitives and toolbox."""

import copy
import logging
import random
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from deap import base, gp, tools

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.drift import Select, errors_for_selection, with_drift
from gpgm_core.evolution.loop import breed, ecj_toolbox
from gpgm_core.evolution.variation import Child, varied_copies
from gpgm_core.settings import Evolution
from gpgm_core.trees.births import ELITE, NO_PARENT, SURVIVAL, UNKNOWN, Births

_LOG = logging.getLogger("gpgm")
_USE_RECORD_DEAP = "Run your own loop, and record it with record_deap."
# These pick parents, even if they happen to pick everyone once.
_PARENT_SELECTIONS = (
    tools.selRandom,
    tools.selTournament,
    tools.selDoubleTournament,
    tools.selRoulette,
    tools.selStochasticUniversalSampling,
    tools.selLexicase,
    tools.selEpsilonLexicase,
    tools.selAutomaticEpsilonLexicase,
)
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
OPERATOR_SETTINGS = sorted({key for keys in _ECJ_OPERATOR_SETTINGS.values() for key in keys})


class _Fitness(base.Fitness):
    """The fitness of a tree that has none of its own.

    Each instance holds its weights, as a class made for them could not be pickled for a pool.
    """

    def __init__(self, weights: tuple[float, ...]) -> None:
        self.weights = weights

    def __deepcopy__(self, _memo: object) -> Self:
        return copy.copy(self)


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
) -> Iterator[tuple[list[Any], Births]]:
    """Yield each generation's evaluated individuals, and their births.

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

    _check_individual(trees[0], user_toolbox, settings)
    evaluator = _Evaluator(user_toolbox, trees[0], higher_is_better)
    for name, stands_for in (("mate", "crossed"), ("mutate", "mutated")):
        if hasattr(user_toolbox, name):
            operator = getattr(user_toolbox, name)
            toolbox.register(stands_for, varied_copies, operator, user_toolbox.clone)
    evaluator.evaluate(trees)
    yield trees, Births.of_founders(len(trees))

    select = getattr(user_toolbox, "select", None)
    if select is not None and settings.drift:
        select = with_drift(select)
    picks_survivors = False
    for generation in range(1, settings.generations + 1):
        errors = errors_for_selection(_errors(trees), settings.drift, rng)
        if select is not None and not picks_survivors:
            winners = _indices_of(select(trees, len(trees)), trees)
            toolbox.register("select", _already_selected, winners)
            if generation == 1:
                picks_survivors = _picks_survivors(user_toolbox.select, winners, len(trees))

        if select is not None and picks_survivors:
            offspring = _offspring_of_random_parents(trees, toolbox, rng, settings)
            evaluator.evaluate([tree for tree, _ in offspring])
            children = _survivors(select, trees, offspring, errors, settings.elites)
        else:
            children = breed(trees, errors, toolbox, rng, settings)
            evaluator.evaluate([tree for tree, _ in children])
        trees = [tree for tree, _ in children]
        yield trees, Births.of([birth for _, birth in children], generation - 1)


def _check_toolbox(
    primitives: gp.PrimitiveSetTyped,
    user_toolbox: base.Toolbox,
    settings: Evolution,
) -> None:
    """Refuse a toolbox that lacks something for which ECJ's untyped rules cannot stand in."""
    if not isinstance(primitives, gp.PrimitiveSetTyped):
        raise GpgmError(
            f"run_deap takes one primitive set, not a {type(primitives).__name__}, so it cannot "
            f"breed ADFs. {_USE_RECORD_DEAP}"
        )
    if _function_of(getattr(user_toolbox, "select", None)) is tools.selTournamentDCD:
        raise GpgmError(
            "selTournamentDCD needs the crowding distances of a second selection. "
            f"Register selNSGA2 as select, or do without run_deap. {_USE_RECORD_DEAP}"
        )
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


def _check_individual(individual: Any, user_toolbox: base.Toolbox, settings: Evolution) -> None:
    """Refuse an individual of several trees, unless the user's own operators can vary it."""
    if isinstance(individual, gp.PrimitiveTree):
        return
    for name, rate in (("mate", settings.crossover), ("mutate", settings.mutation)):
        operator = _function_of(getattr(user_toolbox, name, None))
        takes_one_tree = operator is None or getattr(operator, "__module__", "") == gp.__name__
        if rate and takes_one_tree:
            raise GpgmError(
                f"An individual is not a single tree, as with ADFs, and the toolbox has no {name} "
                f"for whole individuals. {_USE_RECORD_DEAP}"
            )


def _function_of(operator: Any) -> Any:
    """Return the function that was registered as a toolbox's operator."""
    return getattr(operator, "func", operator)


def _indices_of(winners: Sequence[Any], trees: list[Any]) -> list[int]:
    index_of = {id(tree): index for index, tree in enumerate(trees)}
    return [index_of[id(winner)] for winner in winners]


def _already_selected(winners: list[int], _unused_errors: np.ndarray, _count: int) -> list[int]:
    """Stand in for the selection of ``breed``, which starts again if the winners run out."""
    return winners


def _picks_survivors(select: Select, winners: list[int], size: int) -> bool:
    """Say whether an operator returned everyone, and so selects only from a larger pool."""
    if _function_of(select) in _PARENT_SELECTIONS or len(set(winners)) < size:
        return False
    _LOG.warning(
        "gpgm: the toolbox's select returns the whole population, so it is used to pick survivors "
        "from parents and offspring together, as in DEAP's eaMuPlusLambda."
    )
    return True


def _offspring_of_random_parents(
    trees: list[Any], toolbox: base.Toolbox, rng: random.Random, settings: Evolution
) -> list[Child]:
    """Breed as many offspring as there are trees, with no regard to fitness."""
    size = len(trees)
    parents = rng.choices(range(size), k=size + 1)
    toolbox.register("select", _already_selected, parents)
    without_elites = settings.model_copy(update={"elites": 0})
    return breed(trees, np.zeros(size), toolbox, rng, without_elites)


def _survivors(
    select: Select, parents: list[Any], offspring: list[Child], errors: np.ndarray, elite_count: int
) -> list[Child]:
    """Keep the elites among the parents, and select the rest from all the others."""
    ranking = np.argsort(errors, kind="stable").tolist()
    elites: list[Child] = [
        (parents[index], (ELITE, index, NO_PARENT)) for index in ranking[:elite_count]
    ]
    places = len(parents) - len(elites)
    if places == 0:
        return elites
    others: list[Child] = [
        (parents[index], (SURVIVAL, index, NO_PARENT)) for index in ranking[elite_count:]
    ]
    candidates = [tree for tree, _ in others + offspring]
    # An unchanged child is the same object as its parent, and then counts as that survivor.
    birth_of = {id(tree): birth for tree, birth in offspring + others}
    untraced = (None, UNKNOWN, UNKNOWN)  # The user's selection may return copies.
    chosen = [(tree, birth_of.get(id(tree), untraced)) for tree in select(candidates, places)]
    return elites + chosen


def _errors(trees: list[Any]) -> np.ndarray:
    """Return each tree's first objective, signed so that lower is better. NaN counts as worst."""
    errors = np.array([-tree.fitness.wvalues[0] for tree in trees], float)
    return np.where(np.isnan(errors), np.inf, errors)


class _Evaluator:
    """Gives trees a fitness of the class that the user's individuals have, or else one of ours.

    Ours has as many objectives as the first result has values.
    """

    def __init__(self, user_toolbox: base.Toolbox, example: Any, higher_is_better: bool) -> None:
        self._toolbox = user_toolbox
        self._own_class = type(example.fitness) if hasattr(example, "fitness") else None
        self._weight = 1.0 if higher_is_better else -1.0
        self._weights: tuple[float, ...] = ()
        self._warned_of_unused = False
        if self._own_class is not None:
            self._weights = tuple(self._own_class.weights)
            if higher_is_better and self._weights[0] < 0:
                _LOG.warning(
                    'gpgm: better="higher" is not used, because the weights of your individuals '
                    "say that lower is better. Change the weights to reverse that."
                )

    def evaluate(self, trees: list[Any]) -> None:
        """Give a fitness to every tree that has no valid one."""
        new_trees = [tree for tree in trees if not _is_evaluated(tree)]
        results = self._toolbox.map(self._toolbox.evaluate, new_trees)
        for tree, result in zip(new_trees, results, strict=True):
            tree.fitness = self._fitness(_values_of(result))

    def _fitness(self, values: tuple[float, ...]) -> base.Fitness:
        if not self._weights:
            self._choose_weights(len(values))
        objectives = len(self._weights)
        if len(values) < objectives:
            raise GpgmError(
                f"The fitness has {objectives} objectives, but evaluate gave values for "
                f"{len(values)}. Return one value for each."
            )
        if len(values) > objectives and not self._warned_of_unused:
            self._warned_of_unused = True
            _LOG.warning(
                "gpgm: evaluate returns %d values, but selection sees only the first %d. To use "
                "all, give the toolbox a select, and individuals with a weight for each value.",
                len(values),
                objectives,
            )
        fitness = _Fitness(self._weights) if self._own_class is None else self._own_class()
        fitness.values = values[:objectives]
        return fitness

    def _choose_weights(self, value_count: int) -> None:
        """ECJ's tournaments see one value, and the user's own selection sees them all."""
        if value_count <= 1 or not hasattr(self._toolbox, "select"):
            self._weights = (self._weight,)
            return
        self._weights = (self._weight,) * value_count
        _LOG.warning(
            "gpgm: %s counts as better for all %d values of evaluate, and the first is recorded. "
            "For other weights, give the toolbox a population whose individuals have them.",
            "higher" if self._weight > 0 else "lower",
            value_count,
        )


def _values_of(result: Any) -> tuple[float, ...]:
    """Return what ``evaluate`` gave, be it a number, an array or a tuple of either, as floats."""
    parts = result if isinstance(result, tuple | list) else [result]
    try:
        return tuple(float(value) for part in parts for value in np.ravel(part).tolist())
    except (TypeError, ValueError):
        raise GpgmError(
            f"The toolbox's evaluate should return real numbers (got {excerpt(result)})."
        ) from None


def _is_evaluated(tree: Any) -> bool:
    return hasattr(tree, "fitness") and tree.fitness.valid
