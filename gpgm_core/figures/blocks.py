"""The shares of building blocks and of single symbols, generation by generation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from gpgm_core.analysis.measure import Column
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.blocks.leading import LEAST_RISE
from gpgm_core.blocks.patterns import Pattern
from gpgm_core.errors import counted, shortened
from gpgm_core.figures.control import beside_control
from gpgm_core.figures.lines import generation_axis
from gpgm_core.figures.marks import PALETTE, REMARK, Axis, Figure, Key, Line, Size, Stroke
from gpgm_core.figures.study_curves import curve_of
from gpgm_core.viewing import blocks, study_blocks
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

NONE_SPREAD = f"No block's share has risen by {LEAST_RISE * 100:g} points."

_SHARES = Axis("Share of individuals", (0, 1.04))
_LONGEST_NAME = 44  # in letters


def block_shares(run: Run, view: View, _size: Size) -> Figure:
    """The view's block or the leading blocks, and the same blocks in the control."""
    followed = blocks.followed(run, view)
    names = [blocks.name_of(run, block, view) for block in followed]

    def curves(shown: Run, _view: View) -> Figure:
        if shown == run:
            return _curves(run, names, followed)
        theirs = [blocks.same_block_in(shown, run, block, view) for block in followed]
        return _curves(shown, names, theirs)

    figure = beside_control(curves, run, view)
    title = "Leading blocks" if view.block is None else f"Share of {_short(names[0])}"
    return replace(figure, title=title, table=_by_row(figure.table, names, view))


def _curves(run: Run, names: list[str], followed: Sequence[Pattern | None]) -> Figure:
    """A block that the run cannot have is None, and has a share of 0."""
    generations = run.finished()
    possible = [block for block in followed if block]
    curve_of_block = dict(zip(possible, blocks.shares(run, possible), strict=True))
    table: Columns = {"generation": generations}
    lines = []
    for index, (name, block) in enumerate(zip(names, followed, strict=True)):
        curve = curve_of_block[block] if block else [0.0] * len(generations)
        table[str(index)] = curve[: len(generations)]  # The run may have grown meanwhile.
        lines.append(Line(generations, table[str(index)], Stroke(PALETTE[index]), _short(name)))
    legend = [(line.name, line.stroke) for line in lines]
    note = "" if lines else NONE_SPREAD
    return Figure("", generation_axis(run), _SHARES, lines, legend, table, note=note)


def _by_row(by_column: Columns, names: list[str], view: View) -> Columns:
    """Turn a column for each block into a row for each generation and block."""
    prefixes = [""] if view.control is None else ["", "control_"]
    unknown = [None] * len(by_column["generation"])
    rows = []
    for step, generation in enumerate(by_column["generation"]):
        for index, name in enumerate(names):
            shares = [by_column.get(f"{prefix}{index}", unknown)[step] for prefix in prefixes]
            rows.append((generation, name, *shares))
    return columns_of(("generation", "block", *(f"{prefix}share" for prefix in prefixes)), rows)


def symbol_use(run: Run, _view: View, _size: Size) -> Figure:
    """Terminals are solid and functions dashed. Of each kind, the most used are drawn."""
    table = blocks.symbol_use(run)
    generations = sorted(set(table["generation"]))
    curves: dict[tuple[str, int], list[float]] = defaultdict(list)
    for name, arity, share in zip(table["symbol"], table["arity"], table["share"], strict=True):
        curves[name, arity].append(share)

    terminals = {symbol: curve for symbol, curve in curves.items() if not symbol[1]}
    functions = {symbol: curve for symbol, curve in curves.items() if symbol[1]}
    lines = _most_used(generations, terminals, Stroke("", 2.5))
    lines += _most_used(generations, functions, Stroke("", 1.2, "dash"))
    legend: list[Key] = [(line.name, line.stroke) for line in lines]
    if len(lines) < len(curves):
        legend.append((f"{len(curves) - len(lines):,} rarer ones are in the CSV file", REMARK))
    return Figure("Symbol use", generation_axis(run), _SHARES, lines, legend, table)


def _most_used(
    generations: list[int], curves: dict[tuple[str, int], list[float]], stroke: Stroke
) -> list[Line]:
    ranked = sorted(curves, key=lambda symbol: -sum(curves[symbol]))
    drawn = [symbol for symbol in curves if symbol in ranked[: len(PALETTE)]]
    return [
        Line(generations, curves[symbol], stroke._replace(colour=colour), _short(symbol[0]))
        for symbol, colour in zip(drawn, PALETTE, strict=False)
    ]


def share_by_treatment(study: Study, view: View, _size: Size) -> Figure:
    view = study_blocks.with_block(study, view)
    column = Column("block", f"Share of {_short(str(view.block))}", _SHARES.title, "blocks")
    figure = curve_of(study, view, column, study_blocks.shares(study, view))
    legend = list(figure.legend)
    lacking = study_blocks.runs_without(study, view)
    if lacking:
        legend.append((f"0 in {counted(len(lacking), 'run')} without its symbols", REMARK))
    names = [view.block] * len(figure.table["treatment"])
    return replace(figure, legend=legend, table=figure.table | {"block": names})


def _short(name: str) -> str:
    return shortened(name, _LONGEST_NAME)
