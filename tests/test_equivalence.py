from itertools import combinations, permutations

import numpy as np
import pytest

from gpgm_core.networks.equivalence import canonical, compelled_edges


def arrows(parents):
    return {(source, target) for target, given in enumerate(parents) for source in given}


def colliders(parents):
    return {
        (a, b, child)
        for child, given in enumerate(parents)
        for a, b in combinations(sorted(given), 2)
        if a not in parents[b] and b not in parents[a]
    }


@pytest.mark.parametrize("seed", range(40))
def test_compelled_and_canonical_match_the_enumerated_class(seed):
    rng, width = np.random.default_rng(seed), 6
    pairs = [pair for pair in combinations(range(width), 2) if rng.random() < 0.25 + seed / 100]

    def oriented(place):
        return tuple(
            tuple(
                sorted(a + b - v for a, b in pairs if v in (a, b) and place[a + b - v] < place[v])
            )
            for v in range(width)
        )

    network = oriented(rng.permutation(width))
    equivalent = {
        other
        for other in map(oriented, permutations(range(width)))
        if colliders(other) == colliders(network)
    }
    assert compelled_edges(network) == set.intersection(*map(arrows, equivalent))
    (standard,) = {tuple(map(tuple, canonical(other))) for other in equivalent}
    assert standard in equivalent
    if (ascending := oriented(range(width))) in equivalent:
        assert standard == ascending
