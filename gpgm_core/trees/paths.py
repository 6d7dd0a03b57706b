"""How a position of the prototype tree is named."""

Path = tuple[int, ...]
"""A position, as the argument taken at each step down from the root."""

Pair = tuple[int, int]
"""Two positions by their index, the lower first."""

ROOT: Path = ()

FITNESS: Path = (2**31,)
"""The path of the fitness node, which is not in the tree and sorts after every position."""
