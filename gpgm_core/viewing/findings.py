"""What a run shows, in sentences."""

from gpgm_core.analysis.result import Result
from gpgm_core.measures.twins import Twins
from gpgm_core.viewing.favoured import favoured_edges, limits_in_words
from gpgm_core.viewing.search import search_state, stall
from gpgm_core.viewing.sentences import Finding, rough_percent
from gpgm_core.viewing.spread import spread
from gpgm_core.viewing.twins import twins_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


def main_findings(run: Run, view: View, with_spread: bool = True) -> list[Finding]:
    """Say what has spread, what is favoured and how the search stands, by the view's generation.

    Later generations play no part, so a finding stays true as a run grows. The first finding needs
    every block counted, so a caller that cannot wait may leave it out.
    """
    result = run.result(view.generation)
    findings = [spread(run, view)] if with_spread else []
    return [*findings, favoured_edges(run, result), search_state(run, result)]


def remarks(run: Run, result: Result) -> list[str]:
    """Say what the main findings leave out: how much is inert, and what limits the twins."""
    twins = twins_of(run, result.generation)
    if twins.verdicts is None:  # The finding on favoured edges gives the reason.
        return []
    return _inert_share(twins) + limits_in_words(twins)


def about_generation(run: Run, result: Result) -> list[str]:
    """Say whether the run has stalled, how much is inert, what is favoured, and what is amiss."""
    twins = twins_of(run, result.generation)
    stalled = stall(run, result)
    sentences = [stalled.text] if stalled else []
    sentences += _inert_share(twins)
    if twins.verdicts is not None:
        sentences.append(favoured_edges(run, result).text)
    return sentences + limits_in_words(twins)


def _inert_share(twins: Twins) -> list[str]:
    if twins.inert is None:
        return []
    return [f"{rough_percent(twins.inert).capitalize()} of the nodes are probably inert."]
