"""JSON Lines, as the rows of a table."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from gpgm_core.readers import columns
from gpgm_core.readers.delimited import SAMPLE_LINES, Row
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.text import File


def json_rows(file: File, lines: Iterable[str], notes: Notes) -> Iterator[Row]:
    """Yield objects as a header and rows, and arrays as rows. One array of objects on a single line will do too."""

    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines, 1):
            if (line := line.strip().removesuffix(",")) not in ("", "[", "]"):
                try:
                    record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
                except (ValueError, RecursionError):
                    notes.bad_row(
                        file, number, "the line is not one whole JSON record, as JSON Lines needs"
                    )
                    continue
                several = isinstance(record, list) and all(
                    isinstance(each, dict) for each in record
                )
                yield from (
                    (number, one)
                    for each in (record if several else [record])
                    for one in _individuals(each)
                )

    def cell(value: Any) -> str:
        if isinstance(value, list):  # several objectives, or several trees
            trees = (
                len(value) > 1 and isinstance(value[0], str) and not columns.is_fitness(value[0])
            )
            if trees:
                notes.warnings[
                    f"Lists of text are taken as several trees. Tree {notes.reading.tree} is read (--tree)."
                ] = None
            tree = notes.reading.tree * trees
            value = value[tree] if tree < len(value) else None
        return "" if value is None or isinstance(value, dict | list) else str(value).strip()

    found = records()
    sample = list(islice(found, SAMPLE_LINES))
    keys = list(
        dict.fromkeys(key for _, record in sample if isinstance(record, dict) for key in record)
    )
    if keys:
        yield 0, keys
    for number, record in chain(sample, found):
        if isinstance(record, dict if keys else list):
            yield (
                number,
                list(map(cell, map(record.get, keys) if isinstance(record, dict) else record)),
            )
        else:
            notes.bad_row(file, number, "the record is not like the others")


def _individuals(record: Any) -> list[Any]:
    """Take a record of a whole generation apart, with the lists that are as long as its programs'."""
    keys = [
        key
        for key in ("population", "programs", "individuals")
        if isinstance(record, dict) and isinstance(record.get(key), list)
    ]
    if not keys:
        return [record]
    members = record.pop(keys[0])
    return [
        {
            key: value[at] if isinstance(value, list) and len(value) == len(members) else value
            for key, value in record.items()
        }
        | (member if isinstance(member, dict) else {"program": member})
        for at, member in enumerate(members)
    ]
