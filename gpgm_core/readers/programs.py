"""A user's files as generations of programs."""

import hashlib
import re
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers import syntax
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.folders import files_in, generations_in
from gpgm_core.readers.layouts import read_entries
from gpgm_core.readers.numbers import decimal_mark, is_number, to_number
from gpgm_core.readers.text import File, FileError
from gpgm_core.settings import MAX_GENERATIONS, MAX_POPULATION, Reading
from gpgm_core.trees.population import Population, Symbol, number_in

MAX_NAMES = 100_000
_ABSENT = {"": "no program", "None": "the program is None"}
_BIASED = (
    "Some programs are None. After fit, gplearn keeps only the ancestors of its last generation, so the survivors "
    "are a biased sample. record_gplearn records every generation whole."
)


@contextmanager
def open_dump(paths: Sequence[Path], reading: Reading) -> Iterator["Dump"]:
    """Read the files that hold one run between them."""
    with closing(sqlite3.connect("")) as spool:  # a temporary file, which goes with the connection
        yield Dump(paths, reading, spool)


class Dump:
    """Rows wait as text in a database, in any order, so that only one generation is ever in memory."""

    def __init__(self, paths: Sequence[Path], reading: Reading, spool: sqlite3.Connection) -> None:
        self.notes = Notes(reading)
        self.files: list[str] = []
        self.sizes: Counter[int] = Counter()
        self._spool = spool
        self._trend: list[np.ndarray] = []
        spool.execute("CREATE TABLE rows (file, line, generation, fitness, program)")
        with ExitStack() as archives:
            spool.executemany(
                "INSERT INTO rows VALUES (?, ?, ?, ?, ?)",
                self._rows(list(files_in(paths, archives))),
            )
        if not self.sizes:
            asked = " that the settings ask for" * (
                reading.run is not None or reading.subpopulation is not None
            )
            raise FileError(
                paths[0],
                None,
                " ".join([f"there are no programs in it{asked}.", *self.notes.warnings]),
            )
        if len(self.sizes) > 2 and max(self.sizes.values()) == 1 and not self.notes.best_only:
            self.notes.warnings[
                "Each generation has one program. If it is only the best, record them all."
            ] = None
        self.syntax = reading.syntax if reading.syntax != "auto" else self._detect()
        try:
            self._mark = decimal_mark(self._column("fitness"), reading.decimal)
        except GpgmError as error:
            raise FileError(paths[0], None, error) from None

    def populations(self) -> Iterator[tuple[int, Population, np.ndarray]]:
        """Yield each generation in ascending order, with its individuals' places among all the files' rows."""
        self._spool.execute("CREATE INDEX IF NOT EXISTS by_generation ON rows (generation)")
        rows = self._spool.execute(
            "SELECT generation, rowid, file, line, fitness, program FROM rows ORDER BY 1, 2"
        )
        self._trend.clear()
        names: set[str] = set()
        for generation, members in groupby(rows, itemgetter(0)):
            population, places = self._population(members)
            names.update(name for name, _ in population.symbols if number_in(name) is None)
            if len(names) > MAX_NAMES:
                raise GpgmError(
                    f"The programs use over {MAX_NAMES:,} different names, which is the limit."
                )
            if len(known := population.fitness[np.isfinite(population.fitness)]) >= 10:
                self._trend.append(np.quantile(known, [0.5, 0.75, 1]))
            if len(population):
                yield generation, population, places
            else:
                del self.sizes[generation]
        odd = [name for name in names if re.search(r"\w[-+*/^]+\w", name.partition(" (")[0])]
        if odd and self.syntax == "call" and self.notes.reading.syntax == "auto":
            self.notes.warnings[
                f"{excerpt(min(odd))} is read as a name. If it is arithmetic, give --syntax infix."
            ] = None
        if not self.sizes:
            raise GpgmError(f"No row could be read. {next(reversed(self.notes.warnings))}")

    def better(self) -> tuple[str, str]:
        """Return whether lower or higher fitness is better, and why. The populations must have been read."""
        if self.notes.reading.better != "auto":
            return self.notes.reading.better, "you said so"
        if self.notes.better:
            return self.notes.better
        if len(self._trend) > 2:
            first, last, medians = self._trend[0], self._trend[-1], np.array(self._trend)[:, 0]
            change = f"the median goes from {first[0]:.4g} to {last[0]:.4g}"
            if last[0] < first[0]:
                return "lower", change
            if (
                last[0] > first[0]
                and (last[[0, 2]] >= first[1:]).all()
                and (np.diff(medians) >= 0).mean() >= 0.7
            ):
                return "higher", change
        return "lower", "that is usual, and the file does not say"

    def _rows(self, files: list[tuple[File, bool]]) -> Iterator[tuple[int, int, int, str, str]]:
        """A file that names no generation is one, numbered by its name if the names tell the files apart."""
        numbers = generations_in([file for file, _ in files])
        by_name = any(number is not None for number in numbers)
        for (file, inside), number in zip(files, numbers, strict=True):
            if by_name and number is None and inside and not self._is_dated(file):
                self.notes.warnings[
                    f"{file} is left out: it has no generation number, in its name or inside."
                ] = None
                continue
            earlier = set(self.sizes)
            default = max(earlier, default=-1) + 1 if number is None else number
            self.files.append(str(file))
            for line, generation, fitness, program in read_entries(file, self.notes, default):
                if generation is None and number is None and earlier:
                    self.notes.warnings["Generations are numbered by the order of the files."] = (
                        None
                    )
                generation = default if generation is None else generation
                if program in _ABSENT:
                    self.notes.skipped[_ABSENT[program]] += 1
                    self.notes.warnings |= {_BIASED: None} if program else {}
                    continue
                self.sizes[generation] += 1
                if generation in earlier:
                    raise FileError(
                        file,
                        line,
                        f"an earlier file has generation {generation} too; import each run by itself",
                    )
                if self.sizes[generation] > MAX_POPULATION or len(self.sizes) > MAX_GENERATIONS + 1:
                    limits = (
                        f"{MAX_GENERATIONS + 1:,} generations of {MAX_POPULATION:,} programs each"
                    )
                    raise FileError(file, line, f"a run may have at most {limits}")
                yield len(self.files) - 1, line, generation, fitness, program

    def _is_dated(self, file: File) -> bool:
        """Say whether a file gives its own generations."""
        try:
            return any(
                entry.generation is not None
                for entry in islice(read_entries(file, Notes(self.notes.reading), 0), 1)
            )
        except FileError:
            return False

    def _column(self, name: str, where: str = "") -> Iterator[str]:
        return map(itemgetter(0), self._spool.execute(f"SELECT {name} FROM rows {where}"))

    def _detect(self) -> str:
        sample = list(
            self._column(
                "program",
                "WHERE program GLOB '*[( +*^/]*' OR program GLOB '*[a-zA-Z0-9]-[a-zA-Z]*' LIMIT 300",
            )
        )
        return syntax.detect(
            sample, ("lisp", "c") if self.notes.from_ecj else tuple(syntax.PARSERS)
        )

    def _population(
        self, rows: Iterable[tuple[int, int, int, int, str, str]]
    ) -> tuple[Population, np.ndarray]:
        """Each distinct text is parsed once."""
        codes: dict[tuple[str, int], int] = defaultdict(lambda: len(codes))
        parsed: dict[bytes, bytes] = {}  # by digest, which takes far less memory than the text
        programs, fitness, places = [], array("d"), array("q")
        forced = self.notes.reading.syntax != "auto"
        for _, place, file, line, value, text in rows:
            try:
                number = self._fitness(value)
                if (key := hashlib.blake2b(text.encode(), digest_size=16).digest()) not in parsed:
                    lone = text.replace(",", ".") if self._mark == "," and is_number(text) else text
                    parsed[key] = array(
                        "i", map(codes.__getitem__, syntax.parse(lone, self.syntax, forced))
                    ).tobytes()
            except GpgmError as error:
                self.notes.bad_row(self.files[file], line, error)
                continue
            programs.append(parsed[key])
            fitness.append(number)
            places.append(place)
        return Population.of(
            [Symbol(*pair) for pair in codes], programs, np.array(fitness)
        ), np.array(places)

    def _fitness(self, text: str) -> float:
        try:
            return to_number(text, self._mark)
        except GpgmError as error:
            raise GpgmError(f"the fitness {error}") from None
