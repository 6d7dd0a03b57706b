"""Runs from DEAP and gplearn, straight into the workspace.

Every function takes the run's ``name``, a ``workspace``, and the settings of the analysis, such as
``positions=127``. If the name is taken, the run gets a number after it.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Self

from gpgm_core.api import PathLike, StoredRun, seconds_to_wait
from gpgm_core.cards import card
from gpgm_core.creating.kept import guarded_functions
from gpgm_core.creating.unused import warn_of_idle_analysis, warn_of_idle_operators
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.evolution.user_toolbox import OPERATOR_SETTINGS, evolve_own, settings_in_force
from gpgm_core.jobs.recorder import Recorder
from gpgm_core.keywords import Keyword, keywords_of, takes
from gpgm_core.notebooks.options import LEARNING_SEED
from gpgm_core.readers.libraries import ColumnFunctions, FitnessFunction, from_deap, from_gplearn
from gpgm_core.readers.library_births import DeapMarks, gplearn_births
from gpgm_core.settings import (
    TREATMENTS,
    Alignment,
    Evolution,
    Learning,
    ProblemChoice,
    Reading,
    warn_in_python,
    warn_of_unused,
)
from gpgm_core.workspace.store import Workspace

_LOG = logging.getLogger("gpgm")
_MOST_OBJECTIVES = 3  # A fitness with more values probably has one for each case.


class _Default(str):
    """The default of an argument, which can be told from the same text given by the user."""


_LOWER_BY_DEFAULT = _Default("lower")
_ANALYSIS_KEYWORDS = keywords_of(Alignment, Learning)


def _breeding_keywords() -> list[Keyword]:
    """Return the settings of ``gpgm run`` that apply to a user's own primitives."""
    applicable = set(Evolution.model_fields) - {*ProblemChoice.model_fields, "sampling"}
    keywords = []
    for keyword in keywords_of(Evolution, only=applicable):
        if keyword.name in TREATMENTS["crossover"]:
            keyword = keyword._replace(about=f"{keyword.about} A treatment changes the default.")
        keywords.append(keyword)
    return keywords


class Recording:
    """A run that is being recorded.

    The recording ends on ``close``, after a ``with`` block, or when it is no longer in use.
    """

    def __init__(
        self,
        recorder: Recorder,
        stats: Any = None,
        tree: int = 0,
        columns: ColumnFunctions | None = None,
        fitness: FitnessFunction | None = None,
    ) -> None:
        self._recorder = recorder
        self._stats = stats
        self._tree = tree
        self._columns = columns
        self._fitness = fitness
        self._has_compiled = False
        self._marks = DeapMarks()

    def __repr__(self) -> str:
        recorded = counted(self._recorder.recorded, "generation")
        state = "closed" if self._recorder.is_closed else "open"
        return f"<Recording {self._recorder.name!r}, {recorded} recorded, {state}>"

    def _repr_html_(self) -> str:
        facts = {
            "Recorded": counted(self._recorder.recorded, "generation"),
            "State": "closed" if self._recorder.is_closed else "open, until close() is called",
        }
        return card(f"Recording {self._recorder.name}", facts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._recorder.close()

    @property
    def fields(self) -> list[str]:
        """The columns that DEAP's logbook gets: those of the statistics that were passed in."""
        if self._stats is None:
            return []
        return list(self._stats.fields)

    def compile(self, population: Sequence[Any]) -> dict[str, Any]:
        """Record a generation of DEAP individuals, and return its statistics.

        DEAP's algorithms call this.
        """
        programs, higher_is_better = from_deap(population, self._tree, self._columns, self._fitness)
        if self._fitness is None and not self._has_compiled:
            _warn_of_cases(len(population[0].fitness.weights))
        self._has_compiled = True
        births = self._marks.follow(population, self._recorder.next_generation)
        self._recorder.add(programs.with_births(births), higher_is_better)
        if self._stats is None:
            return {}
        return self._stats.compile(population)

    def close(self) -> StoredRun:
        """End the recording, and return the run, whose ``wait`` waits for all its networks."""
        self._recorder.close()
        if self._recorder.run is None:
            raise GpgmError("No generation has been recorded.")
        return StoredRun(self._recorder.run)


@takes([*_ANALYSIS_KEYWORDS, LEARNING_SEED])
def record_deap(
    name: str,
    stats: Any = None,
    *,
    tree: int = 0,
    fitness: FitnessFunction | None = None,
    keep: ColumnFunctions | None = None,
    workspace: PathLike | None = None,
    **settings: Any,
) -> Recording:
    """Return what to pass as ``stats`` to ``eaSimple`` and its kin.

    Each recorded individual gets a text attribute that its clones inherit, which tells their first
    parent.

    Args:
        name: The run's name. If that is taken, a number is put after it.
        stats: Your own ``Statistics`` or ``MultiStatistics``, which go on working.
        tree: Which tree to record, if an individual is a list of them.
        fitness: A function that is given an individual, and returns the fitness to record, such as
            its mean error over the cases. By default that is the first objective. Either way, the
            first weight says whether higher is better.
        keep: Further numbers to store, by name. Each is a function that is given an individual, and
            returns a number or None.
        workspace: The folder of runs. By default it is the command line's.

    Example:
        with record_deap("mine", keep={"height": lambda tree: tree.height}) as recording:
            algorithms.eaSimple(population, toolbox, 0.8, 0.1, 2, stats=recording)
        run = recording.close().wait()
    """
    if stats is not None and not hasattr(stats, "compile"):
        raise GpgmError(
            f"stats should be DEAP's Statistics or MultiStatistics, not a {type(stats).__name__}."
        )
    if fitness is not None and not callable(fitness):
        raise GpgmError(f"fitness should be a function of an individual (got {excerpt(fitness)}).")
    columns = guarded_functions(keep)
    recorder = _new_recorder(workspace, name, "DEAP", settings)
    return Recording(recorder, stats, tree, columns, fitness)


@contextmanager
@takes([*_ANALYSIS_KEYWORDS, LEARNING_SEED])
def record_gplearn(
    name: str,
    estimator: Any,
    *,
    keep: ColumnFunctions | None = None,
    workspace: PathLike | None = None,
    **settings: Any,
) -> Iterator[Recording]:
    """Record the generations that a gplearn estimator breeds inside a ``with`` block.

    The estimator's results do not change.

    Args:
        name: The run's name. If that is taken, a number is put after it.
        estimator: A ``SymbolicRegressor``, ``SymbolicClassifier`` or ``SymbolicTransformer``.
        keep: Further numbers to store, by name. Each is a function that is given an individual, and
            returns a number or None.
        workspace: The folder of runs. By default it is the command line's.

    Example:
        with record_gplearn("mine", estimator) as recording:
            estimator.fit(X, y)
        run = recording.close().wait()
    """
    if not hasattr(estimator, "_verbose_reporter"):
        raise GpgmError(
            "The estimator should be gplearn's SymbolicRegressor, SymbolicClassifier "
            "or SymbolicTransformer."
        )
    columns = guarded_functions(keep)
    recorder = _new_recorder(workspace, name, "gplearn", settings)
    verbose = estimator.verbose
    usual_reporter = estimator._verbose_reporter
    last_generation = -1

    def reporter(details: Any = None) -> None:
        """Record a generation. Gplearn calls this without details to print its heading."""
        nonlocal last_generation
        if details is not None:
            generation = details["generation"][-1]
            if generation <= last_generation:
                raise GpgmError(
                    "This fit starts a new run. Give each fit a record_gplearn block of its own."
                )
            if last_generation < 0:
                recorder.start_at(generation)
            individuals = estimator._programs[-1]
            births = gplearn_births(individuals, generation, has_parents=last_generation >= 0)
            last_generation = generation
            programs, higher_is_better = from_gplearn(individuals, columns)
            recorder.add(programs.with_births(births), higher_is_better)
        if verbose:
            usual_reporter(details)

    def clone() -> Any:
        """Give scikit-learn a copy with the user's own verbosity. Its fits are not recorded."""
        copy = type(estimator).__sklearn_clone__(estimator)
        copy.verbose = verbose
        return copy

    # Gplearn has no hook, but a verbose estimator reports each generation while it is still whole.
    estimator.verbose = verbose or 1
    estimator._verbose_reporter = reporter
    estimator.__sklearn_clone__ = clone
    try:
        with closing(recorder):
            yield Recording(recorder)
    finally:
        estimator.verbose = verbose
        del estimator._verbose_reporter
        del estimator.__sklearn_clone__
    if last_generation < 0:
        _LOG.warning(
            "gpgm: nothing was recorded as %r, because this estimator bred no generation in the "
            "block. Tools such as cross_val_score and GridSearchCV fit copies of it. Call its own "
            "fit, with a block for each fold.",
            name,
        )


@takes([*_breeding_keywords(), *_ANALYSIS_KEYWORDS])
def run_deap(
    name: str,
    primitives: Any,
    toolbox: Any,
    *,
    better: str = _LOWER_BY_DEFAULT,
    keep: ColumnFunctions | None = None,
    workspace: PathLike | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> StoredRun:
    """Run GP here on your own DEAP primitive set, and wait for its networks.

    Args:
        name: The run's name. If that is taken, a number is put after it.
        primitives: DEAP's ``PrimitiveSet`` or ``PrimitiveSetTyped``.
        toolbox: Has ``evaluate``. Its ``population``, ``select``, ``mate`` and ``mutate`` are used
            if it has them. A ``select`` that picks survivors, such as ``selNSGA2``, picks them from
            parents and offspring together, as in ``eaMuPlusLambda``.
        better: "lower" or "higher", unless the toolbox's own individuals have weights.
        keep: Further numbers to store, by name. Each is a function that is given an individual, and
            returns a number or None.
        workspace: The folder of runs. By default it is the command line's.
        timeout: The most seconds to wait for the networks once the last generation is bred, as in
            ``StoredRun.wait``.

    Example:
        run = run_deap("mine", primitives, toolbox, population=50, generations=2, mutation=0.1)
    """
    inapplicable = set(ProblemChoice.model_fields) & set(settings)
    if inapplicable:
        raise GpgmError(f"The setting {min(inapplicable)!r} does not apply to your own primitives.")
    seconds = seconds_to_wait(timeout)
    columns = guarded_functions(keep)
    evolution = Evolution.among(settings)
    higher_is_better = Reading.of(better=better).better == "higher"
    lower_was_chosen = better == "lower" and not isinstance(better, _Default)
    rate_was_chosen = "mutation" in settings or "treatment" in settings
    if hasattr(toolbox, "mutate") and not evolution.mutation and not rate_was_chosen:
        _LOG.warning("gpgm: the toolbox's mutate is not used unless you give a mutation rate.")

    analysis = {key: value for key, value in settings.items() if key not in Evolution.model_fields}
    analysis["seed"] = evolution.seed
    breeding = settings_in_force(toolbox, evolution)
    _warn_of_idle_breeding(evolution, settings, breeding)
    recorder = _new_recorder(workspace, name, "DEAP", analysis, breeding)
    with Recording(recorder) as recording:
        populations = evolve_own(primitives, toolbox, evolution, higher_is_better)
        for generation, (individuals, births) in enumerate(populations):
            if generation == 0 and lower_was_chosen and individuals[0].fitness.weights[0] > 0:
                because = "the weights of your individuals say that higher is better"
                warn_of_unused({"better": better}, ["better"], because, warn_in_python)
            if generation == 0:
                _warn_of_cases(len(individuals[0].fitness.values))
            programs, is_maximised = from_deap(individuals, 0, columns)
            recorder.add(programs.with_births(births), is_maximised)
    run = recording.close()
    return run.wait(seconds)


def _warn_of_cases(value_count: int) -> None:
    """Warn if the recorded fitness is probably the error on just one of many cases."""
    if value_count > _MOST_OBJECTIVES:
        _LOG.warning(
            "gpgm: each fitness has %d values, and only the first is recorded. If they are the "
            "errors of cases, as for lexicase selection, record their mean by giving record_deap "
            "fitness=lambda individual: numpy.mean(individual.fitness.values).",
            value_count,
        )


def _warn_of_idle_breeding(
    evolution: Evolution, given: dict[str, Any], in_force: dict[str, Any]
) -> None:
    """Warn of the settings of operators that the toolbox replaces, or that are never applied."""
    replaced = [key for key in OPERATOR_SETTINGS if key not in in_force]
    warn_of_unused(given, replaced, "the toolbox has its own operator for that", warn_in_python)
    others = {key: value for key, value in given.items() if key in in_force}
    warn_of_idle_operators([evolution], others, warn_in_python)


def _new_recorder(
    workspace: PathLike | None,
    name: str,
    library: str,
    analysis: dict[str, Any],
    breeding: dict[str, Any] | None = None,
) -> Recorder:
    """Return a recorder, and warn of the settings that its analysis does not use."""
    recorder = Recorder(Workspace(workspace), name, library, analysis, breeding)
    alignment = Alignment.among(analysis)
    learning = Learning.among(analysis)
    warn_of_idle_analysis([alignment], [learning], analysis, warn_in_python)
    return recorder
