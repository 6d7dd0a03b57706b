"""One block's share in each of a study's runs. A run that lacks its symbols has a share of 0."""

import time
from functools import lru_cache

import numpy as np

from gpgm_core.blocks.reading import LackingSymbolError
from gpgm_core.errors import GpgmError
from gpgm_core.viewing import blocks, studies
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study


def with_block(study: Study, view: View) -> View:
    """Return a view that has a block, which by default is the one that leads the first run."""
    studies.ensemble(study, view)  # refuses a study that has no finished run
    if view.block is not None:
        return view
    run = study.finished[0].run
    leaders = blocks.leading_blocks(run, view)
    if not leaders:
        raise GpgmError("No block spreads in the study's first run. Choose one, as in mul(x0, ?).")
    return view.but(block=blocks.text_of(run, leaders[0], view))


def count_for(seconds: float, study: Study, view: View) -> int:
    """Count the block in further runs for about this long, and return how many are now counted."""
    deadline = time.monotonic() + seconds
    for done, slot in enumerate(study.finished):
        if time.monotonic() > deadline:
            return done
        _curve(slot.run, view)
    return len(study.finished)


def shares(study: Study, view: View) -> np.ndarray:
    """Return ``[run, step]``. A block that no run can have is refused."""
    if len(runs_without(study, view)) == len(study.finished):
        blocks.pattern_of(study.finished[0].run, view)

    def of_run(run: Run) -> list[float]:
        return _curve(run, view) or [0.0] * len(run.generations)

    return studies.values_from(study, view, of_run)


def runs_without(study: Study, view: View) -> list[Run]:
    """Return the finished runs that lack one of the block's symbols."""
    return [slot.run for slot in study.finished if _curve(slot.run, view) is None]


def differences(study: Study, view: View) -> studies.Differences:
    """Compare the treatments in the block's share, at the view's step."""
    return studies.differences_in(study, view, shares(study, view))


def _curve(run: Run, view: View) -> list[float] | None:
    return _counted(run, view.block, view.commutative, view.pool_constants)


@lru_cache(maxsize=16384)
def _counted(run: Run, block: str, commutative: str | None, pooled: bool) -> list[float] | None:
    view = View().but(block=block, commutative=commutative, pool_constants=pooled)
    try:
        pattern = blocks.pattern_of(run, view)
    except LackingSymbolError:
        return None
    return blocks.shares(run, [pattern])[0]
