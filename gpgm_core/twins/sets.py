"""Finding the twin sets among distinct programs of any depth and arity.

A node's context is its whole program with a hole in place of the node's subtree. Nodes with the
same context form a twin set. Contexts are compared by hashes of 64 bits, so among a million nodes
the chance that any two are confused is below one in ten million.

Every array here has one item for each node of whole programs, laid end to end in prefix order.
"""

from typing import NamedTuple

import numpy as np

from gpgm_core.hashing import STEP, mix
from gpgm_core.kernels import kernel

ALONE = -1
"""The set of a node that has no twin."""

NO_NODE = -1


class Nodes(NamedTuple):
    """What is known of each node.

    Attributes:
        sets: Its twin set, as a number from 0, or ``ALONE``.
        tree_parents: The node above it, or ``NO_NODE``.
        subtrees: A hash of its subtree.
    """

    sets: np.ndarray
    tree_parents: np.ndarray
    subtrees: np.ndarray


def twin_sets(symbols: np.ndarray, arities: np.ndarray) -> Nodes:
    subtrees, surroundings, tree_parents = _hash_subtrees(symbols, arities)
    return Nodes(_number_sets(surroundings, tree_parents), tree_parents, subtrees)


@kernel
def hash_programs(symbols: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return a hash of each program, which is ``symbols[starts[p]:starts[p + 1]]``."""
    hashes = np.empty(len(starts) - 1, np.uint64)
    for program in range(len(hashes)):
        value = STEP
        for node in range(starts[program], starts[program + 1]):
            value = mix(value + np.uint64(symbols[node]))
        hashes[program] = value
    return hashes


@kernel
def hash_pairs(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Return a hash of each pair of whole numbers."""
    hashes = np.empty(len(firsts), np.uint64)
    for index in range(len(hashes)):
        hashes[index] = mix(mix(STEP + np.uint64(firsts[index])) + np.uint64(seconds[index]))
    return hashes


@kernel
def first_equals(hashes: np.ndarray) -> np.ndarray:
    """Return for each hash the index of the first that equals it."""
    bucket_count = 1
    while bucket_count < 2 * len(hashes):
        bucket_count *= 2
    last_bucket = bucket_count - 1
    buckets = np.full(bucket_count, NO_NODE, np.int32)  # Each holds an index into the hashes.
    firsts = np.empty(len(hashes), np.int64)
    for index in range(len(hashes)):
        bucket = np.int64(hashes[index] & np.uint64(last_bucket))
        while buckets[bucket] != NO_NODE and hashes[buckets[bucket]] != hashes[index]:
            bucket = (bucket + 1) & last_bucket
        if buckets[bucket] == NO_NODE:
            buckets[bucket] = index
        firsts[index] = buckets[bucket]
    return firsts


@kernel
def _hash_subtrees(
    symbols: np.ndarray, arities: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Hash each node's subtree, and its surroundings: its tree parent's subtree without its own.

    A subtree's hash is a sum with a term for its symbol and for each argument, so a hole is made by
    taking one term away. The walk goes backwards, and the stack holds the nodes that still lack a
    tree parent, the leftmost on top.

    Returns:
        Those two hashes, and each node's tree parent. A root's surroundings are 0.
    """
    subtrees = np.empty(len(symbols), np.uint64)
    surroundings = np.zeros(len(symbols), np.uint64)
    tree_parents = np.full(len(symbols), NO_NODE, np.int32)
    stack = np.empty(len(symbols), np.int32)
    top = 0
    for node in range(len(symbols) - 1, -1, -1):
        first = top - arities[node]
        total = mix(STEP + np.uint64(symbols[node]))
        for slot in range(first, top):
            place = STEP * np.uint64(top - slot)
            term = mix(subtrees[stack[slot]] + place)
            total += term
            surroundings[stack[slot]] = place - term
        for slot in range(first, top):
            surroundings[stack[slot]] += total
            tree_parents[stack[slot]] = node
        subtrees[node] = mix(total)
        stack[first] = node
        top = first + 1
    return subtrees, surroundings, tree_parents


@kernel
def _number_sets(surroundings: np.ndarray, tree_parents: np.ndarray) -> np.ndarray:
    """Give nodes the same number if their tree parents have, and their surroundings are equal.

    A node without a twin has none below it either. So the sets are found from the roots down, one
    level at a time, and most nodes are never looked up.
    """
    count = len(surroundings)
    first_children = np.full(count, NO_NODE, np.int32)
    next_siblings = np.full(count, NO_NODE, np.int32)
    for node in range(count - 1, -1, -1):
        above = tree_parents[node]
        if above != NO_NODE:
            next_siblings[node] = first_children[above]
            first_children[above] = node

    sets = np.full(count, ALONE, np.int32)
    set_count = 0
    level = np.flatnonzero(tree_parents == NO_NODE)
    contexts = np.zeros(len(level), np.uint64)
    below = np.empty(count, np.int64)
    below_contexts = np.empty(count, np.uint64)
    while len(level):
        set_count = _number_equal(level, contexts, sets, set_count)
        size = 0
        for twin in level[sets[level] != ALONE]:
            child = first_children[twin]
            while child != NO_NODE:
                below[size] = child
                below_contexts[size] = mix(mix(np.uint64(sets[twin])) + surroundings[child])
                size += 1
                child = next_siblings[child]
        level = below[:size].copy()
        contexts = below_contexts[:size].copy()
    return sets


@kernel
def _number_equal(nodes: np.ndarray, contexts: np.ndarray, sets: np.ndarray, set_count: int) -> int:
    """Put those of these nodes that share a context into new sets, and return the count of sets.

    Args:
        nodes: The nodes of one level.
        contexts: A hash for each of ``nodes``.
        sets: Each node's set, which is filled in.
        set_count: How many sets there are so far.
    """
    firsts = first_equals(contexts)
    for index in range(len(nodes)):
        if firsts[index] == index:
            continue
        first_node = nodes[firsts[index]]
        if sets[first_node] == ALONE:
            sets[first_node] = set_count
            set_count += 1
        sets[nodes[index]] = sets[first_node]
    return set_count
