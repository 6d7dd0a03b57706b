"""Numbering the symbols of a population while its programs are read."""

from collections.abc import Iterable, Iterator

from gpgm_core.trees.population import Symbol


class SymbolCodes(dict[tuple[str, int], int]):
    """The code of each (name, arity) pair. One that is new gets the next code when looked up."""

    def __missing__(self, symbol: tuple[str, int]) -> int:
        code = len(self)
        self[symbol] = code
        return code

    def encode(self, program: Iterable[tuple[str, int]]) -> Iterator[int]:
        return map(self.__getitem__, program)

    def symbols(self) -> list[Symbol]:
        """Return the symbols in the order of their codes."""
        return [Symbol(name, arity) for name, arity in self]
