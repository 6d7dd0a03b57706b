"""Which edges twins show to be favoured, in words: for a generation, and for one edge."""

from gpgm_core.analysis.result import Edge, Result
from gpgm_core.errors import counted
from gpgm_core.measures import twins as twins_measure
from gpgm_core.measures.twins import Twins
from gpgm_core.trees.paths import FITNESS
from gpgm_core.twins.favoured import LEAST_Z, Verdict
from gpgm_core.twins.limits import Limit
from gpgm_core.viewing.sentences import Evidence, Finding
from gpgm_core.viewing.twins import twins_of
from gpgm_core.workspace.measuring import known_record
from gpgm_core.workspace.run import Run


def favoured_edges(run: Run, result: Result) -> Finding:
    """Say how many edges are favoured or, if none is, when most were."""
    twins = twins_of(run, result.generation)
    if twins.verdicts is None:
        reason = (
            "bands are cut by fitness" if Limit.BANDS in twins.limits else "there is no fitness"
        )
        evidence = Evidence("See edges beyond shape", "network", {"edges": "beyond-shape"})
        return Finding("Favoured edges cannot be found", f", as {reason}.", evidence)

    if twins.favoured:
        is_one = twins.favoured == 1
        headline = f"{counted(twins.favoured, 'edge')} {'is' if is_one else 'are'} favoured"
        whose = "its" if is_one else "their"
        detail = f", of {len(twins.verdicts):,} beyond shape: {whose} pairings make twins fitter."
        if twins.undecided:
            detail += f" There is too little evidence on {twins.undecided:,}."
        label = "Show it" if is_one else "Show them"
        return Finding(headline, detail, Evidence(label, "network", {"edges": "favoured"}))

    tested = f"{counted(len(twins.verdicts), 'edge')} beyond shape"
    if not twins.verdicts:
        detail = ", as none between positions is beyond shape."
    elif twins.undecided:
        detail = f": there is too little evidence on {twins.undecided:,} of the {tested}."
    else:
        detail = f", of the {tested}."
    evidence = Evidence("See the curve", "favoured")
    most, when = _most_favoured(run, result)
    if most:
        detail += f" {run.outline.unit.capitalize()} {when} had {most:,} favoured."
        options: dict[str, str | int] = {"edges": "favoured", "generation": when}
        evidence = Evidence("Show it" if most == 1 else "Show them", "network", options)
    return Finding("No edge is known to be favoured", detail, evidence)


def _most_favoured(run: Run, result: Result) -> tuple[int, int]:
    """Return the most favoured edges on record before a result, and when they last were."""
    counts = []
    for generation in run.finished():
        if generation < result.generation:
            twins = known_record(run, twins_measure.MEASURE, generation)
            if twins and twins.favoured:
                counts.append((twins.favoured, generation))
    return max(counts, default=(0, result.generation))


def limits_in_words(twins: Twins) -> list[str]:
    return [f"{limit.explanation}." for limit in twins.limits]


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
