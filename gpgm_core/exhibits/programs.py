"""One program in full, and the front of size against fitness."""

from gpgm_core.exhibits.blocks import BLOCK_OPTIONS
from gpgm_core.exhibits.exhibit import Exhibit, Uses
from gpgm_core.figures.front import front_figure, front_table
from gpgm_core.figures.program import program_figure, sheet_size
from gpgm_core.trees.arithmetic import maybe_protected
from gpgm_core.trees.notations import written
from gpgm_core.viewing.nodes import node_table
from gpgm_core.viewing.programs import chosen_entry
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


def _text(run: Run, view: View) -> str:
    return written(chosen_entry(run, view).symbols, view.notation) + "\n"


def _tex(run: Run, view: View) -> str:
    """Return a displayed formula, for a document to take in."""
    entry = chosen_entry(run, view)
    unit = run.outline.unit.capitalize()
    lines = [f"% {unit} {entry.generation}, program {entry.number}: {entry.facts}"]
    if maybe_protected(entry.symbols):
        lines.append("% Operations that may be protected in the run are shown as the plain ones.")
    lines += [r"\[", written(entry.symbols, "latex"), r"\]"]
    return "\n".join(lines) + "\n"


EXHIBITS = [
    Exhibit(
        name="program",
        about="a --program in full, by default the run's best",
        uses=Uses(
            ("program", *BLOCK_OPTIONS),
            ("hide_inert",),
            {"txt": ("program", "notation"), "tex": ("program",)},
        ),
        figure=program_figure,
        table=node_table,
        texts={"txt": _text, "tex": _tex},
        size=sheet_size,
    ),
    Exhibit(
        name="front",
        about="the programs that none beats in both size and fitness",
        uses=Uses(("generation",), ("scale",), {"csv": ("generation", "notation")}),
        figure=front_figure,
        table=front_table,
    ),
]
