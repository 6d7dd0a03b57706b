"""Successive generations, each of which is read only if a measure looks at it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import overload

from gpgm_core.trees.population import Population


class Window(Sequence[Population]):
    def __init__(self, readers: Iterable[Callable[[], Population]]) -> None:
        self._readers = [cache(reader) for reader in readers]

    def __len__(self) -> int:
        return len(self._readers)

    @overload
    def __getitem__(self, index: int) -> Population: ...

    @overload
    def __getitem__(self, index: slice) -> "Window": ...

    def __getitem__(self, index: int | slice) -> "Population | Window":
        if isinstance(index, slice):
            return Window(self._readers[index])
        return self._readers[index]()
