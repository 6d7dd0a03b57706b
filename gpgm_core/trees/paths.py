"""How a position of the prototype tree is named."""

Path = tuple[int, ...]
"""A position, as the argument taken at each step down from the root. The root is ``()``."""

FITNESS: Path = (2**31,)
"""Stands for the fitness node, which is not in the tree and comes after every position."""
