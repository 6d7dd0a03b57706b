"""Markov equivalence: which arrows the data decide, and one standard way to point the others."""

from collections.abc import Sequence

import networkx as nx

Arrow = tuple[int, int]


def compelled_edges(parents: Sequence[Sequence[int]]) -> set[Arrow]:
    """Return the arrows that every equivalent network shares, by Chickering's (1995) labelling."""
    graph = nx.DiGraph((source, target) for target, given in enumerate(parents) for source in given)
    place = {v: at for at, v in enumerate(nx.topological_sort(graph))}
    fixed: dict[int, set[int]] = {v: set() for v in place}
    for target in place:
        if given := set(parents[target]):
            last = max(given, key=place.__getitem__)
            shielded = fixed[last] <= given <= {last, *parents[last]}
            fixed[target] = fixed[last] if shielded else given
    return {(source, target) for target, sources in fixed.items() for source in sources}


def canonical(parents: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the same member of a network's equivalence class, whichever member is given.

    Of the variables that could come last, the highest-numbered does, and so on backwards (Dor and Tarsi, 1992).
    So reversible arrows point from lower to higher numbers where they can. No parent limit is broken, because
    equivalent networks have the same in-degrees in another arrangement.
    """
    compelled = compelled_edges(parents)
    remaining = {v: set(given) for v, given in enumerate(parents)}
    for target, given in enumerate(parents):
        for source in given:
            remaining[source].add(target)

    def could_be_last(v: int) -> bool:
        around = remaining[v]
        return all(
            (u, v) in compelled or ((v, u) not in compelled and around - {u} <= remaining[u])
            for u in around
        )

    found: list[list[int]] = [[] for _ in parents]
    while remaining:
        last = next(filter(could_be_last, reversed(remaining)))
        found[last] = sorted(remaining.pop(last))
        for source in found[last]:
            remaining[source].remove(last)
    return found
