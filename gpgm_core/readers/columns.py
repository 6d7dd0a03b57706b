"""Which columns of a table hold the generation, the fitness and the program."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.numbers import first_of, is_number
from gpgm_core.settings import Reading

_LOWER = "(loss|error|err|mse|rmse|nmse|mae|sse|cost|standardi[sz]ed)"
_HIGHER = "(accuracy|acc|r2|auc|f1|reward|adjusted|hits)"
_NAMES = {  # the earlier pattern wins
    "program": (
        "program|programme|prog",
        "individual|ind|expression|expr|sexpr|equation|model|tree|formula",
        "geno(me|type)|phenotype|solution|code|infix|lisp|string|(program|model|expr|expression|tree)(str|string|text)",
    ),
    "generation": (
        "gen(eration)?",
        "n?gen(eration)?s?(no|nr|num|number|id|idx|index)?",
        "iter(ation)?|epoch|step|round|g",
    ),
    "fitness": (
        "(raw)?fitness|fit",
        f"(train|training)?{_LOWER}",
        "(?!.*(parent|best|avg|mean|median|min|max)).*fitness.*",
        f"score|objective|(train|training|test)?({_HIGHER}(score)?|{_LOWER})",
    ),
    "run": ("(run|seed|replicate|trial)(id|no)?",),
}


class Columns(NamedTuple):
    program: int
    generation: int | None
    fitness: int | None
    run: int | None


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def roles_named(cells: Sequence[str]) -> set[str]:
    return {role for role in _NAMES if _named(role, cells)}


def direction_of(name: str) -> str | None:
    """Return which fitness is better, if a column's name says."""
    for direction, words in (("lower", _LOWER), ("higher", _HIGHER)):
        if re.fullmatch(f"(train|training|test|fitness)?{words}(fitness|score)?", plain(name)):
            return direction
    return None


def find_columns(header: Sequence[str], rows: Sequence[Sequence[str]], reading: Reading) -> Columns:
    """Go by the user's choice, then by name, and by the cells only where no name is known."""
    width = max(len(header), *map(len, rows), 0)
    cells = [
        [row[at] for row in rows if at < len(row) and row[at] not in ("", "None")]
        for at in range(width)
    ]
    numeric = [
        at
        for at in range(width)
        if cells[at] and 2 * sum(map(is_fitness, cells[at])) > len(cells[at])
    ]
    nested = [at not in numeric and any("(" in cell for cell in cells[at]) for at in range(width)]
    chosen = {
        role: _chosen(role, getattr(reading, f"{role}_column", None), header, width)
        for role in _NAMES
    }
    for role, at in chosen.items():
        if at is None:  # "individual" may be a serial number, with the program beside it
            named = [at for at in _named(role, header) if at not in chosen.values()]
            chosen[role] = min(
                named,
                key=lambda at: role == "program" and (not nested[at], at in numeric),
                default=None,
            )
    guess = not roles_named(header)
    texts = [
        at for at in range(width) if cells[at] and at not in numeric and at not in chosen.values()
    ]
    bracketed = [at for at in texts if nested[at]]
    if chosen["program"] is None or (
        chosen["program"] in numeric and bracketed and not reading.program_column
    ):
        chosen["program"] = _only("program", bracketed or texts, header)
    if (program := chosen["program"]) is None:
        raise GpgmError("no column holds programs; name one with --program-column")
    if guess:
        free = [at for at in numeric if at not in chosen.values()]
        whole = {
            at: list(map(int, cells[at]))
            for at in free
            if all(re.fullmatch(r"\d{1,9}", c) for c in cells[at])
        }
        steps = {at: [b - a for a, b in pairwise(values)] for at, values in whole.items()}
        serial = [
            at for at in whole if len(steps[at]) > 2 and 4 * steps[at].count(1) > 3 * len(steps[at])
        ]
        if chosen["generation"] is None:
            rising = [
                at
                for at in whole
                if min(steps[at], default=0) >= 0 and (free[1:] or whole[at][0] <= 1)
            ]
            ranked = (
                [at for at in rising if at not in serial]
                or rising
                or [at for at in whole if free[1:]]
            )
            chosen["generation"] = next(iter(ranked), None)
        if chosen["fitness"] is None:
            chosen["fitness"] = _only(
                "fitness", [at for at in free if at not in (chosen["generation"], *serial)], header
            )
    return Columns(program, chosen["generation"], chosen["fitness"], chosen["run"])


def is_fitness(cell: str) -> bool:
    """A number, or a tuple of them. A program such as ``(0.5 * x)`` also starts with a bracket and a number."""
    if cell.endswith((")", "]")):
        return not re.search(r"[*/^]|\s[-+]\s", cell) and (
            cell == "()" or is_number(first_of(cell))
        )
    return is_number(cell)


def _named(role: str, header: Sequence[str]) -> list[int]:
    names = [
        "" if "(" in name[:1] or len(name) > 40 else plain(re.sub(r" \(.*\)$", "", name))
        for name in header
    ]
    return [
        at
        for pattern in _NAMES[role]
        for at, name in enumerate(names)
        if re.fullmatch(pattern, name)
    ]


def _chosen(role: str, choice: str | None, header: Sequence[str], width: int) -> int | None:
    if choice is None:
        return None
    if choice.strip().casefold() in (names := [name.casefold() for name in header]):
        return names.index(choice.strip().casefold())
    if choice.isdecimal() and len(choice) < 9 and 1 <= int(choice) <= width:
        return int(choice) - 1
    known = f"one of {', '.join(map(excerpt, header[:20]))} or " * bool(header)
    raise GpgmError(
        f"the {role} column should be {known}a number from 1 to {width}, not {excerpt(choice)}"
    )


def _only(role: str, candidates: Sequence[int], header: Sequence[str]) -> int | None:
    if len(candidates) > 1:
        names = " or ".join(
            excerpt(header[at]) if at < len(header) else str(at + 1) for at in candidates[:6]
        )
        raise GpgmError(f"the {role} could be in column {names}; choose with --{role}-column")
    return next(iter(candidates), None)
