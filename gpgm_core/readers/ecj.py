"""ECJ's population dumps, in its readable and its re-readable encoding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gpgm_core.readers.entries import HEADING, Entry, Notes
from gpgm_core.readers.text import FileError

_KEYWORD = re.compile(
    r"(?i)\s*(number of subpopulations|subpopulation number|subpopulation|number of individuals|individual number"
    r"|best individual of run|best individual|evaluated|fitness|tree)(?: (\d{1,9}))?:(.*)\s*"
)
_HOW = "call state.population.printPopulationForHumans in your Statistics class's postEvaluationStatistics"


@dataclass
class _Individual:
    line: int
    generation: int
    evaluated: bool
    fitness: str = ""
    trees: dict[int, list[str]] = field(default_factory=dict)


def is_dump(sample: Sequence[str]) -> bool:
    found = {match[1].lower() for match in map(_KEYWORD.fullmatch, sample) if match}
    return {"evaluated", "tree"} <= found


def read_dump(
    file: object, sample: Sequence[str], lines: Iterable[str], notes: Notes, first: int
) -> Iterator[Entry]:
    """ECJ prints no generation numbers, so they count from ``first`` unless the user's own headings give them."""
    whole = any("individual number" in line.lower() for line in sample)
    notes.layouts["ECJ population dump" if whole else "ECJ statistics"] = None
    notes.from_ecj = True
    if not whole and any("best individual" in line.lower() for line in sample):
        notes.only_the_best(file, _HOW)
    for individual in _individuals(file, lines, notes, first, whole):
        if tree := individual.trees.get(notes.reading.tree):
            if len(individual.trees) > 1:
                notes.warnings[
                    f"Individuals have several trees. Tree {notes.reading.tree} is read (--tree)."
                ] = None
            yield Entry(individual.line, individual.generation, individual.fitness, " ".join(tree))
        elif notes.reading.tree and notes.reading.tree not in individual.trees and individual.trees:
            cause = f"this individual has trees 0 to {max(individual.trees)}, and no tree {notes.reading.tree}"
            raise FileError(file, individual.line, cause)
        else:
            notes.bad_row(file, individual.line, "this individual has no tree")


def _individuals(
    file: object, lines: Iterable[str], notes: Notes, generation: int, whole: bool
) -> Iterator[_Individual]:
    """Yield each individual once the next thing starts."""
    current: _Individual | None = None
    tree: list[str] | None = None
    unclosed = subpopulation = owed = number = 0
    last: int | None = None  # the subpopulation that this generation had last
    stated: int | None = None
    best = False
    for number, line in enumerate(lines, 1):
        if not (match := _KEYWORD.fullmatch(line)):
            if heading := HEADING.fullmatch(line):
                stated, tree = int(heading[1]), None
            elif tree is not None and line.strip():
                if not tree and line.lstrip().startswith(("digraph", "\\begin", "\\chunk")):
                    raise FileError(
                        file, number, "these trees are drawings; set ECJ's print-style to lisp or c"
                    )
                tree.append(line.strip())
                unclosed += line.count("(") - line.count(")")
                tree = tree if unclosed > 0 else None
            continue
        keyword, value, tree = match[1].lower(), match[3].strip(), None
        count = int(found[0]) if (found := re.search(r"\d{1,9}", match[2] or value)) else 0
        if keyword == "tree" and current:
            tree, unclosed = current.trees.setdefault(count, []), 0
        elif keyword == "fitness" and current and current.evaluated:
            current.fitness = _fitness(value, notes)
        elif keyword.startswith("subpopulation"):
            subpopulation = count
            if count and notes.reading.subpopulation is None:
                notes.warnings["Subpopulations are pooled. --subpopulation reads one."] = None
        elif keyword.startswith("best individual"):
            best = whole or keyword.endswith("run")
            stated = (
                None if whole else stated
            )  # that heading was the statistics', which may follow the population
        elif keyword == "number of individuals":
            _check_count(file, number, owed, notes)
            owed = count
        elif keyword == "individual number":
            generation += count == 0 and last is not None and subpopulation <= last
            last, owed, best = subpopulation, owed - 1, False
        elif keyword == "evaluated":
            if current:
                yield current
            if stated is not None and not best:
                generation, stated = stated, None
            wanted = not best and notes.reading.subpopulation in (None, subpopulation)
            current = _Individual(number, generation, value[:1] in "Tt") if wanted else None
    if current:
        yield current
    _check_count(file, number, owed, notes)


def _check_count(file: object, line: int, owed: int, notes: Notes) -> None:
    if owed > 0:
        notes.bad_row(
            file, line, f"the population is cut off, {owed:,} short of the number that it states"
        )


def _fitness(text: str, notes: Notes) -> str:
    """Koza's fitness comes with its hits, and is lower when better. A simple fitness is higher."""
    if found := re.match(r"(?i)standardized=(\S+)|[df]-?\d+\|([^|]+)\|i", text):
        notes.better = "lower", "it is ECJ's standardized fitness"
    elif found := re.match(r"[df]-?\d+\|([^|]+)\||([^\s\[|]+)$", text):
        notes.better = "higher", "it is ECJ's simple fitness"
    else:  # several objectives
        notes.better = ("higher", "ECJ maximises it") if text.endswith("max") else notes.better
        found = re.search(r"[df]-?\d+\|([^|]+)\||\[([^\s\]]+)", text)
    return (found[1] or found[2]) if found else text
