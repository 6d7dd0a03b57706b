"""Whether an edge is more than tree shape explains.

Shuffling each position's symbols among those of the same arity and types keeps the programs'
shapes, and destroys all else. An edge is beyond shape if, among the distinct programs, it is
clearly stronger than it is after such shuffles.

An edge's strength is the mutual information of its ends, given the target's other network parents.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import helper, kernel
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import EMPTY_KIND, Prototype

SHUFFLES = 20
LEAST_BITS = 0.01
LEAST_DEVIATIONS = 4

_LARGEST_FAMILY = 5  # A family is a target and up to four network parents.

# A key holds the states of a family's members, one to a byte. The target's is the lowest.
_BYTE_BITS = 8
_BYTE = 0xFF
_WHOLE_KEY = -1
_WITHOUT_TARGET = ~_BYTE
_HASH_MULTIPLIER = 0x1E3779B97F4A7C15
_HASH_SHIFT = 40

# Shuffles use the highest bits of a linear congruential generator.
_RANDOM_MULTIPLIER = np.uint64(6364136223846793005)
_RANDOM_INCREMENT = np.uint64(1442695040888963407)
_RANDOM_BITS = 31
_RANDOM_SHIFT = np.uint64(64 - _RANDOM_BITS)
_SEED_LIMIT = 2**62


class _Groups(NamedTuple):
    """The groups of table entries that may swap their symbols.

    Attributes:
        entries: Indices into the flattened ``columns[position, program]``, group after group.
        starts: ``[group]``, where it starts in ``entries``. One more item ends the last group.
    """

    entries: np.ndarray
    starts: np.ndarray


class _Families(NamedTuple):
    """Each position with its network parents.

    Attributes:
        members: ``[target, slot]``, the target in slot 0, and then its network parents.
        sizes: ``[target]``, how many slots it uses.
    """

    members: np.ndarray
    sizes: np.ndarray


class _Cells(NamedTuple):
    """Room for a weighted list of keys.

    Attributes:
        keys: ``[cell]``, its key.
        weights: ``[cell]``, how many programs it stands for.
    """

    keys: np.ndarray
    weights: np.ndarray


class _Counter(NamedTuple):
    """What ``_merge`` counts with.

    Attributes:
        buckets: A hash table that holds cell numbers, from 1. It is all 0 between counts.
        used_buckets: ``[cell]``, the bucket that holds it.
        terms: ``[count]``, count * log2(count), divided by the number of programs.
    """

    buckets: np.ndarray
    used_buckets: np.ndarray
    terms: np.ndarray


def beyond_shape(
    rows: np.ndarray, prototype: Prototype, edges: Sequence[tuple[int, int]], seed: int
) -> list[bool]:
    """Judge each edge of a network on ``rows[program, position]``, which are distinct."""
    strengths = shuffled_strengths(rows, prototype, edges, seed, SHUFFLES)
    shuffled = strengths[1:]
    excess = strengths[0] - shuffled.mean(axis=0)
    is_large = excess > LEAST_BITS
    is_clear = excess > LEAST_DEVIATIONS * shuffled.std(axis=0, ddof=1)
    return (is_large & is_clear).tolist()


def shuffled_strengths(
    rows: np.ndarray,
    prototype: Prototype,
    edges: Sequence[tuple[int, int]],
    seed: int,
    shuffles: int,
) -> np.ndarray:
    """Return ``[round, edge]``, the edge's strength in bits. Round 0 is not shuffled."""
    columns = np.array(rows.T, np.uint8, order="C")
    n_positions, n_programs = columns.shape
    groups = _group_entries(columns, prototype)
    families, edge_slots = _gather_families(n_positions, edges)
    counter = _new_counter(n_programs)
    programs = _new_cells(n_programs)
    joint = _new_cells(n_programs)
    margin = _new_cells(n_programs)
    first_state = np.random.default_rng(seed).integers(1, _SEED_LIMIT)
    random_state = np.array([first_state], np.uint64)

    strengths = np.zeros((shuffles + 1, n_positions, _LARGEST_FAMILY))
    for number in range(shuffles + 1):
        if number > 0:
            _shuffle(columns.reshape(-1), groups, random_state)
        _measure(columns, families, counter, programs, joint, margin, strengths[number])
    targets = [target for _, target in edges]
    return strengths[:, targets, edge_slots]


def _group_entries(columns: np.ndarray, prototype: Prototype) -> _Groups:
    """Group each position's entries by the kind of symbol that they hold."""
    n_programs = columns.shape[1]
    groups = []
    for position, state_kinds in enumerate(prototype.state_kinds):
        if prototype.paths[position] == FITNESS:
            continue  # A program's fitness stays with its shape.
        program_kinds = state_kinds[columns[position]]
        for kind in np.unique(state_kinds[state_kinds != EMPTY_KIND]):
            programs = np.flatnonzero(program_kinds == kind)
            groups.append(position * n_programs + programs)
    sizes = [len(group) for group in groups]
    return _Groups(entries=np.concatenate(groups), starts=np.cumsum([0, *sizes]))


def _gather_families(
    n_positions: int, edges: Sequence[tuple[int, int]]
) -> tuple[_Families, list[int]]:
    """Return the families, and the slot that each edge's source has in its target's family."""
    members = np.zeros((n_positions, _LARGEST_FAMILY), np.int64)
    members[:, 0] = np.arange(n_positions)
    sizes = np.ones(n_positions, np.int64)
    edge_slots = []
    for source, target in edges:
        slot = int(sizes[target])
        members[target, slot] = source
        sizes[target] += 1
        edge_slots.append(slot)
    return _Families(members, sizes), edge_slots


def _new_cells(count: int) -> _Cells:
    return _Cells(keys=np.empty(count, np.int64), weights=np.ones(count, np.int64))


def _new_counter(n_programs: int) -> _Counter:
    n_buckets = 2 ** (n_programs.bit_length() + 1)  # The table is never half full.
    terms = np.zeros(n_programs + 1)
    _fill_terms(terms)
    return _Counter(
        buckets=np.zeros(n_buckets, np.int32),
        used_buckets=np.empty(n_programs, np.int64),
        terms=terms,
    )


@kernel
def _fill_terms(terms: np.ndarray) -> None:
    """Fill a counter's ``terms[count]``. NumPy's own logarithm rounds differently on some CPUs."""
    n_programs = len(terms) - 1
    for count in range(1, n_programs + 1):
        terms[count] = count * np.log2(count) / n_programs


@kernel
def _shuffle(symbols: np.ndarray, groups: _Groups, random_state: np.ndarray) -> None:
    """Shuffle the symbols within each group, by Fisher and Yates's method.

    Args:
        symbols: The flattened ``columns[position, program]``, which is changed in place.
        groups: The entries that may swap their symbols.
        random_state: Holds the generator's one uint64, which is advanced.
    """
    state = random_state[0]
    for group in range(len(groups.starts) - 1):
        start = groups.starts[group]
        for k in range(start + 1, groups.starts[group + 1]):
            state = state * _RANDOM_MULTIPLIER + _RANDOM_INCREMENT
            random_bits = np.int64(state >> _RANDOM_SHIFT)
            n_choices = k - start + 1
            choice = (random_bits * n_choices) >> _RANDOM_BITS
            one = groups.entries[k]
            other = groups.entries[start + choice]
            symbols[one], symbols[other] = symbols[other], symbols[one]
    random_state[0] = state


@kernel
def _measure(
    columns: np.ndarray,
    families: _Families,
    counter: _Counter,
    programs: _Cells,
    joint: _Cells,
    margin: _Cells,
    strengths: np.ndarray,
) -> None:
    """Measure the strength of every edge.

    Write S(X) for the sum of the terms of the cells of positions X. With all network parents P, the
    edge from p to target t has the strength S(t, P) - S(P) - S(t, P - p) + S(P - p). The programs
    are counted once for each family, and the three margins are counted from those cells.

    Args:
        columns: ``[position, program]``, the state.
        families: The network.
        counter: What cells are counted with.
        programs: Scratch space for each program's key. Its weights must all be 1.
        joint: Scratch space for a family's cells.
        margin: Scratch space for the cells of a part of a family.
        strengths: ``[target, slot]``, receives the strength of the edge from that member.
    """
    n_programs = columns.shape[1]
    for target in range(len(families.sizes)):
        size = families.sizes[target]
        if size == 1:
            continue
        for program in range(n_programs):
            programs.keys[program] = 0
        for slot in range(size):
            column = columns[families.members[target, slot]]
            shift = _BYTE_BITS * slot
            for program in range(n_programs):
                programs.keys[program] |= np.int64(column[program]) << shift

        n_joint, family_sum = _merge(programs, n_programs, _WHOLE_KEY, counter, joint)
        _, parents_sum = _merge(joint, n_joint, _WITHOUT_TARGET, counter, margin)
        for slot in range(1, size):
            without_source = ~(_BYTE << (_BYTE_BITS * slot))
            without_both = without_source & _WITHOUT_TARGET
            _, rest_sum = _merge(joint, n_joint, without_source, counter, margin)
            _, other_parents_sum = _merge(joint, n_joint, without_both, counter, margin)
            strengths[target, slot] = family_sum - parents_sum - rest_sum + other_parents_sum


@helper
def _merge(
    cells: _Cells, n_cells: int, mask: int, counter: _Counter, merged: _Cells
) -> tuple[int, float]:
    """Merge the first ``n_cells`` cells whose keys agree within a bit mask, into ``merged``.

    Returns how many merged cells there are, and the sum of their terms.
    """
    buckets = counter.buckets
    last_bucket = len(buckets) - 1  # The length is a power of two, so this is also a mask.
    n_merged = 0
    for cell in range(n_cells):
        key = cells.keys[cell] & mask
        bucket = ((key * _HASH_MULTIPLIER) >> _HASH_SHIFT) & last_bucket
        while buckets[bucket] != 0 and merged.keys[buckets[bucket] - 1] != key:
            bucket = (bucket + 1) & last_bucket
        if buckets[bucket] == 0:
            merged.keys[n_merged] = key
            merged.weights[n_merged] = 0
            counter.used_buckets[n_merged] = bucket
            n_merged += 1
            buckets[bucket] = n_merged
        merged.weights[buckets[bucket] - 1] += cells.weights[cell]
    total = 0.0
    for cell in range(n_merged):
        buckets[counter.used_buckets[cell]] = 0
        total += counter.terms[merged.weights[cell]]
    return n_merged, total
