"""A cache for what is asked of every generation of a run in turn.

An ordinary cache that is one entry too small for such a sweep drops each entry just before it is
wanted again. This one drops whole sweeps, and never the latest few, however long they are.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_ABSENT = object()


def sweep_cache(entries: int, sweeps: int = 2) -> Callable[[F], F]:
    """Cache a function of a run, a generation and perhaps more, all given by position.

    Calls that differ only in their second argument belong to one sweep.

    Args:
        entries: How many values are kept, unless the latest sweeps alone have more.
        sweeps: How many of the latest sweeps are always kept.
    """

    def decorate(function: F) -> F:
        kept = _Sweeps(entries, sweeps)

        @wraps(function)
        def cached(run: Hashable, generation: Hashable, *others: Hashable) -> Any:
            sweep = (run, *others)
            value = kept.get(sweep, generation)
            if value is _ABSENT:
                value = function(run, generation, *others)
                kept.put(sweep, generation, value)
            return value

        return cast(F, cached)

    return decorate


class _Sweeps:
    """The values of each sweep, with the sweep that was used last at the end."""

    def __init__(self, most_entries: int, least_sweeps: int) -> None:
        self._most_entries = most_entries
        self._least_sweeps = least_sweeps
        self._sweeps: OrderedDict[Hashable, dict[Hashable, Any]] = OrderedDict()
        self._entries = 0
        self._lock = Lock()

    def get(self, sweep: Hashable, generation: Hashable) -> Any:
        with self._lock:
            values = self._sweeps.get(sweep)
            if values is None:
                return _ABSENT
            self._sweeps.move_to_end(sweep)
            return values.get(generation, _ABSENT)

    def put(self, sweep: Hashable, generation: Hashable, value: Any) -> None:
        with self._lock:
            values = self._sweeps.setdefault(sweep, {})
            if generation not in values:
                self._entries += 1
            values[generation] = value
            while self._entries > self._most_entries and len(self._sweeps) > self._least_sweeps:
                _, dropped = self._sweeps.popitem(last=False)
                self._entries -= len(dropped)
