"""Estimating how long a job has left."""

import time

_LEAST_INTERVAL = 0.2  # seconds between two estimates


class Pace:
    """The clock starts at the job's first progress, as starting up says nothing about its pace."""

    def __init__(self, done_before: int) -> None:
        self._done_at_start = done_before
        self._started: float | None = None
        self._last_estimate = 0.0

    def new_estimate(self, done: int, total: int) -> float | None:
        """Return the seconds left, or None if it is too early to say, or to say again."""
        now = time.monotonic()
        progress = done - self._done_at_start
        if self._started is None:
            if progress > 0:
                self._started = now
                self._done_at_start = done
            return None
        if progress < 2 or now < self._last_estimate + _LEAST_INTERVAL:
            return None
        self._last_estimate = now
        return (now - self._started) / progress * (total - done)
