"""Whether a run has converged, has stalled or is still improving, as of one generation."""

from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.result import Result
from gpgm_core.errors import counted
from gpgm_core.measures import fitness_values
from gpgm_core.settings import Focus
from gpgm_core.trees.population import as_errors
from gpgm_core.twins.fitness import levels_of
from gpgm_core.twins.limits import Limit
from gpgm_core.viewing.sentences import Evidence, Finding, percent
from gpgm_core.viewing.twins import twins_of
from gpgm_core.workspace.measuring import record_of
from gpgm_core.workspace.run import Run

_STALL_GENERATIONS = 10
_RECENT_GENERATIONS = 5
_DIP_GENERATIONS = 3  # Without elitism the best fitness dips, and a shorter dip is no stall.
_SLIGHT_GAIN = 0.01
_NEARLY_PERFECT = 1e-9
_CONVERGED_SHARE = 0.9  # of the individuals, which are copies of one program
_FEW_DISTINCT = 0.05  # distinct programs for each individual
_LEAST_POPULATION = 10  # A file with fewer may hold just each generation's best.
_LEAST_DIGITS = 4
_MOST_DIGITS = 12

_FITNESS = Evidence("See fitness", "fitness")
_DIVERSITY = Evidence("See diversity", "distinct-programs")


class _Best(NamedTuple):
    """The best fitness of a generation."""

    fitness: float
    generation: int


def search_state(run: Run, result: Result) -> Finding:
    """Say how the search stands. Later generations play no part."""
    unit = run.outline.unit
    variety = f"{counted(result.distinct, 'distinct program')} among {result.individuals:,}"
    if unit != "generation":
        detail = f": {unit}s are not generations, so they cannot show a stall."
        return Finding(f"This {unit} has {variety}", detail, _DIVERSITY)
    if run.before(result) is None:
        return Finding("This is the start", f", with {variety} individuals.", _DIVERSITY)

    converged = _convergence(run, result)
    if converged:
        return converged
    obstacle = _obstacle(run, result)
    if obstacle:
        detail = f", as {obstacle}. There {'is' if result.distinct == 1 else 'are'} {variety}."
        return Finding("Progress cannot be judged", detail, _DIVERSITY)
    return _perfection(run, result) or stall(run, result) or _improvement(run, result)


def stall(run: Run, result: Result) -> Finding | None:
    """A run has stalled if its best fitness of late was reached long ago, and is not perfect."""
    since = _stalled_since(run, result)
    if since is None:
        return None
    values = record_of(run, fitness_values.MEASURE, result.generation).distinct_fitness or 0
    detail = (
        f": the best fitness is no better than in generation {since}, with "
        f"{counted(values, 'fitness value')} among {counted(result.distinct, 'distinct program')}."
    )
    record = _records(run, result)[-1]
    if record.generation > since:
        detail += f" Generation {record.generation} had a fitter one, which was lost."
    return Finding("Stalled", detail, _FITNESS)


def _stalled_since(run: Run, result: Result) -> int | None:
    if run.outline.unit != "generation" or _obstacle(run, result) or _perfection(run, result):
        return None
    bests, levels = _best_levels(run, result)
    generations = np.array([best.generation for best in bests])
    of_late = levels[generations > result.generation - _DIP_GENERATIONS].min()
    since = int(generations[levels <= of_late].min())
    return since if result.generation - since >= _STALL_GENERATIONS else None


def _obstacle(run: Run, result: Result) -> str | None:
    """Say why the best fitness of one generation cannot be set against that of another."""
    if result.best_fitness is None:
        return "there is no fitness"
    if run.manifest.recipe.focus.worst < 1:
        return "only the least fit are analysed"
    limits = twins_of(run, result.generation).limits
    if Limit.NOISE in limits:
        return "clones differ in fitness"
    if Limit.CHANGING_CASES in limits:
        return "fitness seems to change between generations"
    return None


def _records(run: Run, result: Result) -> list[_Best]:
    """Return each best fitness that beat all before it by more than rounding, up to a result."""
    bests, levels = _best_levels(run, result)
    _, firsts = np.unique(np.minimum.accumulate(levels), return_index=True)
    return [bests[index] for index in sorted(firsts)]


def _best_levels(run: Run, result: Result) -> tuple[list[_Best], np.ndarray]:
    """Return the best of each generation up to a result, and their ranks from 0 for the fittest."""
    bests = [
        _Best(earlier.best_fitness, earlier.generation)
        for earlier in run.results()
        if earlier.best_fitness is not None and earlier.generation <= result.generation
    ]
    values = np.array([best.fitness for best in bests])
    return bests, levels_of(as_errors(values, run.outline.higher_is_better))


def _convergence(run: Run, result: Result) -> Finding | None:
    """Judge only whole populations. A part may be uniform, or have no clones, by construction."""
    if run.manifest.recipe.focus != Focus() or result.individuals < _LEAST_POPULATION:
        return None
    commonest = run.population(result.generation).copies.max() / result.individuals
    if result.distinct == 1:
        headline = "Converged"
        detail = f": all {result.individuals:,} individuals are one program"
    elif commonest >= _CONVERGED_SHARE:
        headline = "Converged"
        detail = f": {percent(commonest)} of the individuals are one program"
    elif result.distinct <= _FEW_DISTINCT * result.individuals:
        headline = "Nearly converged"
        detail = f": only {result.distinct:,} of the {result.individuals:,} programs are distinct"
    else:
        return None
    since = _stalled_since(run, result)
    if since is not None:
        detail += f", and the best fitness is no better than in generation {since}"
    return Finding(headline, f"{detail}.", _DIVERSITY)


def _perfection(run: Run, result: Result) -> Finding | None:
    """Perfect is an error of 0 or, where higher is better, a score of 1. The scale may differ."""
    perfect = 1 if run.outline.higher_is_better else 0
    record = _records(run, result)[-1]
    if abs(record.fitness - perfect) >= _NEARLY_PERFECT:
        return None
    detail = (
        f": the best fitness reached {record.fitness:.4g} in generation {record.generation}, "
        f"which is perfect if none can be {run.outline.better} than {perfect}."
    )
    return Finding("Perhaps solved", detail, _FITNESS)


def _improvement(run: Run, result: Result) -> Finding:
    records = _records(run, result)
    first = records[0]
    latest = records[-1]
    if latest == first:
        detail = f": nothing has beaten generation {first.generation}'s {first.fitness:.4g}."
        return Finding("No gain in fitness yet", detail, _FITNESS)
    idle = result.generation - latest.generation
    if idle >= _RECENT_GENERATIONS:
        detail = (
            f": the best fitness so far, {latest.fitness:.4g}, "
            f"dates from generation {latest.generation}."
        )
        return Finding(f"No gain for {idle} generations", detail, _FITNESS)

    long_ago = max(result.generation - _STALL_GENERATIONS, first.generation)
    then = max(generation for generation in run.finished() if generation <= long_ago)
    before = [record for record in records if record.generation <= then][-1]
    gain = abs(latest.fitness - before.fitness)
    whole_gain = abs(latest.fitness - first.fitness)
    is_slight = gain < _SLIGHT_GAIN * min(abs(before.fitness), whole_gain)
    old, new = _told_apart(before.fitness, latest.fitness)
    detail = f": the best fitness so far has gone from {old} to {new} since generation {then}."
    return Finding("Barely improving" if is_slight else "Still improving", detail, _FITNESS)


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Write two numbers with enough digits to differ."""
    digits = _LEAST_DIGITS
    while digits < _MOST_DIGITS and f"{first:.{digits}g}" == f"{second:.{digits}g}":
        digits += 1
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
