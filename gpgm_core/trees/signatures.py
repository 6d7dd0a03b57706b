"""Telling from programs alone whether they are strongly typed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from networkx.utils import UnionFind

from gpgm_core.trees.population import Population, Symbol
from gpgm_core.trees.prototype import Prototype

_LEAST_PROGRAMS = 100  # fewer can fall into types by chance


def with_signatures(prototype: Prototype, populations: Iterable[Population]) -> Prototype:
    """Number the symbols by their signatures, if the programs keep to several types.

    An argument's place has the type of every symbol that ever fills it. In untyped programs, that joins them all.
    """
    types, programs = UnionFind(), 0
    seen: set[Symbol] = set()
    for population in populations:
        rows, programs = (
            prototype.align(population).astype(np.int64),
            programs + len(population.sizes),
        )
        for root in np.unique(rows[:, 0]).tolist():
            types.union("root", prototype.states[0][root])
        for above, place in np.argwhere(prototype.children >= 0).tolist():
            below = prototype.children[above, place]
            for pair in np.unique(rows[:, above] << 8 | rows[:, below]).tolist():
                if argument := prototype.states[below][pair & 255]:
                    types.union((prototype.states[above][pair >> 8], place), argument)
                    seen.add(argument)
        if len({types[symbol] for symbol in prototype.symbols}) == 1:
            break
    if programs < _LEAST_PROGRAMS or len({types[symbol] for symbol in seen}) < 2:
        return prototype
    found = [
        (types[each], *(types[each, place] for place in range(each.arity)))
        for each in prototype.symbols
    ]
    return replace(prototype, signatures=tuple(map(found.index, found)))
