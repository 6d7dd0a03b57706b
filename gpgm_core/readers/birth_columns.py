"""Which columns of a table give its genealogy, and what their cells say."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gpgm_core.readers.column_names import is_none, plain
from gpgm_core.readers.numbers import is_missing, without_numpy
from gpgm_core.settings import Reading

ID = "id"
PARENT = "parent"
SECOND_PARENT = "second-parent"
OPERATOR = "operator"
BIRTH_SETTINGS = ("id_column", "parent_column", "second_parent_column", "operator_column")

_ID_WORD = "(id|uid|uuid|idx|index|no)"
_SEVERAL_PARENTS = re.compile(f"parents{_ID_WORD}?s?|parent{_ID_WORD}s|parentindices")
# The names of each role's column, in their plain form. The earlier pattern wins.
_PATTERNS = {
    ID: (
        "id|uid|uuid",
        f"(individual|ind|program|prog|tree|model|child|history){_ID_WORD}",
        "individual|ind|idx",
    ),
    PARENT: (
        f"(parent[1a]?|firstparent|mother){_ID_WORD}?|parent{_ID_WORD}1",
        _SEVERAL_PARENTS.pattern,
    ),
    SECOND_PARENT: (f"(parent[2b]|secondparent|father|donor){_ID_WORD}?|parent{_ID_WORD}2",),
    OPERATOR: ("(genetic|variation)?operator|operation|op", "origin|variation|createdby|method"),
}

LATE_COLUMNS = {PARENT: "parent", SECOND_PARENT: "parent2", OPERATOR: "operator"}
"""The names of columns for keys that JSON records may lack until the first generation is over."""

_NOBODY = {"-1", "nil"}  # Programs write these for no parent, though elsewhere they are values.
_WITH_ZERO_DECIMALS = re.compile(r"(-?\d+)[.,]0*")
_WITH_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE]\+\d\d")
_BETWEEN_PARENTS = re.compile(r"""[\s,;|'"()\[\]]+""")


class BirthCells(NamedTuple):
    """What a row says about its individual. A missing value is empty text."""

    id: str
    parent: str
    second_parent: str
    operator: str


def choices_in(reading: Reading) -> dict[str, str | None]:
    """Return the columns that the user chose by role, with None for one that is switched off."""
    given = {
        ID: reading.id_column,
        PARENT: reading.parent_column,
        SECOND_PARENT: reading.second_parent_column,
        OPERATOR: reading.operator_column,
    }
    choices: dict[str, str | None] = {}
    for role, choice in given.items():
        if choice is not None:
            is_off = is_none(choice)
            choices[role] = None if is_off else choice
    return choices


def role_of(name: str) -> str | None:
    """Return the role in the genealogy that a column's name suits, if any."""
    for role in _PATTERNS:
        if _column_named_for(role, [name], taken=()) is not None:
            return role
    return None


class BirthColumns:
    """The columns of a table that have a role in its genealogy.

    Args:
        chosen: The columns that the user chose, or switched off with None, by role.
        taken: The columns that have another role.
    """

    def __init__(
        self, header: Sequence[str], chosen: Mapping[str, int | None], taken: Collection[int | None]
    ) -> None:
        self.by_role = dict(chosen)
        for role in _PATTERNS:
            if role not in chosen:
                self.by_role[role] = _column_named_for(
                    role, header, {*taken, *self.by_role.values()}
                )
        parent = self.by_role[PARENT]
        parent_name = header[parent] if parent is not None and parent < len(header) else ""
        self.lists_parents = bool(_SEVERAL_PARENTS.fullmatch(plain(parent_name)))

    @property
    def give_genealogy(self) -> bool:
        return self.by_role[ID] is not None and self.by_role[PARENT] is not None

    def read(self, cells: Sequence[str]) -> BirthCells:
        """Read a row. The parent's cell may list both parents, as in ``[3, 5]``."""
        parent = self._cell(PARENT, cells)
        second_parent = self._cell(SECOND_PARENT, cells)
        if self.lists_parents or parent.startswith(("[", "(")):
            listed = [each for each in _BETWEEN_PARENTS.split(parent) if each]
            parent = listed[0] if listed else ""
            if len(listed) > 1 and not second_parent:
                second_parent = listed[1]
        operator = self._cell(OPERATOR, cells)
        return BirthCells(
            id=_id_in(self._cell(ID, cells)),
            parent=_id_in(parent),
            second_parent=_id_in(second_parent),
            operator="" if _is_absent(operator) else operator,
        )

    def _cell(self, role: str, cells: Sequence[str]) -> str:
        column = self.by_role[role]
        if column is None or column >= len(cells):
            return ""
        return without_numpy(cells[column])


def _column_named_for(
    role: str, header: Sequence[str], taken: Collection[int | None]
) -> int | None:
    names = [plain(name) for name in header]
    for pattern in _PATTERNS[role]:
        for column, name in enumerate(names):
            if column not in taken and re.fullmatch(pattern, name):
                return column
    return None


def _id_in(cell: str) -> str:
    """Return an id in one spelling, however its number was formatted, or empty text for none.

    >>> _id_in("12.0"), _id_in("1e+05"), _id_in("12e4"), _id_in("-1.0")
    ('12', '100000', '12e4', '')
    """
    if cell.isdecimal():
        return cell
    with_decimals = _WITH_ZERO_DECIMALS.fullmatch(cell)
    if with_decimals:
        cell = with_decimals[1]
    elif _WITH_EXPONENT.fullmatch(cell) and float(cell).is_integer():
        cell = str(int(float(cell)))
    return "" if _is_absent(cell) else cell


def _is_absent(cell: str) -> bool:
    return is_missing(cell, among_numbers=True) or cell.casefold() in _NOBODY
