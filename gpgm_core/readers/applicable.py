"""Which of a user's choices for reading mean anything in the files at hand."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from gpgm_core.readers.birth_columns import BIRTH_SETTINGS
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.folders import files_in
from gpgm_core.readers.layouts import read_entries
from gpgm_core.readers.text import FileError
from gpgm_core.settings import Reading, Warn, warn_of_unused

_NOT_A_TABLE = "the programs are not in a table with columns"
# The settings that only some layouts have, each with the reason why the others do not use it.
_REASONS = {
    "run": "no column says which run a row is from, and the generations do not start again",
    "run_column": _NOT_A_TABLE,
    "tree": "only ECJ's dumps have several trees",
    "subpopulation": "only ECJ's dumps have subpopulations",
    "program_column": _NOT_A_TABLE,
    "fitness_column": _NOT_A_TABLE,
    "generation_column": _NOT_A_TABLE,
    **dict.fromkeys(BIRTH_SETTINGS, _NOT_A_TABLE),
}


def applicable(paths: Sequence[Path], reading: Reading, warn: Warn) -> Reading:
    """Return the reading without the choices that no file offers, and warn of each of those."""
    chosen = reading.model_dump(exclude_defaults=True)
    unused = _not_offered(paths, reading, set(chosen) & set(_REASONS))
    for key in sorted(unused):
        warn_of_unused(chosen, [key], _REASONS[key], warn)
        del chosen[key]
    return Reading.of(**chosen)


def _not_offered(paths: Sequence[Path], reading: Reading, wanted: set[str]) -> set[str]:
    """Return those of the settings that no file has a use for. Only each file's start is read."""
    notes = Notes(reading)
    with ExitStack() as archives:
        for found in files_in(paths, archives):
            if wanted <= notes.offered:
                break
            try:
                next(read_entries(found.file, notes, first_generation=0), None)
            except FileError:
                if not found.is_inside:  # Reading it in earnest will report the fault.
                    return set()
    return wanted - notes.offered
