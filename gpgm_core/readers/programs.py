"""Tables of generation, fitness and Lisp program."""

import math
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.delimited import read_rows
from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.readers.text import FileError, read_lines
from gpgm_core.trees.population import Population, Symbol

_COLUMNS = ("generation", "fitness", "program")
_MISSING = ("", "na", "n/a", "#n/a", "none", "null")


class _Generation:
    """A generation being read. Each distinct text is parsed once."""

    def __init__(self) -> None:
        self.codes: dict[tuple[str, int], int] = defaultdict(lambda: len(self.codes))
        self.parsed: dict[str, tuple[int, ...]] = {}
        self.programs: list[tuple[int, ...]] = []
        self.fitness = array("d")

    def add(self, text: str, fitness: float) -> None:
        if text not in self.parsed:
            self.parsed[text] = tuple(map(self.codes.__getitem__, parse_lisp(text)))
        self.programs.append(self.parsed[text])
        self.fitness.append(fitness)

    def population(self) -> Population:
        return Population.of([Symbol(*pair) for pair in self.codes], self.programs, np.array(self.fitness))


def read_populations(paths: Sequence[Path]) -> Iterator[tuple[int, Population]]:
    """Yield each generation of the run that these files hold together, in ascending order."""
    generations: dict[int, _Generation] = defaultdict(_Generation)
    for path in paths:
        earlier = set(generations)
        rows = read_rows(path, read_lines(path))
        line, header = next(rows, (None, []))
        names = [name.casefold() for name in header]
        if "generation" not in names or "program" not in names:
            raise FileError(path, line, "the header should name the columns generation, fitness and program")
        at = {column: names.index(column) for column in _COLUMNS if column in names}
        empty = True
        for line, cells in rows:
            if cells == header:
                continue
            try:
                if len(cells) <= max(at.values()) or any(cells[len(header) :]):
                    raise GpgmError(f"the row has {len(cells)} cells, but the header has {len(header)}")
                fitness = _fitness(cells[at["fitness"]]) if "fitness" in at else math.nan
                if (number := _generation(cells[at["generation"]])) in earlier:
                    raise GpgmError(f"an earlier file has generation {number} too; import each run by itself")
                generations[number].add(cells[at["program"]], fitness)
            except GpgmError as error:
                raise FileError(path, line, error) from None
            empty = False
        if empty:
            raise FileError(path, None, "there are no programs under the header")
    for number in sorted(generations):
        yield number, generations.pop(number).population()


def _generation(text: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,9})([.,]0*)?", text)):
        raise GpgmError(f"the generation should be a whole number, 0 or more, not {excerpt(text)}")
    return int(match[1])


def _fitness(text: str) -> float:
    if text.casefold() in _MISSING:
        return math.nan
    digits = "".join(unicodedata.normalize("NFKC", text).split())
    if "," in digits and "." in digits:  # the earlier of the two groups the thousands
        digits = digits.replace(min(",", ".", key=digits.index), "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        raise GpgmError(f"the fitness should be a number, not {excerpt(text)}") from None
