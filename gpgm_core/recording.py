"""Runs from DEAP and gplearn, straight into the workspace.

Every function takes the run's ``name``, a ``workspace``, and the settings of ``gpgm import`` that are not about
files, such as ``positions=127``. If the name is taken, the run gets a number after it.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Self

from gpgm_core.api import PathLike, StoredRun
from gpgm_core.errors import GpgmError
from gpgm_core.evolution.user_toolbox import evolve_own, settings_in_force
from gpgm_core.jobs.recorder import Recorder
from gpgm_core.readers.libraries import from_deap, from_gplearn
from gpgm_core.settings import Evolution, ProblemChoice, Reading
from gpgm_core.workspace.store import Workspace


class Recording:
    """A run that is being recorded. It ends on ``close``, after a ``with`` block, or when it is no longer in use."""

    def __init__(self, recorder: Recorder, stats: Any = None, tree: int = 0) -> None:
        self._recorder, self._stats, self._tree = recorder, stats, tree

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._recorder.close()

    @property
    def fields(self) -> list[str]:
        """The columns that DEAP's logbook gets: those of the statistics that were passed in."""
        return list(self._stats.fields) if self._stats is not None else []

    def compile(self, population: Sequence[Any]) -> dict[str, Any]:
        """Record a generation of DEAP individuals, and return its statistics. DEAP's algorithms call this."""
        self._recorder.add(*from_deap(population, self._tree))
        return self._stats.compile(population) if self._stats is not None else {}

    def close(self) -> StoredRun:
        """End the recording, and return the run. Its ``wait`` returns once every network is learned."""
        self._recorder.close()
        if self._recorder.run is None:
            raise GpgmError("No generation has been recorded.")
        return StoredRun(self._recorder.run)


def record_deap(
    name: str,
    stats: Any = None,
    *,
    tree: int = 0,
    workspace: PathLike | None = None,
    **settings: Any,
) -> Recording:
    """Return what to pass as ``stats`` to ``eaSimple`` and its kin.

    Args:
        stats: Your own ``Statistics`` or ``MultiStatistics``, which go on working.
        tree: Which tree to record, if an individual is a list of them.
    """
    if stats is not None and not hasattr(stats, "compile"):
        raise GpgmError(
            f"stats should be DEAP's Statistics or MultiStatistics, not a {type(stats).__name__}."
        )
    return Recording(Recorder(Workspace(workspace), name, "DEAP", settings), stats, tree)


@contextmanager
def record_gplearn(
    name: str, estimator: Any, *, workspace: PathLike | None = None, **settings: Any
) -> Iterator[Recording]:
    """Record the generations that a gplearn estimator breeds inside a ``with`` block. Its results do not change."""
    if not hasattr(estimator, "_verbose_reporter"):
        raise GpgmError(
            "The estimator should be gplearn's SymbolicRegressor, SymbolicClassifier or SymbolicTransformer."
        )
    recorder, verbose, report = (
        Recorder(Workspace(workspace), name, "gplearn", settings),
        estimator.verbose,
        estimator._verbose_reporter,
    )

    seen: list[int] = []

    def reporter(details: Any = None) -> None:
        """Gplearn has no hook, but reports each generation while it is still whole."""
        if details is not None:
            if seen and details["generation"][-1] <= seen[-1]:
                raise GpgmError(
                    "This fit starts a new run. Give each fit a record_gplearn block of its own."
                )
            seen.append(details["generation"][-1])
            recorder.add(*from_gplearn(estimator._programs[-1]))
        if verbose:
            report(details)

    estimator.verbose, estimator._verbose_reporter = verbose or 1, reporter
    try:
        with closing(recorder):
            yield Recording(recorder)
    finally:
        estimator.verbose = verbose
        del estimator._verbose_reporter


def run_deap(
    name: str,
    primitives: Any,
    toolbox: Any,
    *,
    better: str = "lower",
    workspace: PathLike | None = None,
    **settings: Any,
) -> StoredRun:
    """Run GP here on your own DEAP primitive set, with the settings of ``gpgm run``, and wait for its networks.

    Args:
        toolbox: Has ``evaluate``. Its ``population``, ``select``, ``mate`` and ``mutate`` are used if it has them.
        better: "lower" or "higher", unless the toolbox's own individuals have weights.
    """
    if unused := set(ProblemChoice.model_fields) & set(settings):
        raise GpgmError(f"The setting {min(unused)!r} does not apply to your own primitives.")
    evolution, higher = Evolution.among(settings), Reading.of(better=better).better == "higher"
    others = {key: value for key, value in settings.items() if key not in Evolution.model_fields}
    if (
        hasattr(toolbox, "mutate")
        and not evolution.mutation
        and not {"mutation", "treatment"} & set(settings)
    ):
        logging.getLogger("gpgm").warning(
            "gpgm: the toolbox's mutate is not used unless you give a mutation rate."
        )
    values, in_force = others | {"seed": evolution.seed}, settings_in_force(toolbox, evolution)
    with Recording(Recorder(Workspace(workspace), name, "DEAP", values, in_force)) as recording:
        for individuals in evolve_own(primitives, toolbox, evolution, higher):
            recording.compile(individuals)
    return recording.close().wait()
