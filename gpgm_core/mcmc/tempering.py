"""The compiled chain over trees.

A chain has a tree at each temperature. In a step, every tree tries one move, and then neighbouring
temperatures try to trade trees. Only the tree at the cold temperature, 0, is recorded.

The arrays are allocated in Python, which leaves Numba less to compile.
"""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import helper, inlined_helper, kernel
from gpgm_core.mcmc.growing import DRAW_ALL, INVALID, Scratch, grow, new_scratch
from gpgm_core.mcmc.guide import Guide, new_guide
from gpgm_core.mcmc.moves import Moves, log_odds, pick_move, write_script
from gpgm_core.mcmc.nodes import (
    FEATURE,
    NODE,
    THRESHOLD,
    copy_into,
    log_likelihood,
    rules_of,
    same_tree,
    splice,
)
from gpgm_core.mcmc.records import (
    ACCEPTED,
    CHANGED,
    FLAGS,
    N_EVENT_COLUMNS,
    N_LEAVES,
    ROOT_SYMBOL,
    ROOT_THRESHOLD,
    Stretch,
)
from gpgm_core.mcmc.space import Space
from gpgm_core.mcmc.splitmix import uniform

_COLD = 0


class _Ladder(NamedTuple):
    """A chain's trees. Each stays in its own slot, so that a trade changes only ``slots``.

    Attributes:
        slots: The slot of the tree at each temperature.
        nodes: ``[slot, node]``, each tree followed by room to grow.
        sizes: The number of nodes in each slot.
        rows: ``[slot, index]``, each tree's permutation of the table's rows.
        log_likelihoods: That of the tree in each slot.
    """

    slots: np.ndarray
    nodes: np.ndarray
    sizes: np.ndarray
    rows: np.ndarray
    log_likelihoods: np.ndarray


class _Proposal(NamedTuple):
    """Where a move grows its span, so that the tree is untouched until the move is accepted.

    Attributes:
        nodes: First the move's script, and then the nodes that were grown from it.
        rows: The span's rows, at the same indices as in the tree's own permutation.
        guide: Draws the rules of the guided moves.
    """

    nodes: np.ndarray
    rows: np.ndarray
    guide: Guide


class _History(NamedTuple):
    """What is recorded of the cold tree.

    Attributes:
        log_likelihoods: Its log-likelihood after each step.
        events: ``[step, column]``, as in a ``Stretch``.
        latest: Its nodes after the latest step, followed by spare room.
        best: Its nodes when its log-likelihood was highest, followed by spare room.
    """

    log_likelihoods: np.ndarray
    events: np.ndarray
    latest: np.ndarray
    best: np.ndarray


def advance(
    space: Space, moves: Moves, steps: range, thin: int, state: np.ndarray | None, rng: np.ndarray
) -> Stretch:
    """Take these steps of a chain, and keep the cold tree of every ``thin``-th.

    Args:
        state: ``[temperature, node]``, the rules of each temperature's tree, filled up with
            DRAW_ALL. Without it, the trees are drawn from the prior.
        rng: The state of the random numbers.
    """
    ladder = _new_ladder(space, len(moves.powers), state)
    proposal = _Proposal(
        nodes=np.zeros(space.most_nodes + 2, NODE),  # A script may ask for one split too many.
        rows=np.zeros(len(space.labels), np.uint32),
        guide=new_guide(space),
    )
    history = _History(
        log_likelihoods=np.empty(len(steps)),
        events=np.empty((len(steps), N_EVENT_COLUMNS), np.int32),
        latest=np.empty(space.most_nodes, NODE),
        best=np.empty(space.most_nodes, NODE),
    )
    scratch = new_scratch(space)
    kept, best_size = _run(space, moves, ladder, proposal, history, steps.start, thin, scratch, rng)
    return Stretch(
        log_likelihood=history.log_likelihoods,
        events=history.events,
        trees=kept.reshape(-1, 2),
        best=rules_of(history.best[:best_size]),
        state=_state_of(ladder),
    )


def _new_ladder(space: Space, n_temperatures: int, state: np.ndarray | None) -> _Ladder:
    """Return a ladder whose nodes are only scripts, for the trees of ``state``."""
    all_rows = np.arange(len(space.labels), dtype=np.uint32)
    ladder = _Ladder(
        slots=np.arange(n_temperatures),
        nodes=np.empty((n_temperatures, space.most_nodes), NODE),
        sizes=np.zeros(n_temperatures, np.int64),
        rows=np.tile(all_rows, (n_temperatures, 1)),
        log_likelihoods=np.empty(n_temperatures),
    )
    if state is not None:
        scripts = ladder.nodes[:, : state.shape[1]]
        scripts["feature"] = state[:, :, FEATURE]
        scripts["threshold"] = state[:, :, THRESHOLD]
        ladder.sizes[:] = np.count_nonzero(scripts["feature"] != DRAW_ALL, axis=1)
    return ladder


def _state_of(ladder: _Ladder) -> np.ndarray:
    """Return the rules of each temperature's tree, filled up with DRAW_ALL."""
    state = np.full((len(ladder.slots), ladder.sizes.max(), 2), DRAW_ALL, np.int32)
    for temperature, slot in enumerate(ladder.slots):
        size = ladder.sizes[slot]
        state[temperature, :size] = rules_of(ladder.nodes[slot, :size])
    return state


@kernel
def _run(
    space: Space,
    moves: Moves,
    ladder: _Ladder,
    proposal: _Proposal,
    history: _History,
    first_step: int,
    thin: int,
    scratch: Scratch,
    rng: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Grow the ladder's scripts into trees, and take as many steps as ``history`` has room for.

    Returns:
        The rules of the kept trees as one flat array, and the size of ``history.best``.
    """
    _grow_trees(space, moves.local, ladder, proposal, scratch, rng)
    cold_slot = ladder.slots[_COLD]
    size = ladder.sizes[cold_slot]
    copy_into(history.latest, ladder.nodes[cold_slot, :size])
    kept = []
    best_size = 0
    highest = -np.inf
    for index in range(len(history.events)):
        step = first_step + index
        accepted = False
        for temperature in range(len(ladder.slots)):
            moved = _try_move(space, moves, ladder, temperature, proposal, scratch, rng)
            if temperature == _COLD:
                accepted = moved
        _trade_trees(moves.powers, ladder, step, rng)
        size = _record(ladder, accepted, size, history, index)
        if history.log_likelihoods[index] > highest:
            highest = history.log_likelihoods[index]
            best_size = size
            copy_into(history.best, history.latest[:size])
        if step % thin == 0:
            for node in history.latest[:size]:
                kept.append(node.feature)
                kept.append(node.threshold)
    return np.array(kept), best_size


@inlined_helper
def _grow_trees(
    space: Space,
    needs_prior: bool,
    ladder: _Ladder,
    proposal: _Proposal,
    scratch: Scratch,
    rng: np.ndarray,
) -> None:
    """Grow each slot's script into a whole tree. An empty script gives a tree from the prior."""
    root = proposal.nodes[:1]  # No move needs these nodes yet.
    root[0].start = 0
    root[0].end = len(space.labels)
    root[0].depth = 0
    for slot in range(len(ladder.slots)):
        nodes = ladder.nodes[slot]
        rows = ladder.rows[slot]
        size = grow(space, root, nodes, ladder.sizes[slot], rows, needs_prior, scratch, rng)
        ladder.sizes[slot] = size
        ladder.log_likelihoods[slot] = log_likelihood(nodes[:size])


@helper
def _try_move(
    space: Space,
    moves: Moves,
    ladder: _Ladder,
    temperature: int,
    proposal: _Proposal,
    scratch: Scratch,
    rng: np.ndarray,
) -> bool:
    """Propose a move for one temperature's tree, and say whether it was accepted and made."""
    slot = ladder.slots[temperature]
    nodes = ladder.nodes[slot]
    rows = ladder.rows[slot]
    tree = nodes[: ladder.sizes[slot]]

    power = moves.powers[temperature]
    move = pick_move(moves, rng)
    span = write_script(
        move, moves.sequential, power, space, proposal.guide, tree, rows, proposal.nodes, rng
    )
    if span.start == span.stop:
        return False
    old_span = tree[span.start : span.stop]
    start = old_span[0].start
    end = old_span[-1].end
    copy_into(proposal.rows[start:], rows[start:end])
    n_grown = grow(
        space, old_span, proposal.nodes, span.n_scripted, proposal.rows, moves.local, scratch, rng
    )
    if n_grown == INVALID:
        return False

    new_span = proposal.nodes[:n_grown]
    log_ratio = log_odds(move, power, moves.correction, tree, span, new_span)
    accepted = log_ratio >= 0 or uniform(rng) < math.exp(log_ratio)
    if accepted:
        size = splice(nodes, len(tree), span.start, span.stop, new_span)
        copy_into(rows[start:], proposal.rows[start:end])
        ladder.sizes[slot] = size
        ladder.log_likelihoods[slot] = log_likelihood(nodes[:size])
    return accepted


@inlined_helper
def _trade_trees(powers: np.ndarray, ladder: _Ladder, step: int, rng: np.ndarray) -> None:
    """Let pairs of neighbouring temperatures try to trade their trees.

    The pairs start at the cold temperature on even steps, and at the next one on odd steps.

    Args:
        powers: The power of the likelihood at each temperature.
    """
    slots = ladder.slots
    for colder in range(step % 2, len(slots) - 1, 2):
        hotter = colder + 1
        gain = ladder.log_likelihoods[slots[hotter]] - ladder.log_likelihoods[slots[colder]]
        log_ratio = (powers[colder] - powers[hotter]) * gain
        chance = math.exp(log_ratio) if log_ratio < 0 else 1.0
        if uniform(rng) < chance:
            slots[colder], slots[hotter] = slots[hotter], slots[colder]


@inlined_helper
def _record(
    ladder: _Ladder, accepted: bool, latest_size: int, history: _History, index: int
) -> int:
    """Record the cold tree as the history's step ``index``, and return the tree's size.

    Args:
        accepted: Whether the move at the cold temperature was accepted in this step.
        latest_size: The size of the cold tree before this step.
    """
    slot = ladder.slots[_COLD]
    tree = ladder.nodes[slot, : ladder.sizes[slot]]
    flags = ACCEPTED if accepted else 0
    if not same_tree(tree, history.latest[:latest_size]):
        flags |= CHANGED
        copy_into(history.latest, tree)
    history.log_likelihoods[index] = ladder.log_likelihoods[slot]
    history.events[index, FLAGS] = flags
    history.events[index, N_LEAVES] = len(tree) // 2 + 1
    history.events[index, ROOT_SYMBOL] = tree[0].feature
    history.events[index, ROOT_THRESHOLD] = tree[0].threshold
    return len(tree)
