"""Building blocks, and the use of each symbol."""

from gpgm_core.analysis.tables import Columns
from gpgm_core.cautions import caution
from gpgm_core.exhibits.exhibit import Exhibit, Uses
from gpgm_core.figures.blocks import block_shares, share_by_treatment, symbol_use
from gpgm_core.viewing import blocks, study_blocks
from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study

BLOCK_OPTIONS = ("block", "commutative", "pool_constants")
"""The options that say which block is meant."""


def _block_differences(study: Study, view: View) -> Columns:
    view = study_blocks.with_block(study, view)
    table, cautions = study_blocks.differences(study, view)
    for message in cautions:
        caution(message)
    return table | {"block": [view.block] * len(table["first"])}


EXHIBITS = [
    Exhibit(
        "blocks",
        "the share of the individuals that hold each leading block, or one block",
        Uses((*BLOCK_OPTIONS, "notation", "control")),
        figure=block_shares,
    ),
    Exhibit(
        "leading-blocks",
        "the subtrees that spread most, with when and where",
        Uses(("generation", *BLOCK_OPTIONS, "notation")),
        table=blocks.listing,
    ),
    Exhibit(
        "symbol-use",
        "the share of the individuals that use each variable and function",
        Uses(),
        figure=symbol_use,
    ),
    Exhibit(
        "blocks",
        "one block's share by treatment",
        Uses((*BLOCK_OPTIONS, "notation", "treatment", "average", "align"), ("singles",)),
        of="study",
        figure=share_by_treatment,
        slow=True,
    ),
    Exhibit(
        "block-differences",
        "tests between the treatments in one block's share",
        Uses(("generation", *BLOCK_OPTIONS, "notation", "align")),
        of="study",
        table=_block_differences,
        slow=True,
    ),
]
