"""The horizontal axes that the figures of runs and of studies share."""

from collections.abc import Sequence

from gpgm_core.figures.marks import Axis


def step_axis(title: str, steps: Sequence[int], least_margin: float = 0) -> Axis:
    """Return an axis for generations, or for whatever stands in for them."""
    first = steps[0]
    last = steps[-1]
    margin = 0.01 * (last - first) if last > first else 0.5
    margin = max(margin, least_margin)
    return Axis(title, (first - margin, last + margin), whole=True)


def position_axis(count: int) -> Axis:
    return Axis("Position, depth-first", (0.3, count + 0.7), whole=True)
