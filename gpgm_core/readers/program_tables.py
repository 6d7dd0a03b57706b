"""Tables with one individual to a row."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers import columns
from gpgm_core.readers.delimited import SAMPLE_LINES, Row
from gpgm_core.readers.entries import OTHER_RUNS, TITLES, Entry, Notes
from gpgm_core.readers.numbers import first_of
from gpgm_core.readers.text import File, FileError

_PYSR = "write out every member of the populations in PySR's search state after each fit"


def _is_data(cells: list[str]) -> bool:
    return any(columns.is_fitness(cell) or re.search(r"\S\(|^\(", cell) for cell in cells)


def header_in(rows: Sequence[Row]) -> int | None:
    """Return the index of the row that names the most columns. One name will do only above all the data."""
    best, most, above = None, 0, True
    for index, (_, cells) in enumerate(rows[:50]):
        above, roles = above and not _is_data(cells), columns.roles_named(cells)
        if len(roles) > most and (len(roles) > 1 or (above and len(cells) == len(rows[-1][1]))):
            best, most = index, len(roles)
    return best


def _top(rows: Sequence[Row]) -> tuple[list[str], int]:
    """Return the header, if there is one, and the index of the first row of data."""
    if (known := header_in(rows)) is not None:
        return rows[known][1], known + 1
    first = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), 0)
    while (
        first
        and not all(cells := rows[first - 1][1])
        and " " not in "".join(cells)
        and len(cells) == 2
    ):
        first -= 1  # a lone leaf without a fitness
    full = first and sum(map(bool, rows[first - 1][1])) >= max(2, len(rows[first][1]) - 1)
    return rows[first - 1][1] if full else [], first


def read_table(file: File, rows: Iterator[Row], notes: Notes, kind: str) -> Iterator[Entry]:
    sample = list(islice(rows, SAMPLE_LINES))
    header, first = _top(sample)
    notes.skipped[TITLES] += first - bool(header)
    sample = [row for row in sample[first:] if row[1] != header]
    if not sample:
        raise FileError(file, None, "there are no programs under the header")
    try:
        at = columns.find_columns(header, [cells for _, cells in sample], notes.reading)
    except GpgmError as error:
        raise FileError(file, None, error) from None
    _note_columns(file, header, at, notes, kind)
    spare = [
        name
        for index, (name, cell) in enumerate(zip(header, sample[-1][1], strict=False))
        if name and index not in at and columns.is_fitness(cell)
    ]
    for role in [
        role
        for role in ("generation", "fitness")
        if spare and getattr(at, role) is None and not notes.best_only
    ]:
        notes.warnings[
            f"No column is taken as the {role}. If {excerpt(spare[0])} or another is, give --{role}-column."
        ] = None
    least, most = (
        1 + max(index for index in at if index is not None),
        len(header) or max(len(c) for _, c in sample),
    )
    run = notes.reading.run
    for line, cells in chain(sample, rows):
        if cells == header:
            continue
        if (
            at.run is not None
            and at.run < len(cells)
            and cells[at.run] != (run := run or cells[at.run])
        ):
            if notes.reading.run is None:
                cause = f"column {excerpt(header[at.run])} shows several runs, {excerpt(run)} and {excerpt(cells[at.run])}"
                raise FileError(file, line, f"{cause}; choose one with --run")
            notes.skipped[OTHER_RUNS] += 1
        elif len(cells) < least or (len(cells) > most and any(cells[most:])):
            notes.bad_row(file, line, f"the row has {len(cells)} cells, but the table has {most}")
        elif (generation := None if at.generation is None else _whole(cells[at.generation])) == -1:
            shown = excerpt(cells[at.generation or 0])
            notes.bad_row(
                file, line, f"the generation should be a whole number, 0 or more, not {shown}"
            )
        else:
            yield Entry(
                line,
                generation,
                "" if at.fitness is None else first_of(cells[at.fitness]),
                cells[at.program],
            )


def _whole(text: str) -> int:
    """Return a generation's number, however it was formatted, or -1. "1,000" could be either 1 or 1000."""
    found = re.fullmatch(r"\d{1,9}(\.0*|,00?)?|\d([.,]\d+)?[eE]\+?0?\d", text)
    return int(value) if found and (value := float(text.replace(",", "."))).is_integer() else -1


def _note_columns(
    file: File, header: list[str], at: columns.Columns, notes: Notes, kind: str
) -> None:
    def name(index: int) -> str:
        return excerpt(header[index]) if index < len(header) else f"column {index + 1}"

    found = [
        f"{role} from {name(index)}" for role, index in at._asdict().items() if index is not None
    ]
    notes.layouts[f"{kind}, with {', '.join(found)}"] = None
    if (
        at.fitness is not None
        and header
        and (direction := columns.direction_of(header[at.fitness]))
    ):
        notes.better = direction, f"the column is called {name(at.fitness)}"
    if at.generation is None and {"complexity", "equation"} <= set(map(columns.plain, header)):
        notes.only_the_best(file, _PYSR)
