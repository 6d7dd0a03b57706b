"""Programs drawn from a network over positions, and the breeding that is built on that."""

from typing import NamedTuple

import numpy as np

from gpgm_core.networks.learn import learn
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table
from gpgm_core.settings import Alignment, Learning
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.paths import FITNESS, ROOT, Path
from gpgm_core.trees.population import Population, Symbol
from gpgm_core.trees.positions import fitted_prototype
from gpgm_core.trees.prototype import Prototype

_EMPTY = -1  # This code stands for a position without a symbol.
_SEED_LIMIT = 2**32


class DrawnPrograms(NamedTuple):
    """Programs drawn from a network, and the share of them that were not whole as drawn."""

    population: Population
    mended_share: float


def offspring_of(selected: Population, count: int, rng: np.random.Generator) -> Population:
    """Learn a network from the selected programs, with the default settings, and draw from it."""
    prototype = fitted_prototype(lambda: [selected], Alignment())
    state_counts = [len(states) for states in prototype.states]
    table = Table.of(prototype.align(selected), state_counts, selected.copies)
    learning = Learning()
    seed = int(rng.integers(_SEED_LIMIT))
    network = learn(table, learning, seed)
    model = Model(table, network.edges, learning.sample_size)
    rows = model.draw(count, rng)
    return programs_from(rows, prototype, selected, rng).population


def programs_from(
    rows: np.ndarray,
    prototype: Prototype,
    source: Population,
    rng: np.random.Generator,
) -> DrawnPrograms:
    """Read each row of states as a program, from the root down, and mend it where needed.

    What lies below a terminal is dropped. An argument that is missing, or is outside the prototype
    tree, becomes one of the source's terminals. A pooled state becomes one of its symbols. Both are
    chosen as often as the source uses them.
    """
    chooser = _SymbolChooser(source, prototype.alphabet, rng)
    position_of = {path: index for index, path in enumerate(prototype.paths) if path != FITNESS}
    codes_by_path: dict[Path, np.ndarray] = {}
    is_mended = np.zeros(len(rows), bool)
    for path in _with_arguments(list(position_of), chooser.largest_arity):
        if path == ROOT:
            is_needed = np.ones(len(rows), bool)
        else:
            tree_parent_codes = codes_by_path[path[:-1]]
            is_needed = chooser.arities[tree_parent_codes] > path[-1]

        if path in position_of:
            position = position_of[path]
            codes = chooser.codes_for(rows[:, position], prototype.states[position])
        elif is_needed.any():
            codes = np.full(len(rows), _EMPTY, np.int32)
        else:
            continue

        is_surplus = ~is_needed & (codes != _EMPTY)
        is_missing = is_needed & (codes == _EMPTY)
        codes[is_surplus] = _EMPTY
        codes[is_missing] = chooser.terminals(int(is_missing.sum()))
        is_mended |= is_surplus | is_missing
        codes_by_path[path] = codes

    code_rows = np.column_stack(list(codes_by_path.values()))
    programs = [codes[codes != _EMPTY].tobytes() for codes in code_rows]
    return DrawnPrograms(Population.of(chooser.symbols, programs), float(is_mended.mean()))


def _with_arguments(paths: list[Path], arity: int) -> list[Path]:
    """Return these paths and those of their arguments, in prefix order."""
    all_paths = set(paths)
    for path in paths:
        all_paths.update((*path, argument) for argument in range(arity))
    return sorted(all_paths)


class _SymbolChooser:
    """Turns states into symbols, choosing each as often as a source population uses it.

    Attributes:
        symbols: The symbols of the source, and then the alphabet's. A code is an index into these.
        arities: The arity for each code. It ends with a 0, which the code ``_EMPTY`` indexes.
    """

    def __init__(self, source: Population, alphabet: Alphabet, rng: np.random.Generator) -> None:
        self.symbols = tuple(dict.fromkeys([*source.symbols, *alphabet.named]))
        self.arities = np.array([symbol.arity for symbol in self.symbols] + [0])
        self.largest_arity = int(self.arities.max())
        self._rng = rng
        self._code_of = {symbol: code for code, symbol in enumerate(self.symbols)}
        added_count = len(self.symbols) - len(source.symbols)
        self._uses = np.pad(source.uses(), (0, added_count))

        used_codes = np.flatnonzero(self._uses)
        self._terminal_codes = used_codes[self.arities[used_codes] == 0]
        self._pools: dict[Symbol, list[int]] = {}
        for code in used_codes.tolist():
            state = alphabet.state_of(self.symbols[code])
            self._pools.setdefault(state, []).append(code)

    def codes_for(self, numbers: np.ndarray, states: tuple[Symbol | None, ...]) -> np.ndarray:
        """Return a code for each state number, or ``_EMPTY`` where the state has no symbol."""
        codes = np.full(len(numbers), _EMPTY, np.int32)
        for number, state in enumerate(states):
            holders = np.flatnonzero(numbers == number)
            if state in self._code_of:
                codes[holders] = self._code_of[state]
            elif state in self._pools:
                codes[holders] = self._choose(np.array(self._pools[state]), len(holders))
        return codes

    def terminals(self, count: int) -> np.ndarray:
        """Choose the codes of this many terminals."""
        return self._choose(self._terminal_codes, count)

    def _choose(self, codes: np.ndarray, count: int) -> np.ndarray:
        uses = self._uses[codes]
        return self._rng.choice(codes, count, p=uses / uses.sum())
