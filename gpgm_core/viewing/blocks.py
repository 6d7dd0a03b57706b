"""A run's building blocks, as a view asks for them.

Shares are of the individuals that the run analyses. What is counted in a generation is kept, so a
run that grows pays only for its new generations.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.blocks import leading, walks
from gpgm_core.blocks.patterns import Pattern
from gpgm_core.blocks.reading import LackingConstantError, LackingSymbolError, Vocabulary
from gpgm_core.blocks.subtrees import ANY_CONSTANT, Sameness, Subtrees
from gpgm_core.errors import GpgmError
from gpgm_core.trees.notations import written
from gpgm_core.trees.population import Population, Symbol, to_lisp
from gpgm_core.trees.walks import locate
from gpgm_core.viewing.twins import inert_and_live
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sweeps import sweep_cache

_BLOCKS_KEPT = 32  # whose curves stay in memory, however long the run

_LISTED = (
    "block",
    "pattern",
    "size",
    "share",
    "peak_share",
    "peak_generation",
    "first_generation",
    "half_generation",
    "places",
    "inert",
    "live",
    "unknown",
)


class Placement(NamedTuple):
    """Where a block's copies sit in one generation.

    Attributes:
        share: The share of the individuals that hold it.
        by_position: The share of the individuals that have a copy rooted at each position.
        outside: The share of its copies that are rooted outside the prototype tree.
    """

    share: float
    by_position: list[float]
    outside: float


# Reading and writing blocks.


def pattern_of(run: Run, view: View) -> Pattern:
    """Return the view's block. One that cannot be read, or that the run cannot have, is refused."""
    if view.block is None:
        raise GpgmError("Choose a block, as in mul(x0, ?).")
    return _read(run, view.block, sameness_of(run, view))


def matches_in(run: Run, view: View, programs: Sequence[Sequence[Symbol]]) -> list[np.ndarray]:
    """Say for each node of each program whether the view's block is rooted there."""
    codes: dict[Symbol, int] = {}
    coded = []
    for program in programs:
        coded.append(tuple(codes.setdefault(symbol, len(codes)) for symbol in program))
    population = Population.of(list(codes), coded)
    matches = pattern_of(run, view).matches(population)
    by_program = np.split(matches, population.starts[1:-1])
    return [by_program[member] for member in population.members]


def check(run: Run, view: View) -> None:
    """Refuse a view whose block or commutative functions do not suit the run."""
    sameness_of(run, view)
    if view.block is not None:
        pattern_of(run, view)


def sameness_of(run: Run, view: View) -> Sameness:
    if view.commutative is None:
        return Sameness(None, view.pool_constants)
    return _vocabulary(run).sameness(view.commutative, view.pool_constants)


def name_of(run: Run, block: Pattern, view: View) -> str:
    """Write a block in the view's notation."""
    if view.notation == "latex":
        return written(_vocabulary(run).spelled(block), "latex")
    return text_of(run, block, view)


def text_of(run: Run, block: Pattern, view: View) -> str:
    """Write a block so that it is read back: in the view's notation if that does, else in Lisp."""
    symbols = _vocabulary(run).spelled(block)
    if view.notation != "lisp":
        text = written(symbols, view.notation)
        with suppress(GpgmError):
            if _read(run, text, block.sameness).identities[0] == block.identities[0]:
                return text
    return to_lisp(symbols)


def _read(run: Run, text: str, sameness: Sameness) -> Pattern:
    try:
        return _vocabulary(run).pattern(text, sameness)
    except LackingConstantError:
        return _whole_vocabulary(run, tuple(run.finished())).pattern(text, sameness)


def _vocabulary(run: Run) -> Vocabulary:
    """The prototype tree usually names all symbols but constants, which spares reading the run."""
    alphabet = run.prototype.alphabet
    if alphabet.others:
        return _whole_vocabulary(run, tuple(run.finished()))
    return Vocabulary(alphabet.named)


@lru_cache(maxsize=8)
def _whole_vocabulary(run: Run, generations: tuple[int, ...]) -> Vocabulary:
    symbols = set(run.prototype.alphabet.named)
    for generation in generations:
        symbols.update(_used_symbols(run, generation))
    return Vocabulary(symbols)


@sweep_cache(entries=1024)
def _used_symbols(run: Run, generation: int) -> list[Symbol]:
    return run.population(generation).used_symbols


# Blocks over the generations.


def followed(run: Run, view: View) -> list[Pattern]:
    """Return the view's block or, without one, the leading blocks."""
    if view.block is not None:
        return [pattern_of(run, view)]
    return leading_blocks(run, view)


def leading_blocks(run: Run, view: View) -> list[Pattern]:
    return _leading(run, tuple(run.finished()), sameness_of(run, view))


def generations_until(run: Run, view: View) -> tuple[int, ...]:
    """Return the finished generations, up to and with the view's."""
    now = run.result(view.generation).generation
    return tuple(generation for generation in run.finished() if generation <= now)


def leader(run: Run, view: View) -> Pattern | None:
    """Return the block that would lead if the run had ended with the view's generation."""
    blocks = _leading(run, generations_until(run, view), sameness_of(run, view))
    return blocks[0] if blocks else None


def count_for_leader(run: Run, view: View, seconds: float) -> bool:
    """Spend about this long on finding the leader and its shares, and say whether that is done.

    The next call goes on from there, so a page need not wait for the whole of a long run.
    """
    deadline = time.monotonic() + seconds
    generations = generations_until(run, view)
    sameness = sameness_of(run, view)
    for generation in generations:
        _census(run, generation, sameness)
        if time.monotonic() > deadline:
            return False
    block = leader(run, view)
    if block is None:
        return True
    for generation in generations:
        share_in(run, generation, block)
        if time.monotonic() > deadline:
            return False
    return True


def shares(run: Run, blocks: Sequence[Pattern]) -> list[list[float]]:
    """Return ``[block][generation]``, for the finished generations."""
    curves: list[list[float]] = [[] for _ in blocks]
    for generation in run.finished():  # In this order, each generation is read only once.
        for curve, block in zip(curves, blocks, strict=True):
            curve.append(share_in(run, generation, block))
    return curves


def same_block_in(other: Run, run: Run, block: Pattern, view: View) -> Pattern | None:
    """Return a run's block in the terms of another run, or None if that lacks its symbols."""
    try:
        return pattern_of(other, view.but(block=text_of(run, block, view)))
    except LackingSymbolError:
        return None


def listing(run: Run, view: View) -> Columns:
    """Describe the leading blocks, and before them the view's block if it is not among them.

    The share, the places and the verdicts of twins are those of the view's generation.
    """
    blocks = leading_blocks(run, view)
    if view.block is not None:
        own = pattern_of(run, view)
        if own.identities[0] not in [block.identities[0] for block in blocks]:
            blocks = [own, *blocks]
    now = run.result(view.generation).generation
    generations = run.finished()
    rows = []
    for block, curve in zip(blocks, shares(run, blocks), strict=True):
        share_at = dict(zip(generations, curve, strict=False))
        names = name_of(run, block, view), text_of(run, block, view)
        course = _course(share_at)
        present = _count_places(run, now, block), *_verdicts(run, now, block)
        rows.append((*names, len(block.symbols), share_at[now], *course, *present))
    return columns_of(_LISTED, rows)


def _course(share_at: dict[int, float]) -> tuple[float, int | None, int | None, int | None]:
    """Return the peak share, and the first generations with it, with any, and with a half."""
    peak = max(share_at.values())
    present = [generation for generation, share in share_at.items() if share]
    at_peak = [generation for generation in present if share_at[generation] == peak]
    at_half = [generation for generation in present if share_at[generation] >= 0.5]
    return peak, min(at_peak, default=None), min(present, default=None), min(at_half, default=None)


@sweep_cache(entries=1024, sweeps=_BLOCKS_KEPT)
def _verdicts(run: Run, generation: int, block: Pattern) -> tuple[float | None, ...]:
    """Return the shares of the copies that are inert, live and unknown."""
    known = inert_and_live(run, generation, block)
    if known is None:
        return None, None, None
    return *known, max(0, 1 - sum(known))


def _count_places(run: Run, generation: int, block: Pattern) -> int:
    subtrees = _subtrees(run, generation, block.sameness)
    return len(np.unique(subtrees.places[block.matches_among(subtrees)]))


@lru_cache(maxsize=32)
def _leading(run: Run, generations: tuple[int, ...], sameness: Sameness) -> list[Pattern]:
    censuses = [_census(run, generation, sameness) for generation in generations]
    return leading.leading(censuses, sameness)


@sweep_cache(entries=2048)
def _census(run: Run, generation: int, sameness: Sameness) -> leading.Census:
    return leading.census(_subtrees(run, generation, sameness))


@sweep_cache(entries=65536, sweeps=_BLOCKS_KEPT)
def share_in(run: Run, generation: int, block: Pattern) -> float:
    subtrees = _subtrees(run, generation, block.sameness)
    return subtrees.share(block.matches_among(subtrees))


@lru_cache(maxsize=4)
def _subtrees(run: Run, generation: int, sameness: Sameness) -> Subtrees:
    return Subtrees(run.analyser.focused(run.population(generation)), sameness)


# Blocks on the prototype tree.


@lru_cache(maxsize=256)
def placement(run: Run, generation: int, block: Pattern) -> Placement:
    subtrees = _subtrees(run, generation, block.sameness)
    population = subtrees.population
    is_copy = block.matches_among(subtrees)
    positions = locate(population.arities, run.prototype.children)[is_copy]
    individuals = population.copies[subtrees.programs[is_copy]]
    inside = positions >= 0
    counts = np.bincount(positions[inside], individuals[inside], len(run.prototype))
    outside = individuals[~inside].sum() / max(individuals.sum(), 1)
    return Placement(subtrees.share(is_copy), (counts / len(population)).tolist(), float(outside))


def positions_in(run: Run, program: Sequence[Symbol], block: Pattern) -> set[int]:
    """Return the positions at which one program has a copy of a block."""
    subtrees = Subtrees.of_program(program, block.sameness)
    positions = locate(subtrees.population.arities, run.prototype.children)
    return set(positions[block.matches_among(subtrees)].tolist()) - {-1}


def cuts_in(run: Run, program: Sequence[Symbol]) -> dict[int, int]:
    """Return the positions at which a program leaves the prototype tree, with the nodes lost."""
    subtrees = Subtrees.of_program(program, Sameness())
    positions = locate(subtrees.population.arities, run.prototype.children)
    cuts: dict[int, int] = {}
    for node in np.flatnonzero(positions >= 0).tolist():
        position = int(positions[node])
        argument = node + 1
        for _ in range(program[node].arity):
            size = int(subtrees.sizes[argument])
            if positions[argument] < 0:
                cuts[position] = cuts.get(position, 0) + size
            argument += size
    return cuts


# Single symbols.


def symbol_use(run: Run) -> Columns:
    """Return each symbol's shares of the individuals and of their nodes, with constants pooled."""
    by_generation = {generation: _uses(run, generation) for generation in run.finished()}
    used = {symbol for uses in by_generation.values() for symbol in uses}
    symbols = sorted(used, key=lambda symbol: (symbol.arity, symbol == ANY_CONSTANT, symbol.name))
    constant_word = _vocabulary(run).constant_word
    rows = []
    for generation, uses in by_generation.items():
        for symbol in symbols:
            name = constant_word if symbol == ANY_CONSTANT else symbol.name
            rows.append((generation, name, symbol.arity, *uses.get(symbol, (0.0, 0.0))))
    return columns_of(("generation", "symbol", "arity", "share", "node_share"), rows)


@sweep_cache(entries=4096)
def _uses(run: Run, generation: int) -> dict[Symbol, tuple[float, float]]:
    sameness = Sameness(pool_constants=True)
    subtrees = _subtrees(run, generation, sameness)
    population = subtrees.population
    holders, occurrences = walks.tally(subtrees.keys, subtrees.programs, population.copies)
    all_nodes = int(occurrences.sum())
    uses = {}
    for node in np.flatnonzero(holders).tolist():
        symbol = sameness.pooled(population.symbols[population.nodes[node]])
        uses[symbol] = int(holders[node]) / len(population), int(occurrences[node]) / all_nodes
    return uses
