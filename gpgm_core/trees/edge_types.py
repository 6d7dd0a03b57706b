"""The edge types: how two positions are related, whichever way an arrow points."""

from collections import Counter
from functools import lru_cache
from itertools import combinations

from gpgm_core.trees.paths import FITNESS, Path

EDGE_TYPES = (
    "parent",
    "sibling",
    "grandparent",
    "2x-grandparent",
    "3x-grandparent",
    "4x-grandparent",
    "uncle",
    "unclassified",
    "fitness",
)
_ANCESTORS = {
    1: "parent",
    2: "grandparent",
    3: "2x-grandparent",
    4: "3x-grandparent",
    5: "4x-grandparent",
}
_BESIDE = {0: "sibling", 1: "uncle"}


def edge_type(first: Path, second: Path) -> str:
    """Return the type of an edge between two different positions.

    >>> edge_type((0, 1), ()), edge_type((1,), (0, 1))
    ('grandparent', 'uncle')
    """
    if FITNESS in (first, second):
        return "fitness"
    upper, lower = sorted((first, second), key=len)
    gap = len(lower) - len(upper)
    if lower[: len(upper)] == upper:
        return _ANCESTORS.get(gap, "unclassified")
    if lower[: len(upper) - 1] == upper[:-1]:
        return _BESIDE.get(gap, "unclassified")
    return "unclassified"


@lru_cache(maxsize=32)
def possible_pairs(paths: tuple[Path, ...]) -> Counter[str]:
    """Count the pairs of positions of each type."""
    return Counter(edge_type(*pair) for pair in combinations(paths, 2))
