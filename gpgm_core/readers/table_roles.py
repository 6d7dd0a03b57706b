"""Which of a data table's columns are used, which is the target, and which hold labels."""

from collections.abc import Collection

from gpgm_core.errors import excerpt
from gpgm_core.readers import table_checks
from gpgm_core.readers.table_checks import Verdict
from gpgm_core.readers.table_columns import (
    Kind,
    kind_of,
    listed,
)
from gpgm_core.readers.text import FileError
from gpgm_core.readers.text_tables import ROW_NAMES, TextTable
from gpgm_core.settings import TableReading, Warn, warn_of_unused

OR_CATEGORICAL = ", or name it in --categorical if it holds labels"


def used_names(
    table: TextTable,
    reading: TableReading,
    note: Warn,
    warn: Warn,
    needed: Collection[str] = (),
    is_fitted: bool = False,
) -> list[str]:
    """Return the columns that are not ignored, and do not just number the rows.

    Those that are ``needed`` may number the rows.
    """
    ignored = {table.spelling_of(name) for name in reading.ignored_columns}
    unused = table.declared.unused - ignored - set(needed)
    if unused:
        note(f"The file marks {listed(sorted(unused))} as no variable, so that is left out.")
    names = [name for name in table.names if name not in ignored | unused]
    labels = {table.spelling_of(name) for name in reading.categorical_columns}
    verdicts = {}
    for name in names:
        if name == ROW_NAMES:
            verdicts[name] = Verdict.YES
        elif name not in needed and name not in labels and len(names) > 2:
            is_first = name == table.names[0]
            verdicts[name] = table_checks.numbers_rows(name, table.cells[name], is_first, is_fitted)
    numbering = [name for name, verdict in verdicts.items() if verdict is not Verdict.NO]

    if reading.row_numbers == "keep":
        if not numbering:
            warn_of_unused(dict(reading), ["row_numbers"], "no column is taken for them", warn)
        numbering = []
    for name in numbering:
        subject = "The unnamed first column" if name == ROW_NAMES else f"Column {excerpt(name)}"
        if verdicts[name] is Verdict.PERHAPS:
            note(
                f"{subject} is used, though it may only number the rows. "
                "Leave it out with --ignore, or confirm it with --row-numbers keep."
            )
        else:
            note(
                f"{subject} only names or numbers the rows, so it is left out. "
                "Give --row-numbers keep to use it."
            )
            names.remove(name)
    if not names:
        raise FileError(table.path, None, "every column is ignored")
    return names


def target_last(
    table: TextTable,
    target: str | None,
    reading: TableReading,
    note: Warn,
    warn: Warn,
    is_fitted: bool = False,
) -> list[str]:
    """Return the names of the features that are used, and then the target's."""
    if len(table.names) < 2:
        cause = "the table needs a header, and a column to predict beside one to predict it from"
        raise FileError(table.path, None, cause)
    variables = [name for name in table.names if name not in table.declared.unused]
    usual = table.declared.target or (variables or table.names)[-1]
    last = usual if target is None else table.spelling_of(target)
    if last in map(table.spelling_of, reading.ignored_columns):
        warn(
            f"{excerpt(last)} is the column to predict, so it cannot be left out. "
            "To predict another, name that as the target."
        )
    names = used_names(table, reading, note, warn, [last], is_fitted)
    features = [name for name in names if name != last]
    if not features:
        raise FileError(table.path, None, "every feature is ignored")
    return [*features, last]


def declared_kinds(table: TextTable, reading: TableReading) -> dict[str, Kind]:
    """Return the kinds of the columns that the file or the user declares to be labels."""
    kinds = dict.fromkeys([*table.declared.categorical, *table.state_counts], Kind.LABELS)
    literal = [*table.declared.states, *map(table.spelling_of, reading.categorical_columns)]
    return kinds | dict.fromkeys(literal, Kind.LITERAL)


def kinds_of(
    table: TextTable, names: list[str], reading: TableReading, note: Warn
) -> dict[str, Kind]:
    declared = declared_kinds(table, reading)
    return {name: declared.get(name) or kind_of(table, name, note) for name in names}
