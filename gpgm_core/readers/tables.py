"""Data tables as each command needs them: labels to learn from, or cases to fit or classify.

``note`` is told what was guessed or left out, and ``warn`` of a setting that has no effect.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.readers import table_checks
from gpgm_core.readers.delimited import HEAD_LINES
from gpgm_core.readers.labels import label_key
from gpgm_core.readers.numbers import is_missing, is_number
from gpgm_core.readers.table_columns import (
    Columns,
    Kind,
    complete_rows,
    listed,
    missing_in,
    rows_with_target,
    typed_columns,
)
from gpgm_core.readers.table_roles import (
    OR_CATEGORICAL,
    declared_kinds,
    kinds_of,
    target_last,
    used_names,
)
from gpgm_core.readers.text import FileError, read_lines
from gpgm_core.readers.text_tables import TextTable, read_text_table
from gpgm_core.settings import (
    MAX_CLASSES,
    MAX_COLUMNS,
    Labelling,
    TableReading,
    Warn,
    stay_silent,
    warn_of_unused,
)

LabelsByColumn = dict[str, list[str]]
"""A list of labels under each column's name: either its cells, or its possible states."""

_USUAL = TableReading()
_USUAL_LABELLING = Labelling()
_LEADING_ZERO = re.compile(r"0\d")


def read_table(
    path: Path,
    reading: TableReading = _USUAL,
    labelling: Labelling = _USUAL_LABELLING,
    given_states: LabelsByColumn | None = None,
    note: Warn = stay_silent,
) -> tuple[LabelsByColumn, LabelsByColumn]:
    """Return a table's columns as labels, and the states that are given or that it declares."""
    _check_width(path, reading, given_states)
    table = read_text_table(path, reading, note)
    states = dict(table.declared.states if given_states is None else given_states)
    names = used_names(table, reading, note, note, needed=states)
    literal = {table.spelling_of(name) for name in reading.categorical_columns} | set(states)
    kinds = {name: Kind.LITERAL if name in literal else Kind.LABELS for name in names}
    measured = []
    for name in names:
        if name not in literal and table_checks.are_measurements(table.cells[name]):
            measured.append(name)
    _check_bins(measured, reading, labelling, note)
    if labelling.bins:
        kinds |= dict.fromkeys(measured, Kind.NUMBERS)

    columns = typed_columns(table, kinds, reading.decimal, note, OR_CATEGORICAL)
    for name in names:
        if kinds[name] is Kind.NUMBERS:
            columns[name] = _binned(columns[name], labelling.bins)
        elif name in states:
            columns[name] = _spelled_as(table.cells[name], states[name])
    if not any(missing_in(column).any() for column in columns.values()):
        given = labelling.model_dump(exclude_defaults=True)
        warn_of_unused(given, ["missing"], "no cell is missing", note)
    elif labelling.missing == "drop":
        columns = complete_rows(table, columns, note)
    else:
        _give_missing_a_state(table, columns, states, note)

    labels = {name: column.tolist() for name, column in columns.items()}
    if given_states is None:
        for name, count in table.state_counts.items():
            seen = sorted(set(labels.get(name, [])))
            states[name] = seen + [f"unseen {number}" for number in range(count - len(seen))]
    left_out = set(table.names) - set(names)
    return labels, {name: each for name, each in states.items() if name not in left_out}


def read_states(
    path: Path, encoding: str | None = None, note: Warn = stay_silent
) -> LabelsByColumn:
    """Return the states in a JSON object of lists. Numbers are labels, spelled as in the file."""
    text = "".join(read_lines(path, encoding, note))
    try:
        states = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FileError(path, error.lineno, f"this is not JSON ({error.msg})") from None
    if not isinstance(states, dict) or not all(map(_is_list_of_labels, states.values())):
        cause = 'states should map column names to lists of labels, as in {"a": ["x", "y"]}'
        raise FileError(path, None, cause)
    return states


def read_numbers(
    path: Path,
    target: str | None,
    reading: TableReading = _USUAL,
    note: Warn = stay_silent,
    warn: Warn = stay_silent,
) -> Columns:
    """Return a table's complete rows as numbers, with the target last."""
    table = read_text_table(path, reading, note)
    names = target_last(table, target, reading, note, warn, is_fitted=True)
    columns = typed_columns(table, dict.fromkeys(names, Kind.NUMBERS), reading.decimal, note)
    return complete_rows(table, columns, note)


def read_cases(
    path: Path,
    target: str | None,
    reading: TableReading = _USUAL,
    note: Warn = stay_silent,
    warn: Warn = stay_silent,
    max_cells: int | None = None,
    target_kind: str = "auto",
) -> Columns:
    """Return the rows that have a target, which comes last. Features may have missing cells."""
    table = read_text_table(path, reading, note, max_cells)
    *features, target = target_last(table, target, reading, note, warn)
    kinds = kinds_of(table, features, reading, note)
    kinds[target] = _kind_of_target(table, target, reading, target_kind, note)
    columns = typed_columns(table, kinds, reading.decimal, note, OR_CATEGORICAL)
    return rows_with_target(table, columns, note)


def has_numeric_target(cases: Columns, target_kind: str, note: Warn) -> bool:
    """Say whether the target of what ``read_cases`` returned is a number, rather than classes."""
    if target_kind == "number":
        return True
    target = list(cases)[-1]
    values = cases[target]
    if values.dtype == object:
        return False
    distinct = len(np.unique(values))
    if target_kind == "class":
        if distinct > MAX_CLASSES:
            raise GpgmError(
                f"Column {excerpt(target)} has {distinct:,} classes, and {MAX_CLASSES} is the "
                "limit. For regression trees, give --target-kind number."
            )
        return False
    if table_checks.are_too_many_classes(distinct, len(values)):
        return True
    if distinct > table_checks.FEW_VALUES:
        note(
            f"The {distinct} different numbers in {excerpt(target)} are taken as classes. Give "
            "--target-kind number for regression trees, or confirm it with --target-kind class."
        )
    return False


def read_features(
    table: TextTable, categories: Mapping[str, Sequence[str] | None], decimal: str, note: Warn
) -> Columns:
    """Return every row of some columns: as labels if they have categories, or else as numbers.

    The table's other columns may hold anything.
    """
    columns = {}
    numeric = {name: table.spelling_of(name) for name in categories if categories[name] is None}
    kinds = dict.fromkeys(numeric.values(), Kind.NUMBERS)
    numbers = typed_columns(table, kinds, decimal, note)
    for name, known in categories.items():
        if known is None:
            columns[name] = numbers[numeric[name]]
        else:
            columns[name] = _spelled_as(table.cells[table.spelling_of(name)], known)
    return columns


def _check_width(path: Path, reading: TableReading, given_states: LabelsByColumn | None) -> None:
    """Refuse a table with too many columns for a network, from its first rows alone."""
    head = read_text_table(path, reading, stay_silent, max_rows=HEAD_LINES)
    if len(head.names) <= MAX_COLUMNS:
        return
    names = used_names(head, reading, stay_silent, stay_silent, needed=given_states or ())
    if len(names) > MAX_COLUMNS:
        cause = (
            f"the table has {len(names):,} columns, and the limit is {MAX_COLUMNS}; "
            "leave some out with --ignore"
        )
        raise FileError(path, None, cause)


def _is_list_of_labels(labels: object) -> bool:
    return isinstance(labels, list) and all(isinstance(label, str) for label in labels)


def _kind_of_target(
    table: TextTable, target: str, reading: TableReading, target_kind: str, note: Warn
) -> Kind:
    """Return labels if a target's classes include text, or codes such as 01, and else numbers."""
    declared = declared_kinds(table, reading).get(target)
    if target_kind == "number":
        if target in map(table.spelling_of, reading.categorical_columns):
            raise GpgmError(
                f"{excerpt(target)} is named in --categorical, so it cannot be a number. "
                "Leave out that, or --target-kind."
            )
        return Kind.NUMBERS
    if declared:
        return declared

    known = [cell for cell in set(table.cells[target]) if not is_missing(cell)]
    numbers = {cell for cell in known if is_number(cell) and not _LEADING_ZERO.match(cell)}
    others = [cell for cell in known if cell not in numbers]
    if not others:
        return Kind.NUMBERS
    are_measured = table_checks.are_too_many_classes(len(numbers), len(table.lines))
    if target_kind == "class" or not are_measured:
        return Kind.LABELS
    texts = [cell for cell in others if not is_missing(cell, among_numbers=True)]
    if not texts or len(known) > MAX_CLASSES:
        return Kind.NUMBERS
    note(
        f"{excerpt(target)} looks like measurements, but is taken as classes because it has "
        f"{excerpt(min(texts))}. Correct that, or choose with --target-kind."
    )
    return Kind.LABELS


def _spelled_as(cells: list[str], known: Collection[str]) -> np.ndarray:
    """Return cells as the known labels that they spell. A known label is never missing."""
    exact = set(known)
    by_key = {label_key(label): label for label in known}
    labels: dict[str, str | None] = {}
    for cell in set(cells):
        if cell in exact:
            labels[cell] = cell
        else:
            labels[cell] = by_key.get(label_key(cell), None if is_missing(cell) else cell)
    return np.array([labels[cell] for cell in cells], object)


def _check_bins(
    measured: list[str], reading: TableReading, labelling: Labelling, note: Warn
) -> None:
    """Warn of measurements without bins, and of bins without measurements."""
    given = reading.model_dump(exclude_defaults=True) | labelling.model_dump(exclude_defaults=True)
    if measured and not labelling.bins:
        note(
            f"The numbers in {listed(measured)} look like measurements, but each value is taken as "
            "a label of its own. Give --bins 3 to group them by quantile, or name the columns in "
            "--ignore or --categorical."
        )
    if not measured:
        warn_of_unused(given, ["bins"], "no column holds measurements", note)
    if not measured or not labelling.bins:
        warn_of_unused(given, ["decimal"], "no numbers are put into bins", note)


def _binned(numbers: np.ndarray, bins: int | None) -> np.ndarray:
    """Label each number by the range of its quantile. Equal numbers share a bin."""
    known = numbers[~np.isnan(numbers)]
    shares = np.linspace(0, 1, (bins or 1) + 1)[1:]
    tops = np.unique(np.quantile(known, shares, method="inverted_cdf"))
    bottoms = [known.min(), *(known[known > top].min() for top in tops[:-1])]
    labels = [f"{low:.15g} to {top:.15g}" for low, top in zip(bottoms, tops, strict=True)]
    # NaN sorts after every number.
    return np.array([*labels, None], object)[np.searchsorted(tops, numbers)]


def _give_missing_a_state(
    table: TextTable, columns: Columns, states: LabelsByColumn, note: Warn
) -> None:
    """Give each column's missing cells one label, spelled as the first of them that has text."""
    counts = {}
    for name, column in columns.items():
        rows = np.flatnonzero(missing_in(column))
        if not len(rows):
            continue
        spellings = (table.cells[name][row] for row in rows)
        label = next(filter(None, spellings), "(missing)")
        column[rows] = label
        counts[name] = len(rows)
        if name in states:
            states[name] = [*states[name], label]
    note(
        f"A state of its own stands for {counted(sum(counts.values()), 'missing cell')} in "
        f"{listed(counts)}. Give --missing drop to leave out those rows."
    )
