"""Compiled walks that identify and count subtrees, in time linear in the number of nodes.

Subtrees and places are compared by hashes of 64 bits, so among a million of them the chance that
any two are confused is below one in ten million. Every array has one item for each node of whole
programs, laid end to end in prefix order, unless it is described otherwise.
"""

import numpy as np

from gpgm_core.hashing import STEP, mix
from gpgm_core.kernels import kernel


@kernel
def identify(
    keys: np.ndarray, arities: np.ndarray, commutes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the identity and the size of every node's subtree.

    Going backwards, a node's arguments are known before it. Those of a commutative function are
    summed, which forgets their order.

    Args:
        keys: A hash of the node's symbol.
        arities: Its number of arguments.
        commutes: Whether they may be in any order.
    """
    identities = np.empty(len(keys), np.uint64)
    sizes = np.empty(len(keys), np.int32)
    for node in range(len(keys) - 1, -1, -1):
        value = keys[node]
        argument = node + 1
        for _ in range(arities[node]):
            value += identities[argument]
            if not commutes[node]:
                value = mix(value + STEP)
            argument += sizes[argument]
        identities[node] = mix(value)
        sizes[node] = argument - node
    return identities, sizes


@kernel
def places(arities: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return a hash of every node's path from its root. Each node gives its arguments theirs."""
    paths = np.zeros(len(arities), np.uint64)
    for node in range(len(arities)):
        path = paths[node]
        argument = node + 1
        for _ in range(arities[node]):
            path += STEP
            paths[argument] = mix(path)
            argument += sizes[argument]
    return paths


@kernel
def tally(
    identities: np.ndarray, programs: np.ndarray, copies: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return how many individuals hold each subtree, and how often it occurs in them.

    Both counts stand at the subtree's first node, and are 0 at its others. A hash table with open
    addressing finds that node.

    Args:
        identities: The identity of each node that is to be counted.
        programs: The program that each is in, in rising order.
        copies: For each program, its number of individuals.
    """
    slots = 2 * len(identities) + 1
    first_nodes = np.full(slots, -1, np.int32)
    last_programs = np.full(len(identities), -1, np.int32)
    holders = np.zeros(len(identities), np.int64)
    occurrences = np.zeros(len(identities), np.int64)
    for node in range(len(identities)):
        slot = np.int64(identities[node] % np.uint64(slots))
        while first_nodes[slot] >= 0 and identities[first_nodes[slot]] != identities[node]:
            slot = (slot + 1) % slots
        if first_nodes[slot] < 0:
            first_nodes[slot] = node
        first = first_nodes[slot]
        program = programs[node]
        occurrences[first] += copies[program]
        if last_programs[first] != program:
            last_programs[first] = program
            holders[first] += copies[program]
    return holders, occurrences
