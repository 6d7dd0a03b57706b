"""Applying crossover and mutation, and noting where each child came from."""

import copy
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from gpgm_core.trees.births import (
    CROSSOVER,
    MUTATION,
    NO_PARENT,
    REJECTED_CROSSOVER,
    REJECTED_MUTATION,
    UNKNOWN,
    Birth,
)

Child = tuple[Any, Birth]
"""A tree and its birth. It is a plain tuple, as a run makes very many."""

Operator = Callable[..., Sequence[Any]]

_PARENT_MARK = "_gpgm_parent"


def crossed(mate: Operator, trees: list[Any], first: int, second: int) -> list[Child]:
    """Apply ECJ's crossover, which gives back the parent itself in place of a child too deep."""
    one, other = mate(trees[first], trees[second])
    one_birth = (CROSSOVER, first, second)
    if one is trees[first]:
        one_birth = (REJECTED_CROSSOVER, first, NO_PARENT)
    other_birth = (CROSSOVER, second, first)
    if other is trees[second]:
        other_birth = (REJECTED_CROSSOVER, second, NO_PARENT)
    return [(one, one_birth), (other, other_birth)]


def mutated(mutate: Operator, trees: list[Any], parent: int) -> list[Child]:
    """Apply ECJ's mutation, which gives back the parent itself in place of a child too deep."""
    (tree,) = mutate(trees[parent])
    operator = REJECTED_MUTATION if tree is trees[parent] else MUTATION
    return [(tree, (operator, parent, NO_PARENT))]


def varied_copies(
    operator: Operator, clone: Callable[[Any], Any], trees: list[Any], *parents: int
) -> list[Child]:
    """Apply a user's operator to copies, which it may change, and clear the children's fitness.

    The order of the children does not tell their parents: DEAP's ``staticLimit`` replaces a child
    with a copy of either parent. So each copy bears its parent's index while the operator works.
    """
    copies = [clone(trees[parent]) for parent in parents]
    for tree, parent in zip(copies, parents, strict=True):
        with suppress(AttributeError):
            setattr(tree, _PARENT_MARK, parent)

    children = []
    for tree in operator(*copies):
        children.append((tree, _birth_of(tree, copies, trees, parents)))
    for tree, _ in children:
        with suppress(AttributeError):
            delattr(tree, _PARENT_MARK)
        if hasattr(tree, "fitness"):
            tree.fitness = copy.copy(tree.fitness)  # A shallow clone shares its parent's.
            del tree.fitness.values
    return children


def _birth_of(child: Any, copies: list[Any], trees: list[Any], parents: tuple[int, ...]) -> Birth:
    """Say where a child of a user's operator came from."""
    first = getattr(child, _PARENT_MARK, UNKNOWN)
    is_replacement = first != UNKNOWN and all(child is not tree for tree in copies)
    was_rejected = is_replacement and child == trees[first]
    if len(parents) == 1:
        return (REJECTED_MUTATION if was_rejected else MUTATION, parents[0], NO_PARENT)
    if was_rejected:
        return (REJECTED_CROSSOVER, first, NO_PARENT)
    if first == UNKNOWN:
        return (CROSSOVER, UNKNOWN, UNKNOWN)
    second = parents[1] if first == parents[0] else parents[0]
    return (CROSSOVER, first, second)
