"""Programs drawn from a network over positions, and the breeding that is built on that."""

import numpy as np

from gpgm_core.networks.learn import learn
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table
from gpgm_core.settings import Alignment, Learning
from gpgm_core.trees.paths import FITNESS, Path
from gpgm_core.trees.population import Population
from gpgm_core.trees.positions import fitted_prototype
from gpgm_core.trees.prototype import Prototype


def offspring_of(selected: Population, count: int, rng: np.random.Generator) -> Population:
    """Learn a network from the selected programs, with the default settings, and draw from it."""
    prototype, learning = fitted_prototype(lambda: [selected], Alignment()), Learning()
    table = Table.of(prototype.align(selected), list(map(len, prototype.states)), selected.copies)
    model = Model(
        table, learn(table, learning, int(rng.integers(2**32))).edges, learning.sample_size
    )
    return programs_from(model.draw(count, rng), prototype, selected, rng)[0]


def programs_from(
    rows: np.ndarray, prototype: Prototype, source: Population, rng: np.random.Generator
) -> tuple[Population, float]:
    """Read each row as a program, from the root down. Also return the share that were not whole programs as drawn.

    What lies below a terminal is dropped. An argument that is missing, or is outside the prototype tree, becomes one
    of the source's terminals, and a pooled state one of its symbols, as often as the source uses them.
    """
    symbols = tuple(dict.fromkeys([*source.symbols, *prototype.alphabet.named]))
    code, uses = (
        {symbol: at for at, symbol in enumerate(symbols)},
        np.pad(source.uses(), (0, len(symbols) - len(source.symbols))),
    )
    arities = np.array([symbol.arity for symbol in symbols] + [0])
    pools: dict[object, list[int]] = {}
    for at in np.flatnonzero(uses).tolist():
        pools.setdefault(prototype.alphabet.state_of(symbols[at]), []).append(at)
    terminals = np.flatnonzero((arities[:-1] == 0) & (uses > 0))

    def one_of(choices: np.ndarray, count: int) -> np.ndarray:
        return rng.choice(choices, count, p=uses[choices] / uses[choices].sum())

    inside = {path: at for at, path in enumerate(prototype.paths) if path != FITNESS}
    columns: dict[Path, np.ndarray] = {}
    mended = np.zeros(len(rows), bool)
    for path in sorted({*inside, *((*path, k) for path in inside for k in range(arities.max()))}):
        needed = arities[columns[path[:-1]]] > path[-1] if path else np.ones(len(rows), bool)
        column = np.full(len(rows), -1, np.int32)
        if path in inside:
            for number, state in enumerate(prototype.states[inside[path]]):
                here = np.flatnonzero(rows[:, inside[path]] == number)
                if state in code:
                    column[here] = code[state]
                elif state in pools:
                    column[here] = one_of(np.array(pools[state]), len(here))
            mended |= needed != (column >= 0)
        column[~needed] = -1
        lacking = np.flatnonzero(needed & (column < 0))
        mended[lacking] = True
        column[lacking] = one_of(terminals, len(lacking))
        if path in inside or needed.any():
            columns[path] = column
    return Population.of(
        symbols, [row[row >= 0].tobytes() for row in np.column_stack(list(columns.values()))]
    ), float(mended.mean())
