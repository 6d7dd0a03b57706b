"""ECJ's initialisation, selection and variation, for DEAP's trees.

DEAP's stock operators give other populations: far smaller first programs, with many duplicates.
The operators here take an explicit random generator. They never change their arguments, so
offspring can share the trees that did not change.
"""

from functools import lru_cache
from operator import attrgetter
from random import Random
from typing import NamedTuple

import numpy as np
from deap import gp
from deap.gp import PrimitiveTree as Tree

from gpgm_core.settings import Evolution

_CACHED_SHAPES = 4096
_NUMPY_SEED_BITS = 64
_arity_of = attrgetter("arity")


class Point(NamedTuple):
    """A subtree: its span in prefix order, the depth of its root and its own height."""

    start: int
    end: int
    depth: int
    height: int


class _Points(NamedTuple):
    """The subtrees of a tree, by what is at their roots. Both are in reverse prefix order."""

    functions: list[Point]
    leaves: list[Point]


@lru_cache(maxsize=_CACHED_SHAPES)
def _points(arities: bytes) -> _Points:
    """Return the subtrees of a shape. Caching pays, as there are far fewer shapes than trees."""
    depths = _depths(arities)
    functions = []
    leaves = []
    stack: list[Point] = []  # These subtrees wait for their tree parent, the leftmost on top.
    for start in reversed(range(len(arities))):
        end = start + 1
        height = 0
        for _ in range(arities[start]):
            child = stack.pop()
            end = child.end
            height = max(height, child.height + 1)
        point = Point(start, end, depths[start], height)
        stack.append(point)
        if height:
            functions.append(point)
        else:
            leaves.append(point)
    return _Points(functions, leaves)


def _depths(arities: bytes) -> list[int]:
    """Return the depth of each node of one tree."""
    depths = []
    depths_to_come = [0]
    for arity in arities:
        depth = depths_to_come.pop()
        depths.append(depth)
        depths_to_come += [depth + 1] * arity
    return depths


def pick_point(tree: Tree, rng: Random, settings: Evolution) -> Point:
    """Pick a function (the root included) with the set chance, and otherwise a leaf."""
    shape = bytes(map(_arity_of, tree))
    functions, leaves = _points(shape)
    picks_function = bool(functions) and rng.random() < settings.function_chance
    points = functions if picks_function else leaves
    return points[int(rng.random() * len(points))]


def random_tree(primitives: gp.PrimitiveSet, depth: int, full: bool, rng: Random) -> Tree:
    """Build a full tree or else grow one, in which even the root may be any symbol.

    Every node is drawn uniformly from the symbols that are allowed there.
    """
    functions = primitives.primitives[object]
    terminals = primitives.terminals[object]
    inner_choices = functions if full else functions + terminals
    tree = Tree([])
    rooms = [depth]  # Each node still to be drawn has room for this many levels below it.
    while rooms:
        room = rooms.pop()
        choices = inner_choices if room else terminals
        node = choices[int(rng.random() * len(choices))]
        if callable(node):  # An ephemeral constant is drawn anew each time.
            node = node()
        tree.append(node)
        rooms += [room - 1] * node.arity
    return tree


def ramped_half_and_half(
    primitives: gp.PrimitiveSet,
    rng: Random,
    settings: Evolution,
) -> list[Tree]:
    """Build generation 0. A duplicate is drawn again, with a new depth and way of building."""
    max_depth = min(settings.init_max_depth, settings.max_depth)
    trees = []
    seen = set()
    for _ in range(settings.population):
        for _ in range(settings.duplicate_retries + 1):
            depth = rng.randint(settings.init_min_depth, max_depth)
            full = rng.random() >= settings.grow_chance
            tree = random_tree(primitives, depth, full, rng)
            node_ids = tuple(map(id, tree))
            if node_ids not in seen:
                break
        seen.add(node_ids)
        trees.append(tree)
    return trees


def numpy_generator(rng: Random) -> np.random.Generator:
    """Return a NumPy generator whose seed is drawn from ``rng``."""
    return np.random.default_rng(rng.getrandbits(_NUMPY_SEED_BITS))


def tournaments(errors: np.ndarray, count: int, rng: Random, settings: Evolution) -> list[int]:
    """Return the winners of ``count`` tournaments with replacement. The first drawn wins a tie."""
    generator = numpy_generator(rng)
    winners = generator.integers(len(errors), size=count)
    for _ in range(settings.tournament - 1):
        rivals = generator.integers(len(errors), size=count)
        winners = np.where(errors[rivals] < errors[winners], rivals, winners)
    return winners.tolist()


def crossover(first: Tree, second: Tree, rng: Random, settings: Evolution) -> tuple[Tree, Tree]:
    """Swap two subtrees, in one try. A child that would be too deep is a copy of its own parent."""
    first_point = pick_point(first, rng, settings)
    second_point = pick_point(second, rng, settings)
    first_subtree = first[first_point.start : first_point.end]
    second_subtree = second[second_point.start : second_point.end]
    return (
        _graft(first, first_point, second_subtree, second_point.height, settings),
        _graft(second, second_point, first_subtree, first_point.height, settings),
    )


def mutation(
    tree: Tree,
    primitives: gp.PrimitiveSet,
    rng: Random,
    settings: Evolution,
) -> tuple[Tree]:
    """Replace a subtree with one that is grown regardless of the room left, in one try."""
    point = pick_point(tree, rng, settings)
    subtree = random_tree(primitives, settings.mutation_depth, full=False, rng=rng)
    child = _graft(tree, point, subtree, subtree.height, settings)
    return (child,)


def _graft(tree: Tree, point: Point, subtree: list, height: int, settings: Evolution) -> Tree:
    """Return a tree with this subtree at the point, or the same tree if that would be too deep."""
    if point.depth + height > settings.max_depth:
        return tree
    return Tree(tree[: point.start] + subtree + tree[point.end :])
