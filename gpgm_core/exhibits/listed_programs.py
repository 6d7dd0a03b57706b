"""The table of one generation's distinct programs."""

import warnings

from gpgm_core.analysis import tables
from gpgm_core.analysis.tables import Columns
from gpgm_core.exhibits.exhibit import Exhibit, Uses
from gpgm_core.viewing import generations
from gpgm_core.viewing.blocks import pattern_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


def _programs(run: Run, view: View) -> Columns:
    """The best come first. With a block, only those that hold it are listed."""
    aligned = generations.aligned(run, run.result(view.generation).generation)
    chosen = aligned.ranked("fitness")
    if view.block is not None:
        holds_block = pattern_of(run, view).holders(aligned.population)
        chosen = [program for program in chosen if holds_block[program]]
    elif view.commutative is not None or view.pool_constants:
        warnings.warn(
            "The options 'commutative' and 'pool-constants' have no effect on a run's programs "
            "without a block.",
            stacklevel=2,
        )
    return tables.programs(aligned, chosen, view.notation)


EXHIBIT = Exhibit(
    "programs",
    "one generation's distinct programs, or those with a --block",
    Uses(("generation", "block", "commutative", "pool_constants", "notation")),
    table=_programs,
)
