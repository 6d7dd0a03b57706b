"""Founders, lines of descent and the success of operators."""

from gpgm_core.exhibits.blocks import BLOCK_OPTIONS
from gpgm_core.exhibits.exhibit import INTERACTIVE, Exhibit, Uses
from gpgm_core.figures.descent import descent_figure, founders_figure, operators_figure
from gpgm_core.viewing.founders import founders_table
from gpgm_core.viewing.offspring import operators_table
from gpgm_core.viewing.origins import descent_table

_LINE = ("program", *BLOCK_OPTIONS)
_WRITTEN_LINE = (*_LINE, "notation")  # A figure writes subtrees only under the pointer.

EXHIBITS = [
    Exhibit(
        name="founders",
        about="each founder's share of every generation",
        uses=Uses(),
        figure=founders_figure,
        table=founders_table,
    ),
    Exhibit(
        name="descent",
        about="a program's line of first parents, by default that of the run's best",
        uses=Uses(_LINE, ("scale",), {"csv": _WRITTEN_LINE, INTERACTIVE: _WRITTEN_LINE}),
        figure=descent_figure,
        table=descent_table,
    ),
    Exhibit(
        name="operators",
        about="how often each operator's offspring are better, equal or worse",
        uses=Uses(),
        figure=operators_figure,
        table=operators_table,
    ),
]
