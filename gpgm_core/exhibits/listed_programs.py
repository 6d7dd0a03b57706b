"""The table of one generation's distinct programs."""

from gpgm_core.analysis import tables
from gpgm_core.analysis.tables import Columns
from gpgm_core.exhibits.blocks import BLOCK_OPTIONS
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
    return tables.programs(aligned, chosen, view.notation)


EXHIBIT = Exhibit(
    "programs",
    "one generation's distinct programs, or those with a --block",
    Uses(("generation", *BLOCK_OPTIONS, "notation")),
    table=_programs,
)
