"""ECJ's population dumps, in its readable and its re-readable encoding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gpgm_core.readers.entries import HEADING, Direction, Entry, Notes
from gpgm_core.readers.text import FileError

_KEYWORD_LINE = re.compile(
    r"(?i)\s*(?P<keyword>number of subpopulations|subpopulation number|subpopulation"
    r"|number of individuals|individual number|best individual of run|best individual"
    r"|evaluated|fitness|tree)(?: (?P<index>\d{1,9}))?:(?P<value>.*)\s*"
)
_WHOLE_NUMBER = re.compile(r"\d{1,9}")
_DRAWING_STARTS = ("digraph", "\\begin", "\\chunk")

# The re-readable encoding gives a number's bits and then its digits, as in "d4602678|0.5|". Each
# fitness has one group for that encoding and one for the readable.
_ENCODED_NUMBER = r"[df]-?\d+\|([^|]+)\|"
_KOZA_FITNESS = re.compile(rf"(?i)standardized=(\S+)|{_ENCODED_NUMBER}i")  # Its hits follow it.
_SIMPLE_FITNESS = re.compile(rf"{_ENCODED_NUMBER}|([^\s\[|]+)$")
_FIRST_OBJECTIVE = re.compile(rf"{_ENCODED_NUMBER}|\[([^\s\]]+)")

_KOZA_DIRECTION = Direction("lower", "it is ECJ's standardized fitness")
_SIMPLE_DIRECTION = Direction("higher", "it is ECJ's simple fitness")
_MAXIMISED_DIRECTION = Direction("higher", "ECJ maximises it")

_NO_DIRECTION = (
    "The fitness is the first of ECJ's several objectives, and the file does not say whether it is "
    "maximised. Give --better higher or --better lower."
)
_HOW_TO_RECORD = (
    "call state.population.printPopulationForHumans in your Statistics class's "
    "postEvaluationStatistics"
)


@dataclass
class _Individual:
    line: int
    generation: int
    evaluated: bool
    fitness: str = ""
    trees: dict[int, list[str]] = field(default_factory=dict)  # Each tree's lines, by its number.


def is_dump(head: Sequence[str]) -> bool:
    """Say whether the first lines of a file are ECJ's."""
    keywords = set()
    for line in head:
        if match := _KEYWORD_LINE.fullmatch(line):
            keywords.add(match["keyword"].lower())
    return "evaluated" in keywords and "tree" in keywords


def read_dump(
    file: object, head: Sequence[str], lines: Iterable[str], notes: Notes, first_generation: int
) -> Iterator[Entry]:
    """Yield the individuals of a dump, or the best ones that a statistics file names.

    ECJ prints no generation numbers, so they count from ``first_generation`` unless the user's own
    headings give them.
    """
    has_populations = _mentions(head, "individual number")
    notes.add_layout("ECJ population dump" if has_populations else "ECJ statistics")
    notes.from_ecj = True
    notes.offered.update(["tree", "subpopulation"])
    if not has_populations and _mentions(head, "best individual"):
        notes.only_the_best(file, _HOW_TO_RECORD)

    wanted = notes.reading.tree
    scanner = _Scanner(file, notes, first_generation, has_populations)
    for individual in scanner.individuals(lines):
        trees = individual.trees
        if tree := trees.get(wanted):
            if len(trees) > 1:
                notes.warn(f"Individuals have several trees. Tree {wanted} is read (--tree).")
            program = " ".join(tree)
            yield Entry(
                individual.line,
                individual.generation,
                individual.fitness,
                program,
                is_announced=True,
            )
        elif wanted > 0 and trees and wanted not in trees:
            cause = f"this individual has trees 0 to {max(trees)}, and no tree {wanted}"
            raise FileError(file, individual.line, cause)
        else:
            notes.bad_row(file, individual.line, "this individual has no tree")


class _Scanner:
    """Follows a dump line by line, and knows what the present line is part of."""

    def __init__(self, file: object, notes: Notes, generation: int, has_populations: bool) -> None:
        self._file = file
        self._notes = notes
        self._has_populations = has_populations
        self._line_number = 0

        self._first_generation = generation
        self._has_run_ended = False
        self._generation = generation
        self._announced_generation: int | None = None  # A heading gave it, and it is yet to start.
        self._subpopulation = 0
        self._previous_subpopulation: int | None = None  # That of the previous individual.
        self._individuals_owed = 0  # The stated number, less those that have come.
        self._in_best_report = False  # Such a report repeats an individual, and is left out.

        self._individual: _Individual | None = None  # None while one is being left out.
        self._open_tree: list[str] | None = None
        self._open_brackets = 0

    def individuals(self, lines: Iterable[str]) -> Iterator[_Individual]:
        """Yield each individual once the next one starts, or the file ends."""
        for line in lines:
            self._line_number += 1
            if match := _KEYWORD_LINE.fullmatch(line):
                self._open_tree = None
                keyword = match["keyword"].lower()
                if keyword == "evaluated":
                    if self._individual is not None:
                        yield self._individual
                    self._start_individual(match["value"].strip())
                else:
                    self._follow_keyword(keyword, match)
            elif heading := HEADING.fullmatch(line):
                self._open_tree = None
                self._announced_generation = int(heading[1])
                self._notes.pass_over(self._file, self._line_number, reason=None)
            elif self._open_tree is not None:
                self._continue_tree(self._open_tree, line.strip())
            elif not line.isspace():
                self._notes.pass_over(self._file, self._line_number, reason=None)
        if self._individual is not None:
            yield self._individual
        self._check_none_owed()

    def _follow_keyword(self, keyword: str, match: re.Match[str]) -> None:
        individual = self._individual
        if keyword == "tree":
            if individual is not None:
                self._open_tree = individual.trees.setdefault(_number_on(match), [])
                self._open_brackets = 0
        elif keyword == "fitness":
            if individual is not None and individual.evaluated:
                individual.fitness = _fitness(match["value"].strip(), self._notes)
        elif keyword == "individual number":
            self._count_individual(_number_on(match))
        elif keyword == "number of individuals":
            self._check_none_owed()
            self._individuals_owed = _number_on(match)
        elif keyword.startswith("subpopulation"):
            self._start_subpopulation(_number_on(match))
        elif keyword.startswith("best individual"):
            self._start_best_report(of_whole_run=keyword.endswith("run"))

    def _start_subpopulation(self, number: int) -> None:
        self._subpopulation = number
        if number > 0 and self._notes.reading.subpopulation is None:
            self._notes.warn("Subpopulations are pooled. --subpopulation reads one.")

    def _start_best_report(self, of_whole_run: bool) -> None:
        self._in_best_report = self._has_populations or of_whole_run
        self._has_run_ended = self._has_run_ended or of_whole_run
        if self._has_populations:
            # The last heading belonged to the statistics, which may follow their population.
            self._announced_generation = None

    def _count_individual(self, number: int) -> None:
        """Start a generation when the count restarts, unless a further subpopulation does so."""
        previous = self._previous_subpopulation
        if self._has_run_ended:
            self._has_run_ended = False
            self._generation = self._first_generation
        elif number == 0 and previous is not None and self._subpopulation <= previous:
            self._generation += 1
        self._previous_subpopulation = self._subpopulation
        self._individuals_owed -= 1
        self._in_best_report = False

    def _start_individual(self, evaluated_flag: str) -> None:
        self._individual = None
        if self._in_best_report:
            return
        if self._announced_generation is not None:
            self._generation = self._announced_generation
            self._announced_generation = None
        if self._notes.reading.subpopulation in (None, self._subpopulation):
            evaluated = evaluated_flag[:1] in ("T", "t", "")
            self._individual = _Individual(self._line_number, self._generation, evaluated)

    def _continue_tree(self, tree: list[str], text: str) -> None:
        """Add a line to a tree, which ends once all its brackets are closed."""
        if not text:
            return
        if not tree and text.startswith(_DRAWING_STARTS):
            cause = "these trees are drawings; set ECJ's print-style to lisp or c"
            raise FileError(self._file, self._line_number, cause)
        tree.append(text)
        self._open_brackets += text.count("(") - text.count(")")
        if self._open_brackets <= 0:
            self._open_tree = None

    def _check_none_owed(self) -> None:
        owed = self._individuals_owed
        if owed > 0:
            cause = f"the population is cut off, {owed:,} short of the number that it states"
            self._notes.bad_row(self._file, self._line_number, cause)


def _mentions(lines: Sequence[str], words: str) -> bool:
    return any(words in line.lower() for line in lines)


def _number_on(keyword_line: re.Match[str]) -> int:
    """Return the number before the colon, as in "Tree 1:", or else the first after it, or 0."""
    match = _WHOLE_NUMBER.search(keyword_line["index"] or keyword_line["value"])
    return int(match[0]) if match else 0


def _fitness(text: str, notes: Notes) -> str:
    """Return the number in a line of fitness, and note which direction is better."""
    if match := _KOZA_FITNESS.match(text):
        notes.direction = _KOZA_DIRECTION
    elif match := _SIMPLE_FITNESS.match(text):
        notes.direction = _SIMPLE_DIRECTION
    else:
        match = _FIRST_OBJECTIVE.search(text)
        if text.endswith("max"):
            notes.direction = _MAXIMISED_DIRECTION
        elif match and not text.endswith("min") and notes.reading.better == "auto":
            notes.warn(_NO_DIRECTION)
    if match is None:
        return text
    return match[1] or match[2]
