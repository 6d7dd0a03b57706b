"""A user's files as generations of programs."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers import syntax
from gpgm_core.readers.birth_columns import choices_in
from gpgm_core.readers.column_names import check_further_names
from gpgm_core.readers.entries import Direction, Notes
from gpgm_core.readers.folders import FoundFile, files_in, generations_in
from gpgm_core.readers.genealogy import Genealogy
from gpgm_core.readers.layouts import read_entries
from gpgm_core.readers.numbers import decimal_mark, is_number, to_number
from gpgm_core.readers.plausibility import Plausibility, explained
from gpgm_core.readers.spool import Spool, SpooledRow
from gpgm_core.readers.symbol_codes import SymbolCodes
from gpgm_core.readers.text import File, FileError
from gpgm_core.readers.trend import FitnessTrend
from gpgm_core.settings import MAX_GENERATIONS, MAX_POPULATION, Reading
from gpgm_core.trees.population import Population

MAX_NAMES = 100_000

_PROGRAMS_JUDGED_FOR_SYNTAX = 300
_ECJ_SYNTAXES = ("lisp", "c")
_DIGEST_BYTES = 16

# What stands in a file in place of a program, and the reason that is given for skipping the row.
_ABSENT_PROGRAMS = {"": "no program", "None": "the program is None"}
_ONLY_SURVIVORS = (
    "Some programs are None. After fit, gplearn keeps only the ancestors of its last generation, "
    "so the survivors are a biased sample. record_gplearn records every generation whole."
)


@contextmanager
def open_dump(
    paths: Sequence[Path], reading: Reading, keep: Sequence[str] = ()
) -> Iterator["Dump"]:
    """Read the files that hold one run between them.

    ``keep`` names further columns of numbers, beside those of the reading. Every file must have
    them. The populations carry them under these names, as floats, with NaN for a missing value.
    """
    distinct_names = tuple(dict.fromkeys([*reading.kept_columns, *keep]))
    check_further_names(distinct_names)
    with closing(Spool(len(distinct_names))) as spool, closing(Genealogy()) as genealogy:
        yield Dump(paths, Notes(reading, keep=distinct_names), spool, genealogy)


class Dump:
    """The individuals in a run's files. They are spooled at once, and parsed by the generation.

    Attributes:
        notes: What the readers noticed. Parsing adds to it.
        files: The names of the files that were read.
        sizes: The number of rows in each generation.
        syntax: The notation of the programs.
    """

    def __init__(
        self, paths: Sequence[Path], notes: Notes, spool: Spool, genealogy: Genealogy
    ) -> None:
        self.notes = notes
        self.files: list[str] = []
        self.sizes: Counter[int] = Counter()
        self._spool = spool
        self._genealogy = genealogy
        self._rows_spooled = 0
        self._trend = FitnessTrend()
        with ExitStack() as archives:
            files = list(files_in(paths, archives))
            spool.add(self._rows_of_all(files))
        self._check_sizes(paths[0])
        wants_genealogy = any(choices_in(notes.reading).values())
        if wants_genealogy and notes.birth_columns and not genealogy.has_parents:
            notes.warn("The columns of the genealogy have no effect, as no row names a parent.")
        sample = spool.compound_programs(_PROGRAMS_JUDGED_FOR_SYNTAX)
        self._has_left_sides = syntax.have_left_sides(list(sample.values()))
        if self._has_left_sides:
            sample = {place: syntax.right_side(text) for place, text in sample.items()}
        self.syntax = self._find_syntax(list(sample.values()))
        self._sample = sample
        Plausibility(notes, self.syntax, self._origin, sample).check_texts()
        try:
            self._decimal_mark = decimal_mark(spool.numbers(), notes.reading.decimal)
        except GpgmError as error:
            raise FileError(paths[0], None, error) from None

    def populations(self) -> Iterator[tuple[int, Population, np.ndarray]]:
        """Yield the generations in ascending order.

        Each comes as its number, its population, and its individuals' places among the rows of all
        the files.
        """
        self._trend = FitnessTrend()
        plausibility = Plausibility(self.notes, self.syntax, self._origin, self._sample)
        linker = None
        if self._genealogy.has_parents:
            linker = self._genealogy.linker(self.files, self.notes)
        for generation, rows in self._spool.generations():
            population, places = self._parse_generation(rows)
            plausibility.add(population, places)
            if len(plausibility.names) > MAX_NAMES:
                raise GpgmError(
                    f"The programs use over {MAX_NAMES:,} different names, which is the limit."
                )
            self._trend.add(population.fitness)
            if len(population) == 0:
                del self.sizes[generation]
                continue
            if linker is not None:
                population = population.with_births(linker.births(generation, places))
            yield generation, population, places
        if linker is not None:
            linker.finish()
        if not self.sizes:
            last_warning = list(self.notes.warnings)[-1]
            raise GpgmError(f"No row could be read. {last_warning}")
        plausibility.finish()

    def better(self) -> Direction:
        """Return which fitness is better, and why. The populations must have been read."""
        if self.notes.reading.better != "auto":
            return Direction(self.notes.reading.better, "you said so")
        if self.notes.direction is not None:
            return self.notes.direction
        return self._trend.direction()

    def _rows_of_all(self, files: list[FoundFile]) -> Iterator[SpooledRow]:
        """Yield every file's rows. Where numbers name the files, a stray one is left out."""
        numbers = generations_in([found.file for found in files])
        are_numbered = any(number is not None for number in numbers)
        for (file, is_inside), number in zip(files, numbers, strict=True):
            may_be_stray = are_numbered and number is None and is_inside
            if may_be_stray and not self._gives_its_generations(file):
                self.notes.warn(
                    f"{file} is left out: it has no generation number, in its name or inside."
                )
            else:
                yield from self._rows_of(file, number)

    def _rows_of(self, file: File, number_in_name: int | None) -> Iterator[SpooledRow]:
        """Yield a file's rows, and count them.

        A file that gives no generations is one generation. That has the number in the file's name,
        or else follows those of the earlier files.
        """
        earlier_generations = set(self.sizes)
        default_generation = number_in_name
        if default_generation is None:
            default_generation = max(earlier_generations, default=-1) + 1
        file_index = len(self.files)
        self.files.append(str(file))

        entries = read_entries(file, self.notes, default_generation)
        for line, generation, fitness, program, further_cells, birth, _, _, _ in entries:
            if generation is None:
                generation = default_generation
                if number_in_name is None and earlier_generations:
                    self.notes.warn("Generations are numbered by the order of the files.")
            if program in _ABSENT_PROGRAMS:
                self._skip_absent(program)
                continue
            if generation in earlier_generations:
                cause = (
                    f"an earlier file has generation {generation} too; import each run by itself"
                )
                raise FileError(file, line, cause)
            self.sizes[generation] += 1
            if self.sizes[generation] > MAX_POPULATION or len(self.sizes) > MAX_GENERATIONS + 1:
                limits = f"{MAX_GENERATIONS + 1:,} generations of {MAX_POPULATION:,} programs each"
                raise FileError(file, line, f"a run may have at most {limits}")
            self._rows_spooled += 1
            if birth is not None:
                place = self._rows_spooled
                self._genealogy.add(place, generation, file_index, line, program, birth)
            yield (generation, file_index, line, program, fitness, *further_cells)

    def _skip_absent(self, program: str) -> None:
        self.notes.skipped[_ABSENT_PROGRAMS[program]] += 1
        if program == "None":
            self.notes.warn(_ONLY_SURVIVORS)

    def _gives_its_generations(self, file: File) -> bool:
        """Say whether a file's first individual has a generation. Nothing is noted."""
        entries = read_entries(file, Notes(self.notes.reading), first_generation=0)
        try:
            first = next(entries, None)
        except FileError:
            return False
        return first is not None and first.generation is not None

    def _check_sizes(self, path: Path) -> None:
        """Refuse files without programs."""
        if not self.sizes:
            reading = self.notes.reading
            cause = "there are no programs in it."
            if reading.run is not None or reading.subpopulation is not None:
                cause = "there are no programs in it that the settings ask for."
            raise FileError(path, None, " ".join([cause, *self.notes.warnings]))

    def _origin(self, place: int) -> tuple[str, int]:
        file_index, line = self._spool.origin(place)
        return self.files[file_index], line

    def _find_syntax(self, programs: list[str]) -> str:
        if self.notes.reading.syntax != "auto":
            return self.notes.reading.syntax
        if self.notes.from_ecj:
            return syntax.detect(programs, _ECJ_SYNTAXES)
        return syntax.detect(programs)

    def _parse_generation(self, rows: Iterable[SpooledRow]) -> tuple[Population, np.ndarray]:
        """Return a population and its rows' places. Each distinct text is parsed once."""
        codes = SymbolCodes()
        parsed: dict[bytes, bytes] = {}  # By the text's digest, which takes far less memory.
        programs = []
        fitness = array("d")
        further_values = array("d")  # Row after row.
        places = array("q")
        for place, _, file_index, line, text, fitness_cell, *further_cells in rows:
            digest = hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()
            try:
                value = self._parse_fitness(fitness_cell)
                further_row = self._parse_further(further_cells) if further_cells else None
                if digest not in parsed:
                    parsed[digest] = self._parse_program(text, codes)
            except GpgmError as error:
                self.notes.bad_row(self.files[file_index], line, error)
                continue
            programs.append(parsed[digest])
            fitness.append(value)
            if further_row:
                further_values.extend(further_row)
            places.append(place)

        further_table = np.array(further_values).reshape(len(programs), len(self.notes.keep))
        columns = {}
        for index, name in enumerate(self.notes.keep):
            columns[name] = further_table[:, index].copy()
        population = Population.of(codes.symbols(), programs, np.array(fitness), columns)
        return population, np.array(places)

    def _parse_program(self, text: str, codes: SymbolCodes) -> bytes:
        """Return a program's codes as int32 bytes."""
        if self._has_left_sides:
            text = syntax.right_side(text)
        if self._decimal_mark == "," and is_number(text):
            # A spreadsheet gives its decimal comma to a program that is only a constant, too.
            text = text.replace(",", ".")
        is_forced = self.notes.reading.syntax != "auto"
        try:
            program = syntax.parse(text, self.syntax, is_forced)
        except GpgmError as error:
            raise explained(error, text) from None
        return array("i", codes.encode(program)).tobytes()

    def _parse_fitness(self, text: str) -> float:
        try:
            return to_number(text, self._decimal_mark)
        except GpgmError as error:
            raise GpgmError(f"the fitness {error}") from None

    def _parse_further(self, cells: Sequence[str]) -> list[float]:
        values = []
        for name, cell in zip(self.notes.keep, cells, strict=True):
            try:
                values.append(to_number(cell, self._decimal_mark))
            except GpgmError as error:
                raise GpgmError(f"in column {excerpt(name)}, {error}") from None
        return values
