"""What a generation's twins show, in sentences."""

import numpy as np

from gpgm_core.analysis.result import Edge, Result
from gpgm_core.errors import counted
from gpgm_core.measures import fitness_values
from gpgm_core.measures.twins import Twins
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.population import as_errors
from gpgm_core.twins.favoured import LEAST_Z, Verdict
from gpgm_core.twins.fitness import levels_of
from gpgm_core.twins.limits import Limit
from gpgm_core.viewing.twins import twins_of
from gpgm_core.workspace.measuring import record_of
from gpgm_core.workspace.run import Run

_STALL_GENERATIONS = 10
_NEARLY_PERFECT = 1e-9


def about_generation(run: Run, result: Result) -> list[str]:
    """Say whether the run has stalled, how much is inert, what is favoured, and what is amiss."""
    twins = twins_of(run, result.generation)
    sentences = []
    if stall := _stall(run, result, twins):
        sentences.append(stall)
    if twins.inert is not None:
        share = "Under 1%" if twins.inert < 0.01 else f"About {twins.inert:.0%}"
        sentences.append(f"{share} of the nodes are inert.")
    if twins.verdicts is not None:
        sentences.append(_favoured_count(twins))
    return sentences + limits_in_words(twins)


def limits_in_words(twins: Twins) -> list[str]:
    return [f"{limit.explanation}." for limit in twins.limits]


def _stall(run: Run, result: Result, twins: Twins) -> str | None:
    """A run has stalled if its best fitness is as it was long ago, and is not perfect.

    Perfect is an error of 0 or, where higher is better, a score of 1.
    """
    is_comparable = not {Limit.NOISE, Limit.CHANGING_CASES} & set(twins.limits)
    if run.outline.unit != "generation" or result.best_fitness is None or not is_comparable:
        return None
    higher_is_better = run.outline.higher_is_better
    perfect = 1 if higher_is_better else 0
    if abs(result.best_fitness - perfect) < _NEARLY_PERFECT:
        return None

    known = [earlier for earlier in run.results() if earlier.best_fitness is not None]
    best_values = np.array([earlier.best_fitness for earlier in known])
    levels = levels_of(as_errors(best_values, higher_is_better))
    generations = np.array([earlier.generation for earlier in known])
    since = generations[levels <= levels[generations == result.generation]].min()
    if result.generation - since < _STALL_GENERATIONS:
        return None
    values = record_of(run, fitness_values.MEASURE, result.generation).distinct_fitness or 0
    return (
        f"Stalled: the best fitness is no better than in generation {since}, with "
        f"{counted(values, 'fitness value')} among {counted(result.distinct, 'distinct program')}."
    )


def _favoured_count(twins: Twins) -> str:
    verdicts = twins.verdicts
    if not verdicts:
        return "No edge between positions is beyond shape, so none can be favoured."
    favoured = twins.favoured or 0
    undecided = twins.undecided
    tested = f"{counted(len(verdicts), 'edge')} beyond shape"
    if undecided == len(verdicts):
        return f"There is not enough evidence on the {tested}."
    sentence = f"Of {tested}, {favoured or 'none'} {'are' if favoured > 1 else 'is'} favoured"
    if undecided:
        return f"{sentence}, and there is not enough evidence on {undecided}."
    return f"{sentence}."


def about_edge(run: Run, generation: int, edge: Edge) -> str:
    """Give the verdict of the twins on an edge, with its pairing and its evidence."""
    twins = twins_of(run, generation)
    verdict = twins.verdict_on(edge.pair)
    if verdict is not None:
        return _verdict_in_words(verdict)
    if twins.verdicts is None:
        return " ".join(["Not tested.", *limits_in_words(twins)])
    if run.prototype.paths[edge.pair[1]] == FITNESS:
        return "Not tested, as the fitness node has no twins. Ancestry alone makes such edges too."
    return "Not tested, as only an edge beyond shape can be favoured."


def _verdict_in_words(verdict: Verdict) -> str:
    first, second = verdict.pair
    first_symbol, second_symbol = verdict.pairing
    pairing = f"“{first_symbol}” at {first + 1} with “{second_symbol}” at {second + 1}"
    sets = counted(verdict.sets, "twin set")
    evidence = f"z = {verdict.z:.1f} from {sets}, where {LEAST_Z} is needed"
    if verdict.favoured:
        return (
            f"Favoured: the population prefers pairings such as {pairing}, and they make twins "
            f"fitter than either symbol alone explains ({evidence})."
        )
    if verdict.favoured is None:
        return (
            f"Not enough evidence: the population prefers {pairing}, but its twins are too few to "
            f"tell whether that is fitter ({evidence})."
        )
    if verdict.is_explained:
        return (
            f"Not favoured: the population prefers {pairing}, and such twins are fitter, but "
            f"other symbols or edges explain that (beyond them, {evidence})."
        )
    return (
        f"Not favoured: the population prefers {pairing}, but such twins are not clearly fitter "
        f"({evidence}). Ancestry may explain the edge, though a small gain could be missed."
    )
