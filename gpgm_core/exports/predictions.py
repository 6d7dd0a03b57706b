"""A sampling's predictions, for the rows of its own table or for new ones."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.exports.expression_predictions import predict_by_expressions
from gpgm_core.mcmc import predicting
from gpgm_core.mcmc.cases import Cases
from gpgm_core.readers.table_columns import incomplete_rows, missing_in
from gpgm_core.readers.table_frames import text_table_of
from gpgm_core.readers.tables import read_features
from gpgm_core.readers.text_tables import TextTable, read_text_table
from gpgm_core.settings import (
    Predicting,
    TableReading,
    Warn,
    names_in,
    stay_silent,
    warn_of_unused,
)
from gpgm_core.workspace.data import DataColumns
from gpgm_core.workspace.sampling import Sampling

READING_KEYS = ("header", "decimal", "encoding", "state_counts")

_OF_A_NUMBER = ("prediction", "sd", "lower", "upper")


def predictions(
    sampling: Sampling,
    rows: Path | Mapping[str, Sequence[Any]] | None = None,
    values: dict[str, Any] | None = None,
    warn: Warn = stay_silent,
) -> Columns:
    """Return each row's likeliest class and its probabilities, or its mean and interval.

    Without ``rows``, they are those that were sampled for. ``values`` are the user's settings.
    """
    values = values or {}
    settings = Predicting.among(values)
    reading = TableReading.among(values)
    classes = sampling.summary().classes
    table = None
    kept = {}
    if rows is not None:
        table = _text_table(rows, values, warn)
        kept_names = map(table.spelling_of, names_in(settings.keep))
        kept = {name: table.cells[name] for name in kept_names}

    subject = sampling.sampler.subject
    if not isinstance(subject, Cases):
        predicted = _by_expressions(sampling, subject.variables, table, reading, settings, warn)
    elif classes:
        warn_of_unused(values, ["level"], "classes have no interval", warn)
        codes = _codes(subject, table, reading, warn)
        predicted = _of_classes(classes, predicting.class_probabilities(sampling.forest(), codes))
    else:
        codes = _codes(subject, table, reading, warn)
        forest = sampling.forest()
        means, sds = predicting.means_and_sds(forest, codes)
        lower, upper = predicting.intervals(forest, codes, settings.level).T
        predicted = _of_numbers([means, sds, lower, upper])

    row_count = len(predicted["prediction"])
    columns: Columns = {"row": list(range(1, row_count + 1)), **predicted}
    for name, cells in kept.items():
        heading = name
        while heading in columns:
            heading += " (kept)"
        columns[heading] = list(cells)
    return columns


def fitted_values(sampling: Sampling) -> np.ndarray:
    """Return the trees' class probabilities or mean for each row of their own table."""
    cases = sampling.sampler.subject
    assert isinstance(cases, Cases)
    if cases.numeric_target:
        means, _ = predicting.means_and_sds(sampling.forest(), cases.codes)
        return means
    return predicting.class_probabilities(sampling.forest(), cases.codes)


def _text_table(
    rows: Path | Mapping[str, Sequence[Any]], values: dict[str, Any], warn: Warn
) -> TextTable:
    if isinstance(rows, Path):
        return read_text_table(rows, TableReading.among(values), warn, keeps_blank_rows=True)
    warn_of_unused(values, ["header", "encoding", "state_counts"], "no file is read", warn)
    return text_table_of(rows)


def _of_classes(classes: list[str], probabilities: np.ndarray) -> Columns:
    columns: Columns = {"prediction": [classes[index] for index in probabilities.argmax(axis=1)]}
    for name, column in zip(classes, probabilities.T.tolist(), strict=True):
        columns[f"P({name})"] = column
    return columns


def _of_numbers(quantities: Iterable[np.ndarray]) -> Columns:
    return {name: each.tolist() for name, each in zip(_OF_A_NUMBER, quantities, strict=True)}


def _codes(cases: Cases, table: TextTable | None, reading: TableReading, warn: Warn) -> np.ndarray:
    """Encode a table's rows for the trees, and warn of cells of a kind that they never met."""
    if table is None:
        return cases.codes
    categories = {
        feature.name: list(map(str, feature.values)) if feature.is_categorical else None
        for feature in cases.features
    }
    columns = read_features(table, categories, reading.decimal, warn)
    for name, column in columns.items():
        is_missing = missing_in(column)
        if is_missing.any() and not missing_in(cases.columns[name]).any():
            warn(
                f"{excerpt(name)} is missing in {counted(is_missing.sum(), 'row')}, but was never "
                "missing in the sampled table. Each split sends it to its larger side."
            )
        known = set(categories[name] or ())
        unseen = [label for label in column[~is_missing] if label not in known] if known else []
        if unseen:
            rows = counted(len(unseen), "row")
            warn(
                f"In {rows}, {excerpt(name)} has an unseen category, such as {excerpt(unseen[0])}."
            )
    return cases.encode(columns)


def _by_expressions(
    sampling: Sampling,
    variables: DataColumns,
    table: TextTable | None,
    reading: TableReading,
    settings: Predicting,
    warn: Warn,
) -> Columns:
    """Predict the complete rows. ``variables`` are the columns that were sampled for."""
    if table is None:
        return _of_numbers(predict_by_expressions(sampling, variables, settings.level, warn))

    # A column's name may differ from that of its variable, which must not read as a function.
    data = sampling.data()
    names = list(data)[:-1] if data else list(variables)
    columns = read_features(table, dict.fromkeys(names), reading.decimal, warn)
    is_incomplete, phrase = incomplete_rows(columns)
    if is_incomplete.all():
        raise GpgmError(f"{phrase}, so expressions can predict nothing. Fill them in.")
    if is_incomplete.any():
        warn(f"{phrase}. Those rows keep their place, and have no prediction.")
    pairs = zip(variables, columns.values(), strict=True)
    complete = {variable: column[~is_incomplete] for variable, column in pairs}
    predicted = predict_by_expressions(sampling, complete, settings.level, warn)
    quantities = np.full((len(_OF_A_NUMBER), len(is_incomplete)), np.nan)
    quantities[:, ~is_incomplete] = predicted
    return _of_numbers(quantities)
