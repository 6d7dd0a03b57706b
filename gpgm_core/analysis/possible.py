"""The values that a quantity can take, beyond which no confidence band should reach."""

from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.ensemble import Ensemble, Member
from gpgm_core.analysis.measure import Column


class Possible(NamedTuple):
    """The least value, and the greatest as ``[run, step]``."""

    least: float
    most: np.ndarray


def possible_values(runs: Ensemble, column: Column, values: np.ndarray) -> Possible:
    """Return the limits of ``values[run, step]``.

    The range of a user's fitness or measure is not known. It is taken to keep its sign if it does
    so in every run and step, as an error does.
    """
    known = values[np.isfinite(values)]
    is_never_negative = known.min(initial=0) >= 0
    is_never_positive = known.max(initial=0) <= 0

    least = 0 if is_never_negative else -np.inf
    if column.name in ("mean_size", "distinct", "distinct_fitness"):
        least = 1
    most = np.broadcast_to(_most(runs, column), values.shape)
    if is_never_positive and not is_never_negative:
        most = np.zeros(values.shape)
    elif (values > most).any():  # A user's measure may mean something else by the same unit.
        most = np.full(values.shape, np.inf)
    return Possible(least, most)


def _most(runs: Ensemble, column: Column) -> np.ndarray | float:
    if column.name in ("distinct", "distinct_fitness"):
        return runs.values("individuals")
    if column.name == "degree":
        return np.array([[len(member.paths) - 1] for member in runs.members])
    if column.unit == "Edges":
        return np.array([[_most_edges(member)] for member in runs.members])
    if column.unit.startswith(("Ratio", "Share")):
        return 1
    return np.inf


def _most_edges(member: Member) -> int:
    """In the order of the arrows, a position's network parents are among the earlier ones."""
    return sum(min(earlier, member.max_parents) for earlier in range(len(member.paths)))
