"""What the name of a column says about its cells."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.trees.population import FITNESS_COLUMN

MAX_NAMES_SHOWN = 20
_MAX_NAME_LENGTH = 40

_LOWER_IS_BETTER = "(loss|error|err|mse|rmse|nmse|mae|sse|cost|standardi[sz]ed)"
_HIGHER_IS_BETTER = "(accuracy|acc|r2|auc|f1|reward|adjusted|hits)"

# The names of each role's column, in their plain form. The earlier pattern wins.
_PATTERNS = {
    "program": (
        "program|programme|prog",
        "individual|ind|expression|expr|sexpr|equation|model|tree|formula",
        "geno(me|type)|phenotype|solution|code|infix|lisp|string"
        "|(program|model|expr|expression|tree)(str|string|text)",
    ),
    "generation": (
        "gen(eration)?",
        "n?gen(eration)?s?(no|nr|num|number|id|idx|index)?",
        "iter(ation)?|epoch|step|round|g",
    ),
    "fitness": (
        "(raw)?fitness|fit",
        f"(train|training)?{_LOWER_IS_BETTER}",
        "(?!.*(parent|best|avg|mean|median|min|max)).*fitness.*",
        f"score|objective|(train|training|test)?({_HIGHER_IS_BETTER}(score)?|{_LOWER_IS_BETTER})",
    ),
    "run": (
        "(run|seed|replicate|trial)(id|no)?",
        "(rep|repeat|repetition|replication|fold)(id|no)?",
        "(random|rng)(state|seed)|run(nr|num|number|idx|index)",
    ),
}
ROLES = tuple(_PATTERNS)


def plain(name: str) -> str:
    """Return only a name's letters and digits, in lower case."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]", "", folded)


def columns_named_for(role: str, header: Sequence[str]) -> list[int]:
    """Return the columns whose names suit a role, with the likeliest first."""
    names = [_comparable(cell) for cell in header]
    columns = []
    for pattern in _PATTERNS[role]:
        for column, name in enumerate(names):
            if re.fullmatch(pattern, name):
                columns.append(column)
    return columns


def roles_named(cells: Sequence[str]) -> set[str]:
    """Return the roles that these cells would name if they were a header."""
    return {role for role in ROLES if columns_named_for(role, cells)}


def is_island(name: str) -> bool:
    """Say whether a name is that of a part of one run's population."""
    pattern = "(island|isle|deme|subpop(ulation)?)(id|no|nr|num|number|idx|index)?"
    return bool(re.fullmatch(pattern, plain(name)))


def is_none(choice: str | None) -> bool:
    """Say whether the user's choice of a column is that there is none."""
    return choice is not None and choice.strip().casefold() == "none"


def direction_of(name: str) -> str | None:
    """Return whether lower or higher fitness is better, if a column's name says."""
    for direction, words in (("lower", _LOWER_IS_BETTER), ("higher", _HIGHER_IS_BETTER)):
        if re.fullmatch(f"(train|training|test|fitness)?{words}(fitness|score)?", plain(name)):
            return direction
    return None


def spelling_in(names: Sequence[str], wanted: str) -> str | None:
    """Return a name as the header spells it. Case only matters if there is an exact match."""
    if wanted in names:
        return wanted
    folded = wanted.strip().casefold()
    for name in names:
        if name.casefold() == folded:
            return name
    return None


def check_further_names(names: Collection[str]) -> None:
    """Refuse a further column that would take the place of the fitness."""
    if FITNESS_COLUMN in names:
        raise GpgmError(
            f"A further column cannot be called {FITNESS_COLUMN!r}, as the fitness is always read."
        )


def no_such_column(names: Sequence[str], wanted: str) -> GpgmError:
    shown = ", ".join(excerpt(name) for name in names[:MAX_NAMES_SHOWN])
    return GpgmError(f"there is no column {excerpt(wanted)}; it has {shown}")


def _comparable(cell: str) -> str:
    """Return a cell as a plain name without its unit, or nothing if it looks like a program."""
    if cell.startswith("(") or len(cell) > _MAX_NAME_LENGTH:
        return ""
    without_unit = re.sub(r" \(.*\)$", "", cell)
    return plain(without_unit)
