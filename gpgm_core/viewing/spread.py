"""The block that has spread most, as of one generation."""

from gpgm_core.blocks.leading import LEAST_RISE
from gpgm_core.errors import shortened
from gpgm_core.viewing import blocks
from gpgm_core.viewing.sentences import Evidence, Finding, percent
from gpgm_core.viewing.view import View
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run

_LONGEST_BLOCK = 36  # in letters
_CLEAR_FALL = 0.1  # A block whose share is this far below its peak is said to have fallen.


def spread(run: Run, view: View) -> Finding:
    """Say which block leads by the view's generation, when it arose and how far it has got."""
    unit = run.outline.unit
    generations = blocks.generations_until(run, view)
    block = blocks.leader(run, view)
    if block is None:
        return _no_block(unit, is_first=len(generations) == 1)

    share_at = {generation: blocks.share_in(run, generation, block) for generation in generations}
    text = blocks.text_of(run, block, view.but(notation="infix"))
    name = shortened(text, _LONGEST_BLOCK)
    evidence = Evidence("Follow it", "blocks", {"block": text})
    if len(generations) == 1:
        holders = f"{percent(share_at[generations[0]])} of {_counted_ones(run)}"
        detail = f", held by {holders}. There is no earlier {unit} to compare with."
        return Finding(f"{name} is among the commonest blocks", detail, evidence, name)

    course = _course(run, share_at)
    if unit == "band":
        headline = f"{name} is commoner in a fitter band"
    elif _has_fallen(share_at):
        headline = f"{name} spread and fell back"
    else:
        headline = f"{name} has spread"
    return Finding(headline, f": {course}. {_caution(run)}", evidence, name)


def _no_block(unit: str, is_first: bool) -> Finding:
    evidence = Evidence("See blocks", "blocks")
    if is_first:
        detail = f": no subtree is in {LEAST_RISE:.0%} of the programs."
        return Finding("No block is common", detail, evidence)
    detail = f": no share has risen by {LEAST_RISE * 100:g} points since the first {unit}."
    return Finding("No block stands out", detail, evidence)


def _has_fallen(share_at: dict[int, float]) -> bool:
    now = share_at[max(share_at)]
    peak = max(share_at.values())
    return now < max(peak - _CLEAR_FALL, peak / 2)


def _course(run: Run, share_at: dict[int, float]) -> str:
    unit = run.outline.unit
    last = max(share_at)
    first = min(generation for generation, share in share_at.items() if share)
    if first == min(share_at):
        start = f"from {percent(share_at[first])} in {unit} {first}"
    else:
        start = f"first seen in {unit} {first}, it rose"
    now = percent(share_at[last])
    here = "here" if unit == "band" else "now"
    whole = _counted_ones(run)
    if _has_fallen(share_at):
        peak = max(share_at, key=share_at.__getitem__)
        highest = f"{percent(share_at[peak])} of {whole} in {unit} {peak}"
        return f"{start} to {highest}, and {now} {here}"

    course = f"{start} to {now} of {whole}"
    half = min((generation for generation, share in share_at.items() if share >= 0.5), default=last)
    if first < half < last:
        course += f", reaching half in {unit} {half}"
    return course


def _counted_ones(run: Run) -> str:
    focus = run.manifest.recipe.focus
    if min(focus.best, focus.worst) < 1:
        return "those analysed"
    return "distinct programs" if focus.distinct else "programs"


def _caution(run: Run) -> str:
    source = run.manifest.recipe.source
    if run.outline.unit == "band":
        return "Ancestry alone can do that."
    if run.outline.unit == "window":
        return "A slow chain alone can do that."
    if isinstance(source, Evolved) and source.settings.drift:
        return "Selection is random in this run."
    return "Drift alone can do that."
