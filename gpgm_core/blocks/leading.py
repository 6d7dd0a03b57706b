"""Choosing the few blocks that tell most about what spread in a run.

A block's *gain* is how far its share lies above its share in the first generation, summed over the
generations. So a block ranks high if it spreads early, far and for long. Two rules then thin the
list: a *fragment* gives way to the larger block that nearly all its copies lie in, and a listed
block is followed by only a few of its *extensions*, the larger blocks that hold it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.blocks import walks
from gpgm_core.blocks.patterns import Pattern
from gpgm_core.blocks.subtrees import Sameness, Subtrees
from gpgm_core.trees.population import Symbol

MOST_LISTED = 8
LARGEST_BLOCK = 25  # in nodes
COMMON_SHARE = 0.02  # A lower share counts as 0 in choosing.
LEAST_RISE = 0.05

_MOST_CANDIDATES = 400
_FRAGMENT_SHARE = 0.9
_MOST_EXTENSIONS = 2


class Common(NamedTuple):
    """A block in one generation, with its share and its mean number of copies in an individual."""

    symbols: tuple[Symbol, ...]
    share: float
    copies: float


Census = dict[int, Common]
"""A generation's common blocks, by their identities."""


def census(subtrees: Subtrees) -> Census:
    population = subtrees.population
    nodes = np.flatnonzero((subtrees.sizes > 1) & (subtrees.sizes <= LARGEST_BLOCK))
    identities = subtrees.identities[nodes]
    holders, occurrences = walks.tally(identities, subtrees.programs[nodes], population.copies)
    individuals = len(population)
    common = {}
    for index in np.flatnonzero(holders >= max(2, COMMON_SHARE * individuals)).tolist():
        node = nodes[index]
        codes = population.nodes[node : node + subtrees.sizes[node]].tolist()
        symbols = tuple(population.symbols[code] for code in codes)
        share = holders[index] / individuals
        common[int(identities[index])] = Common(symbols, share, occurrences[index] / individuals)
    return common


def leading(censuses: Sequence[Census], sameness: Sameness) -> list[Pattern]:
    """Return the leading blocks of successive generations. Those of only one are its commonest."""
    start = censuses[0] if len(censuses) > 1 else {}
    gains: dict[int, float] = defaultdict(float)
    copies: dict[int, float] = defaultdict(float)
    risen = {}
    for generation in censuses:
        for identity, block in generation.items():
            rise = block.share - (start[identity].share if identity in start else 0)
            gains[identity] += max(rise, 0)
            copies[identity] += block.copies
            if rise >= LEAST_RISE:
                risen[identity] = block.symbols

    ranked = sorted(risen, key=lambda identity: (-gains[identity], identity))[:_MOST_CANDIDATES]
    candidates = [Pattern(_in_order(risen[identity], sameness), sameness) for identity in ranked]
    fragments = _fragments(candidates, copies)
    wholes = [block for block in candidates if block.identities[0] not in fragments]
    return _with_few_extensions(wholes)


def _fragments(blocks: list[Pattern], copies: dict[int, float]) -> set[int]:
    """Return the identities of which nearly all copies lie in one of these larger blocks."""
    fragments = set()
    for block in blocks:
        whole, *parts = block.identities
        for part, count in Counter(parts).items():
            if part in copies and count * copies[whole] >= _FRAGMENT_SHARE * copies[part]:
                fragments.add(part)
    return fragments


def _with_few_extensions(ranked: list[Pattern]) -> list[Pattern]:
    listed: list[Pattern] = []
    extensions: dict[int, int] = {}  # How many each listed block has in the list.
    for block in ranked:
        held = extensions.keys() & block.identities
        if any(extensions[part] >= _MOST_EXTENSIONS for part in held):
            continue
        for part in held:
            extensions[part] += 1
        extensions[block.identities[0]] = 0
        listed.append(block)
    return listed[:MOST_LISTED]


def _in_order(symbols: Sequence[Symbol], sameness: Sameness) -> tuple[Symbol, ...]:
    """Put the arguments of commutative functions in one order: the larger first, then by name."""
    finished: list[list[Symbol]] = []
    for symbol in reversed(symbols):
        arguments = [finished.pop() for _ in range(symbol.arity)]
        if sameness.commutes(symbol):
            arguments.sort(key=lambda argument: (-len(argument), argument))
        below = [node for argument in arguments for node in argument]
        finished.append([sameness.pooled(symbol), *below])
    return tuple(finished[0])
