"""Spelling a program out from left to right, in linear time and without recursion."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import TypeVar

from gpgm_core.trees.population import Symbol

Piece = TypeVar("Piece")


class Binding(IntEnum):
    """How tightly a written subtree holds together. A looser one needs brackets sooner."""

    LOGIC = 0
    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    WHOLE = 5


def arguments_of(program: Sequence[Symbol]) -> list[list[int]]:
    """Return, for each node of a program in prefix order, the nodes that are its arguments."""
    arguments: list[list[int]] = [[] for _ in program]
    waiting: list[int] = []  # A node is here once for each argument that it still lacks.
    for node, symbol in enumerate(program):
        if waiting:
            arguments[waiting.pop()].append(node)
        waiting += [node] * symbol.arity
    return arguments


def depths_of(arguments: Sequence[Sequence[int]]) -> list[int]:
    """Return each node's depth, which is 0 at the root."""
    depths = [0] * len(arguments)
    for node, children in enumerate(arguments):
        for child in children:
            depths[child] = depths[node] + 1
    return depths


def ends_of(arguments: Sequence[Sequence[int]]) -> list[int]:
    """Return for each node the index after the last node of its subtree."""
    ends = [0] * len(arguments)
    for node in reversed(range(len(arguments))):
        children = arguments[node]
        ends[node] = ends[children[-1]] if children else node + 1
    return ends


def spelled(pieces_of: Callable[[int], Sequence[Piece | int]]) -> list[Piece]:
    """Return a whole program's pieces. Among one node's pieces, a number stands for a subtree."""
    pieces: list[Piece] = []
    to_come: list[Piece | int] = [0]
    while to_come:
        piece = to_come.pop()
        if isinstance(piece, int):
            to_come += reversed(pieces_of(piece))
        else:
            pieces.append(piece)
    return pieces


def separated(parts: Iterable[Sequence[Piece | int]], separator: Piece) -> list[Piece | int]:
    """Return the pieces of several parts, with a separator between each two parts."""
    pieces: list[Piece | int] = []
    for part in parts:
        pieces += [separator, *part]
    return pieces[1:]
