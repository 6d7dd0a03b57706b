"""The compiled chain over classification trees. Each move is a script for growing a span of the tree again."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.mcmc.growing import (
    DEPTH,
    DRAW_ALL,
    DRAW_RULE,
    DRAW_THRESHOLD,
    END,
    FEATURE,
    LEAF,
    LIKELIHOOD,
    POINTS,
    PRIOR,
    START,
    THRESHOLD,
    Space,
    grow,
    uniform,
)

ACCEPTED, CHANGED = 1, 2
_REGROW, _CHANGE, _NUDGE, _SWAP = range(4)


class Moves(NamedTuple):
    sequential: bool
    local: bool
    powers: np.ndarray  # of the likelihood, one for each temperature
    correction: float = 1.0  # the power of N(T)/N(T'). Any other value gives the wrong posterior


@njit(cache=True, nogil=True)
def run(
    space: Space,
    moves: Moves,
    rules: np.ndarray,
    sizes: np.ndarray,
    first: int,
    steps: int,
    thin: int,
    rng: np.ndarray,
) -> tuple:
    """Advance a chain whose trees are ``rules[temperature, :sizes[temperature]]``, and leave the last ones there.

    A size of 0 starts from the prior. Returns, for the cold tree: each step's log-likelihood; its flags, leaves and
    root rule; the rules of every ``thin``-th tree, end to end; and the rules of the best.
    """
    n_rows, (heats, most, _) = len(space.labels), rules.shape
    nodes, logs, rows = (
        np.empty((heats, most, 6), np.int32),
        np.empty((heats, most, 2)),
        np.empty((heats, n_rows), np.uint32),
    )
    new_nodes, new_logs, new_rows = (
        np.empty((most, 6), np.int32),
        np.empty((most, 2)),
        np.empty(n_rows, np.uint32),
    )
    script, pending = np.empty((most, 2), np.int32), np.zeros((most + 1, 3), np.int32)
    work = np.zeros((4, max(n_rows, len(space.codes), space.n_classes) + 1), np.int32)
    likelihoods, tree_at = np.empty(heats), np.arange(heats)
    for tree in range(heats):
        for row in range(n_rows):
            rows[tree, row] = row
        pending[0, 0], pending[0, 1], pending[0, 2] = 0, n_rows, 0
        sizes[tree] = grow(
            space,
            rules[tree],
            sizes[tree],
            pending,
            1,
            rows[tree],
            nodes[tree],
            logs[tree],
            work,
            rng,
            moves.local,
        )
        likelihoods[tree] = _total(logs[tree], LIKELIHOOD, 0, sizes[tree])
    trace, events = np.empty(steps), np.empty((steps, 4), np.int32)
    kept, last, best = (
        [np.int32(0) for _ in range(0)],
        nodes[0, : sizes[0], :2].copy(),
        nodes[0, : sizes[0], :2].copy(),
    )
    highest = -np.inf
    for step in range(steps):
        accepted, cold = False, tree_at[0]
        for heat in range(heats):
            tree = tree_at[heat]
            own, size = nodes[tree], sizes[tree]
            move = 1 + int(3 * uniform(rng)) if moves.local and uniform(rng) < 0.5 else _REGROW
            node, stop, scripted = _propose(own, size, move, moves.sequential, script, rng)
            if node < 0:
                continue
            top, start, end = (
                _subtrees(own, node, stop, pending),
                own[node, START],
                own[stop - 1, END],
            )
            for at in range(np.uint64(start), np.uint64(end)):
                new_rows[at] = rows[tree, at]
            count = grow(
                space,
                script,
                scripted,
                pending,
                top,
                new_rows,
                new_nodes,
                new_logs,
                work,
                rng,
                moves.local,
            )
            if count < 0:
                continue
            ratio = moves.powers[heat] * (
                _total(new_logs, LIKELIHOOD, 0, count) - _total(logs[tree], LIKELIHOOD, node, stop)
            )
            if move == _REGROW:
                points = _total(own, POINTS, 0, size)
                ratio += moves.correction * math.log(
                    points
                    / (
                        points
                        - _total(own, POINTS, node, stop)
                        + _total(new_nodes, POINTS, 0, count)
                    )
                )
            else:  # a rule that was drawn from the prior cancels against it
                skip = int(move == _CHANGE)
                ratio += _total(new_logs, PRIOR, skip, count) - _total(
                    logs[tree], PRIOR, node + skip, stop
                )
            if ratio >= 0 or uniform(rng) < math.exp(ratio):
                _splice(own, size, node, stop, new_nodes, count)
                _splice(logs[tree], size, node, stop, new_logs, count)
                for at in range(np.uint64(start), np.uint64(end)):
                    rows[tree, at] = new_rows[at]
                sizes[tree] += count - (stop - node)
                likelihoods[tree] = _total(logs[tree], LIKELIHOOD, 0, sizes[tree])
                accepted |= heat == 0
        for heat in range((first + step) % 2, heats - 1, 2):
            a, b = tree_at[heat], tree_at[heat + 1]
            if uniform(rng) < math.exp(
                min(
                    0.0,
                    (moves.powers[heat] - moves.powers[heat + 1])
                    * (likelihoods[b] - likelihoods[a]),
                )
            ):
                tree_at[heat], tree_at[heat + 1] = b, a
        tree = tree_at[0]
        changed = (accepted or tree != cold) and _differs(nodes[tree], sizes[tree], last)
        if changed:
            last = nodes[tree, : sizes[tree], :2].copy()
        if likelihoods[tree] > highest:
            highest, best = likelihoods[tree], last
        trace[step], events[step, 0], events[step, 1] = (
            likelihoods[tree],
            ACCEPTED * accepted + CHANGED * changed,
            len(last) // 2 + 1,
        )
        events[step, 2], events[step, 3] = last[0, FEATURE], last[0, THRESHOLD]
        if (first + step) % thin == 0:
            for node in range(len(last)):
                kept.append(last[node, FEATURE])
                kept.append(last[node, THRESHOLD])
    lengths = sizes.copy()
    for heat in range(heats):
        sizes[heat] = lengths[tree_at[heat]]
        for node in range(sizes[heat]):
            rules[heat, node, 0], rules[heat, node, 1] = (
                nodes[tree_at[heat], node, FEATURE],
                nodes[tree_at[heat], node, THRESHOLD],
            )
    return trace, events, np.array(kept).reshape((-1, 2)), best


@njit(cache=True, nogil=True)
def _propose(
    nodes: np.ndarray, size: int, move: int, sequential: bool, script: np.ndarray, rng: np.ndarray
) -> tuple[int, int, int]:
    """Write a move's script. Return the span of nodes that it replaces, or -1 to stay, and the script's length."""
    if move == _REGROW:
        points = int(_total(nodes, POINTS, 0, size))
        if not points:
            return -1, 0, 0
        node, point = 0, int(uniform(rng) * points)
        while point >= nodes[node, POINTS]:
            node, point = node + 1, point - nodes[node, POINTS]
        script[0, 0], script[0, 1] = (
            (DRAW_ALL, DRAW_RULE, nodes[node, FEATURE] + 0)[point],
            DRAW_THRESHOLD,
        )
        return node, size if sequential else _after(nodes, size, node), 1
    node, skipped = 0, int(uniform(rng) * (size // 2))
    while node < size and (nodes[node, FEATURE] == LEAF or skipped):
        node, skipped = node + 1, skipped - (nodes[node, FEATURE] != LEAF)
    if node == size or (move == _SWAP and not node):
        return -1, 0, 0
    root = node
    while move == _SWAP and nodes[root, DEPTH] >= nodes[node, DEPTH]:
        root -= 1
    stop = _after(nodes, size, root)
    for at in range(root, stop):
        script[at - root, 0], script[at - root, 1] = nodes[at, FEATURE], nodes[at, THRESHOLD]
    if move == _CHANGE:
        script[0, 0] = DRAW_RULE
    elif move == _NUDGE:
        script[0, 1] += (1 + int(5 * uniform(rng))) * (1 if uniform(rng) < 0.5 else -1)
        if script[0, 1] < 0:
            return -1, 0, 0
    else:
        for child in (
            root + 1,
            _after(nodes, size, root + 1),
        ):  # the node itself, and a sibling with the same rule
            if (
                nodes[child, FEATURE] == nodes[node, FEATURE]
                and nodes[child, THRESHOLD] == nodes[node, THRESHOLD]
            ):
                script[child - root, 0], script[child - root, 1] = (
                    nodes[root, FEATURE],
                    nodes[root, THRESHOLD],
                )
        script[0, 0], script[0, 1] = nodes[node, FEATURE], nodes[node, THRESHOLD]
    return root, stop, stop - root


@njit(cache=True, nogil=True)
def _after(nodes: np.ndarray, size: int, node: int) -> int:
    """Return the node that follows a subtree."""
    following = node + 1
    while following < size and nodes[following, DEPTH] > nodes[node, DEPTH]:
        following += 1
    return following


@njit(cache=True, nogil=True)
def _subtrees(nodes: np.ndarray, node: int, stop: int, pending: np.ndarray) -> int:
    """Stack the subtrees that make up a span, with the first on top, and return their number."""
    top = 0
    while node < stop:
        for at in range(top, 0, -1):
            pending[at, 0], pending[at, 1], pending[at, 2] = (
                pending[at - 1, 0],
                pending[at - 1, 1],
                pending[at - 1, 2],
            )
        pending[0, 0], pending[0, 1], pending[0, 2] = (
            nodes[node, START],
            nodes[node, END],
            nodes[node, DEPTH],
        )
        top, node = top + 1, _after(nodes, stop, node)
    return top


@njit(cache=True, nogil=True)
def _total(values: np.ndarray, column: int, start: int, stop: int) -> float:
    total = 0.0
    for at in range(start, stop):
        total += values[at, column]
    return total


@njit(cache=True, nogil=True)
def _splice(
    values: np.ndarray, size: int, start: int, stop: int, new: np.ndarray, count: int
) -> None:
    shift = count - (stop - start)
    for offset in range(size - stop if shift else 0):
        at = size - 1 - offset if shift > 0 else stop + offset
        for column in range(values.shape[1]):
            values[at + shift, column] = values[at, column]
    for at in range(count):
        for column in range(values.shape[1]):
            values[start + at, column] = new[at, column]


@njit(cache=True, nogil=True)
def _differs(nodes: np.ndarray, size: int, rules: np.ndarray) -> bool:
    different = size != len(rules)
    for node in range(0 if different else size):
        different |= (nodes[node, FEATURE] != rules[node, 0]) | (
            nodes[node, THRESHOLD] != rules[node, 1]
        )
    return different
