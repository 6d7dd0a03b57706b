"""ECJ's initialisation, selection and variation, for DEAP's trees.

DEAP's stock operators give other populations: far smaller first programs, with many duplicates. These take
an explicit random generator and never change their arguments, so offspring share unchanged trees.
"""

from functools import lru_cache
from operator import attrgetter
from random import Random
from typing import NamedTuple

import numpy as np
from deap import gp
from deap.gp import PrimitiveTree as Tree

from gpgm_core.settings import Evolution

_arity = attrgetter("arity")


class Point(NamedTuple):
    """A subtree: its span in prefix order, the depth of its root and its own height."""

    start: int
    end: int
    depth: int
    height: int


@lru_cache(maxsize=4096)
def _points(arities: bytes) -> tuple[list[Point], list[Point]]:
    """Return the subtrees rooted at functions and at leaves. Populations have far fewer shapes than trees."""
    depths, waiting = [], [0]
    for arity in arities:
        depths.append(waiting.pop())
        waiting += [depths[-1] + 1] * arity
    functions: list[Point] = []
    leaves: list[Point] = []
    below: list[Point] = []
    for start in reversed(range(len(arities))):
        end, height = start + 1, 0
        for _ in range(arities[start]):
            child = below.pop()
            end, height = child.end, max(height, child.height + 1)
        below.append(Point(start, end, depths[start], height))
        (functions if height else leaves).append(below[-1])
    return functions, leaves


def pick_point(tree: Tree, rng: Random, settings: Evolution) -> Point:
    """Pick a function (the root included) with the set chance, else a leaf."""
    functions, leaves = _points(bytes(map(_arity, tree)))
    points = functions if functions and rng.random() < settings.function_chance else leaves
    return points[int(rng.random() * len(points))]


def random_tree(primitives: gp.PrimitiveSet, depth: int, full: bool, rng: Random) -> Tree:
    """Build a full tree, or grow one by drawing every node, the root too, uniformly from all symbols."""
    functions, terminals = primitives.primitives[object], primitives.terminals[object]
    inner = functions if full else functions + terminals
    tree, waiting = Tree([]), [depth]
    while waiting:
        room = waiting.pop()
        choices = inner if room else terminals
        node = choices[int(rng.random() * len(choices))]
        tree.append(node() if callable(node) else node)  # an ephemeral constant is drawn anew
        waiting += [room - 1] * tree[-1].arity
    return tree


def ramped_half_and_half(
    primitives: gp.PrimitiveSet, rng: Random, settings: Evolution
) -> list[Tree]:
    """Build generation 0. A duplicate is redrawn whole, with a new depth and method."""
    deepest = min(settings.init_max_depth, settings.max_depth)
    trees, seen = [], set()
    for _ in range(settings.population):
        for _ in range(settings.duplicate_retries + 1):
            depth = rng.randint(settings.init_min_depth, deepest)
            tree = random_tree(primitives, depth, rng.random() >= settings.grow_chance, rng)
            if (key := tuple(map(id, tree))) not in seen:
                break
        seen.add(key)
        trees.append(tree)
    return trees


def numpy_generator(rng: Random) -> np.random.Generator:
    """Return a NumPy generator whose seed is drawn from ``rng``."""
    return np.random.default_rng(rng.getrandbits(64))


def tournaments(errors: np.ndarray, count: int, rng: Random, settings: Evolution) -> list[int]:
    """Return the winners of ``count`` tournaments with replacement. A tie goes to the first one drawn."""
    draw = np.random.default_rng(rng.getrandbits(64))
    winners = draw.integers(len(errors), size=count)
    for _ in range(settings.tournament - 1):
        rivals = draw.integers(len(errors), size=count)
        winners = np.where(errors[rivals] < errors[winners], rivals, winners)
    return winners.tolist()


def crossover(first: Tree, second: Tree, rng: Random, settings: Evolution) -> tuple[Tree, Tree]:
    """Swap two subtrees, in one try. A child that would be too deep is a copy of its own parent."""
    here, there = pick_point(first, rng, settings), pick_point(second, rng, settings)
    return (
        _graft(first, here, second[there.start : there.end], there.height, settings),
        _graft(second, there, first[here.start : here.end], here.height, settings),
    )


def mutation(
    tree: Tree, primitives: gp.PrimitiveSet, rng: Random, settings: Evolution
) -> tuple[Tree]:
    """Replace a subtree with one grown regardless of the room left, in one try."""
    point = pick_point(tree, rng, settings)
    subtree = random_tree(primitives, settings.mutation_depth, False, rng)
    return (_graft(tree, point, subtree, subtree.height, settings),)


def _graft(tree: Tree, point: Point, subtree: list, height: int, settings: Evolution) -> Tree:
    if point.depth + height > settings.max_depth:
        return tree
    return Tree(tree[: point.start] + subtree + tree[point.end :])
