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
# These name the types by the number of levels between the two positions.
_ANCESTOR_TYPES = {
    1: "parent",
    2: "grandparent",
    3: "2x-grandparent",
    4: "3x-grandparent",
    5: "4x-grandparent",
}
_SIDE_BRANCH_TYPES = {0: "sibling", 1: "uncle"}

_CACHED_PROTOTYPES = 32


def edge_type(first: Path, second: Path) -> str:
    """Return the type of an edge between two different positions.

    >>> edge_type((0, 1), ()), edge_type((1,), (0, 1))
    ('grandparent', 'uncle')
    """
    if FITNESS in (first, second):
        return "fitness"
    upper, lower = sorted((first, second), key=len)
    levels_apart = len(lower) - len(upper)
    if _descends_from(lower, upper):
        return _ANCESTOR_TYPES.get(levels_apart, "unclassified")
    tree_parent = upper[:-1]
    if _descends_from(lower, tree_parent):
        return _SIDE_BRANCH_TYPES.get(levels_apart, "unclassified")
    return "unclassified"


def _descends_from(path: Path, ancestor: Path) -> bool:
    return path[: len(ancestor)] == ancestor


@lru_cache(maxsize=_CACHED_PROTOTYPES)
def possible_pairs(paths: tuple[Path, ...]) -> Counter[str]:
    """Count the pairs of positions of each type."""
    return Counter(edge_type(first, second) for first, second in combinations(paths, 2))


def possible_types(paths: tuple[Path, ...]) -> list[str]:
    """Return the types that an edge between these positions can have, in their usual order."""
    pairs = possible_pairs(paths)
    return [kind for kind in EDGE_TYPES if pairs[kind]]
