"""Markov equivalence: which arrows the data decide, and one standard way to point the others.

A network is given as ``parents[variable]``.
"""

from collections.abc import Sequence
from graphlib import TopologicalSorter

Arrow = tuple[int, int]


def arrows(parents: Sequence[Sequence[int]]) -> list[Arrow]:
    """Return a network's edges as ``(source, target)`` pairs."""
    return [(source, target) for target, sources in enumerate(parents) for source in sources]


def compelled_edges(parents: Sequence[Sequence[int]]) -> set[Arrow]:
    """Return the arrows that every equivalent network shares, by Chickering's (1995) labelling."""
    order = list(TopologicalSorter(dict(enumerate(parents))).static_order())
    place = {variable: index for index, variable in enumerate(order)}
    compelled_parents: list[list[int]] = [[] for _ in parents]
    for target in order:
        sources = set(parents[target])
        if not sources:
            continue
        last = max(sources, key=lambda source: place[source])
        shares_compelled_parents = sources.issuperset(compelled_parents[last])
        makes_no_v_structure = sources <= {last, *parents[last]}
        if shares_compelled_parents and makes_no_v_structure:
            compelled_parents[target] = compelled_parents[last]
        else:
            compelled_parents[target] = list(sources)
    return set(arrows(compelled_parents))


def canonical(parents: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the same member of a network's equivalence class, whichever member is given.

    Of the variables that could come last, the highest-numbered does, and so on backwards (Dor and
    Tarsi, 1992). So reversible arrows point from lower to higher numbers where they can. No parent
    limit is broken, because equivalent networks have the same in-degrees in another arrangement.
    """
    compelled = compelled_edges(parents)
    neighbours = {variable: set(sources) for variable, sources in enumerate(parents)}
    for source, target in arrows(parents):
        neighbours[source].add(target)

    new_parents: list[list[int]] = [[] for _ in parents]
    while neighbours:
        last = next(
            variable
            for variable in reversed(neighbours)
            if _could_be_last(variable, neighbours, compelled)
        )
        new_parents[last] = sorted(neighbours.pop(last))
        for source in new_parents[last]:
            neighbours[source].remove(last)
    return new_parents


def _could_be_last(variable: int, neighbours: dict[int, set[int]], compelled: set[Arrow]) -> bool:
    """Say whether all a variable's remaining edges can point at it, with no new v-structure."""
    for neighbour in neighbours[variable]:
        if (neighbour, variable) in compelled:
            continue
        if (variable, neighbour) in compelled:
            return False
        others = neighbours[variable] - {neighbour}
        if not others <= neighbours[neighbour]:
            return False
    return True
