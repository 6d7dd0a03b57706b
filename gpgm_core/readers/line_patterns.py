"""Lines that a user's regular expression turns into the rows of a table."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator

from gpgm_core.errors import GpgmError
from gpgm_core.readers import line_matcher
from gpgm_core.readers.delimited import Row
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.text import File, FileError

MAX_SECONDS = 5.0
"""How long a pattern may take over one batch of lines."""

_BATCH_CHARACTERS = 2**20
_UNMATCHED = "no match for the line pattern"
_LASTING_GROUPS = ("generation", "run")


def pattern_rows(file: File, lines: Iterable[str], pattern: str, notes: Notes) -> Iterator[Row]:
    """Yield the groups' names as a header, and then a row for each match of the program.

    A group on a line without a program holds for the programs below it. But if the file gives it
    only after the first program, it belongs to the program above it.
    """
    names = _group_names(pattern)
    carried = dict.fromkeys(names, "")
    leading: set[str] = set()  # The groups that came before the first program, or with it.
    record: dict[str, str] = {}
    record_line = 0
    for line, groups in _matches(file, lines, pattern, notes):
        if not record:
            leading.update(groups)
        if "program" in groups:
            if record:
                yield record_line, list(record.values())
            else:
                yield 0, names
            record = carried | groups
            record_line = line
            carried.update({name: groups[name] for name in _LASTING_GROUPS if name in groups})
            continue
        for name, value in groups.items():
            if name in leading:
                carried[name] = value
            else:
                record[name] = value
    if not record:
        raise FileError(file, None, "the group 'program' of --line-pattern matches in no line")
    yield record_line, list(record.values())


def _group_names(pattern: str) -> list[str]:
    try:
        names = list(re.compile(pattern).groupindex)
    except (re.error, OverflowError, RecursionError) as error:
        raise GpgmError(f"--line-pattern is not a regular expression: {error}.") from None
    if "program" not in names:
        raise GpgmError("--line-pattern needs a group called program, as in expr=(?P<program>.+).")
    return names


def _matches(
    file: File, lines: Iterable[str], pattern: str, notes: Notes
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the number of each line that matches, and the groups that took part."""
    line_number = 0
    for batch in _batches(lines):
        for text, groups in zip(batch, _match(file, batch, pattern), strict=True):
            line_number += 1
            if not text.strip():
                continue
            if groups is None:
                notes.pass_over(file, line_number, _UNMATCHED)
                continue
            found = {name: value.strip() for name, value in groups.items() if value is not None}
            if "program" not in found:
                notes.pass_over(file, line_number, reason=None)
            yield line_number, found


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    batch = []
    characters = 0
    for line in lines:
        batch.append(line.rstrip("\r\n"))
        characters += len(line)
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


def _match(file: File, batch: list[str], pattern: str) -> list[dict[str, str | None] | None]:
    """Match in another process, as Python cannot interrupt a match in one of its own threads."""
    command = [sys.executable, "-I", "-S", line_matcher.__file__]
    request = json.dumps([pattern, batch, MAX_SECONDS])
    result = subprocess.run(command, input=request.encode(), capture_output=True, check=False)
    if result.returncode != 0:
        cause = (
            f"--line-pattern took over {MAX_SECONDS:g} seconds for a megabyte or less; "
            "start it with ^, and avoid a repeat inside a repeat, as in (.+)+"
        )
        raise FileError(file, None, cause)
    return json.loads(result.stdout)
