"""Data tables as each command needs them: labels to learn from, or cases to fit or classify.

``note`` is told what was guessed or left out, and ``warn`` of a setting that has no effect.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.errors import counted, excerpt
from gpgm_core.readers import table_checks
from gpgm_core.readers.labels import label_key
from gpgm_core.readers.numbers import is_missing, is_number
from gpgm_core.readers.table_checks import Verdict
from gpgm_core.readers.table_columns import (
    Columns,
    Kind,
    complete_rows,
    kind_of,
    listed,
    missing_in,
    typed_columns,
)
from gpgm_core.readers.text import FileError, read_lines
from gpgm_core.readers.text_tables import ROW_NAMES, TextTable, read_text_table
from gpgm_core.settings import Labelling, TableReading, Warn, stay_silent, warn_of_unused

LabelsByColumn = dict[str, list[str]]
"""A list of labels under each column's name: either its cells, or its possible states."""

_USUAL = TableReading()
_USUAL_LABELLING = Labelling()
_LEADING_ZERO = re.compile(r"0\d")
_OR_CATEGORICAL = ", or name it in --categorical if it holds labels"


def read_table(
    path: Path,
    reading: TableReading = _USUAL,
    labelling: Labelling = _USUAL_LABELLING,
    given_states: LabelsByColumn | None = None,
    note: Warn = stay_silent,
) -> tuple[LabelsByColumn, LabelsByColumn]:
    """Return a table's columns as labels, and the states that are given or that it declares."""
    table = read_text_table(path, reading, note)
    states = dict(table.declared.states if given_states is None else given_states)
    names = _used_names(table, reading, note, note, needed=states)
    literal = {table.spelling_of(name) for name in reading.categorical_columns} | set(states)
    kinds = {name: Kind.LITERAL if name in literal else Kind.LABELS for name in names}
    measured = []
    for name in names:
        if name not in literal and table_checks.are_measurements(table.cells[name]):
            measured.append(name)
    _check_bins(measured, reading, labelling, note)
    if labelling.bins:
        kinds |= dict.fromkeys(measured, Kind.NUMBERS)

    columns = typed_columns(table, kinds, reading.decimal, note, _OR_CATEGORICAL)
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
    names = _target_last(table, target, reading, note, warn, is_fitted=True)
    columns = typed_columns(table, dict.fromkeys(names, Kind.NUMBERS), reading.decimal, note)
    return complete_rows(table, columns, note)


def read_cases(
    path: Path,
    target: str | None,
    reading: TableReading = _USUAL,
    note: Warn = stay_silent,
    warn: Warn = stay_silent,
    max_cells: int | None = None,
) -> Columns:
    """Return the complete rows of a table to classify, with the target last."""
    table = read_text_table(path, reading, note, max_cells)
    *features, target = _target_last(table, target, reading, note, warn)
    kinds = _kinds(table, features, reading, note)
    kinds[target] = _declared_kinds(table, reading).get(target) or _kind_of_classes(table, target)
    columns = typed_columns(table, kinds, reading.decimal, note, _OR_CATEGORICAL)
    return complete_rows(table, columns, note)


def read_features(
    path: Path, categories: Mapping[str, Sequence[str] | None], reading: TableReading, note: Warn
) -> Columns:
    """Return every row of some columns: as labels if they have categories, or else as numbers.

    The file's other columns may hold anything.
    """
    table = read_text_table(path, reading, note)
    columns = {}
    numeric = {name: table.spelling_of(name) for name in categories if categories[name] is None}
    kinds = dict.fromkeys(numeric.values(), Kind.NUMBERS)
    numbers = typed_columns(table, kinds, reading.decimal, note)
    for name, known in categories.items():
        if known is None:
            columns[name] = numbers[numeric[name]]
        else:
            columns[name] = _spelled_as(table.cells[table.spelling_of(name)], known)
    return columns


def inspect_table(path: Path, reading: TableReading) -> dict[str, Any]:
    """Return what a table holds, before any row is left out."""
    notes: list[str] = []
    table = read_text_table(path, reading, notes.append)
    names = _used_names(table, reading, notes.append, notes.append)
    kinds = _kinds(table, names, reading, notes.append)
    for name in names:
        cells = dict.fromkeys(table.cells[name]) if kinds[name] is Kind.NUMBERS else {}
        texts = [
            cell
            for cell in cells
            if not is_number(cell) and not is_missing(cell, among_numbers=True)
        ]
        if texts:
            kinds[name] = Kind.LABELS
            notes.append(
                f"Column {excerpt(name)} has {excerpt(texts[0])} among its numbers. "
                f"Correct it{_OR_CATEGORICAL}."
            )
    columns = typed_columns(table, kinds, reading.decimal, notes.append)
    is_missing_by_name = {name: missing_in(column) for name, column in columns.items()}
    return {
        "rows": len(table.lines),
        "columns": names,
        "kinds": {name: "numbers" if kinds[name] is Kind.NUMBERS else "labels" for name in names},
        "missing": {name: int(is_missing_by_name[name].sum()) for name in names},
        "distinct": {name: len(set(columns[name][~is_missing_by_name[name]])) for name in names},
        "incomplete_rows": int(np.any(list(is_missing_by_name.values()), axis=0).sum()),
        "warnings": notes,
    }


def table_in_words(account: dict[str, Any]) -> tuple[str, dict[str, str]]:
    """Return a sentence about an inspected table's size, and a phrase about each column."""
    size = f"{counted(account['rows'], 'row')} of {counted(len(account['columns']), 'column')}."
    if account["incomplete_rows"]:
        size += f" A value is missing in {counted(account['incomplete_rows'], 'row')}."
    phrases = {}
    for name in account["columns"]:
        phrases[name] = f"{account['kinds'][name]}, {account['distinct'][name]:,} distinct"
        if account["missing"][name]:
            phrases[name] += f", {account['missing'][name]:,} missing"
    return size, phrases


def _is_list_of_labels(labels: object) -> bool:
    return isinstance(labels, list) and all(isinstance(label, str) for label in labels)


def _used_names(
    table: TextTable,
    reading: TableReading,
    note: Warn,
    warn: Warn,
    needed: Collection[str] = (),
    is_fitted: bool = False,
) -> list[str]:
    """Return the columns that are not ignored, and do not just number the rows.

    Those that are ``needed`` may number the rows. So may a variable of a formula that is fitted.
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
            verdicts[name] = table_checks.numbers_rows(name, table.cells[name], is_first)
    numbering = [name for name, verdict in verdicts.items() if verdict is not Verdict.NO]

    if reading.row_numbers == "keep":
        if not numbering:
            warn_of_unused(dict(reading), ["row_numbers"], "no column is taken for them", warn)
        numbering = []
    for name in numbering:
        subject = "The unnamed first column" if name == ROW_NAMES else f"Column {excerpt(name)}"
        if is_fitted and verdicts[name] is Verdict.PERHAPS:
            note(f"{subject} may only number the rows. Give --ignore, or --row-numbers keep.")
        else:
            note(
                f"{subject} only names or numbers the rows, so it is left out. "
                "Give --row-numbers keep to use it."
            )
            names.remove(name)
    if not names:
        raise FileError(table.path, None, "every column is ignored")
    return names


def _target_last(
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
    names = _used_names(table, reading, note, warn, [last], is_fitted)
    features = [name for name in names if name != last]
    if not features:
        raise FileError(table.path, None, "every feature is ignored")
    return [*features, last]


def _declared_kinds(table: TextTable, reading: TableReading) -> dict[str, Kind]:
    """Return the kinds of the columns that the file or the user declares to be labels."""
    kinds = dict.fromkeys([*table.declared.categorical, *table.state_counts], Kind.LABELS)
    literal = [*table.declared.states, *map(table.spelling_of, reading.categorical_columns)]
    return kinds | dict.fromkeys(literal, Kind.LITERAL)


def _kinds(
    table: TextTable, names: list[str], reading: TableReading, note: Warn
) -> dict[str, Kind]:
    declared = _declared_kinds(table, reading)
    return {name: declared.get(name) or kind_of(table, name, note) for name in names}


def _kind_of_classes(table: TextTable, target: str) -> Kind:
    """Return labels if the classes include text, or codes such as 01. Refuse measurements."""
    known = [cell for cell in set(table.cells[target]) if not is_missing(cell)]
    numbers = [cell for cell in known if is_number(cell) and not _LEADING_ZERO.match(cell)]
    if len(numbers) > max(table_checks.FEW_VALUES, len(table.lines) / 2):
        cause = (
            f"{excerpt(target)} holds measurements, not classes; "
            "check --target, or give --regression"
        )
        raise FileError(table.path, None, cause)
    return Kind.NUMBERS if len(numbers) == len(known) else Kind.LABELS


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
