"""Every kind of file gets the user's encoding, and a table that reads otherwise is explained."""

import re

import pytest

from gpgm_core.computing.restoring import restore_run
from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.errors import GpgmError
from gpgm_core.readers.programs import open_dump
from gpgm_core.readers.study_requests import read_request
from gpgm_core.readers.table_inspection import inspect_table
from gpgm_core.readers.tables import read_states
from gpgm_core.settings import Reading, TableReading

WORDS = "температура воздуха и давление"
NUMBERED = "id,x,y\n" + "".join(f"{row},{row * 7 % 5}.5,{row % 2}\n" for row in range(1, 21))


def as_table(path, encoding):
    account = inspect_table(path, TableReading(encoding=encoding))
    return account["columns"][0], account["warnings"]


def as_states(path, encoding):
    notes = []
    return read_states(path, encoding, notes.append)["a"][0], notes


def as_programs(path, encoding):
    with open_dump([path], Reading(encoding=encoding)) as dump:
        ((_, population, _),) = dump.populations()
        (name,) = (symbol.name for symbol in population.symbols if symbol.arity == 0)
        return name, list(dump.notes.warnings)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (as_table, f"{WORDS},y\n0.5,a\n1.5,b\n"),
        (as_states, f'{{"a": ["{WORDS}"]}}'),
        (as_programs, f"neg({WORDS})\n"),
    ],
)
def test_a_guessed_encoding_is_named_and_a_given_one_is_used(file, read, text):
    words, (warning,) = read(file(text.encode("cp1251")), None)
    assert words == WORDS
    assert "cp1251" in warning
    assert read(file(text.encode("cp866")), "cp866") == (WORDS, [])


def test_a_study_file_names_its_guessed_encoding(file):
    warnings = []
    read_request(file(f"# {WORDS}\nruns = 2\n".encode("cp1251")), warnings.append)
    assert "cp1251" in warnings[0]


def sample(workspace, name, table, values, warn):
    return create_sampling(workspace, name, table, values, warn)


def evolve(workspace, name, table, values, warn):
    return create_evolved(workspace, name, values, table, warn)


@pytest.mark.parametrize("create", [sample, evolve])
def test_what_was_stored_with_row_numbers_is_explained_and_can_go_on(workspace, file, create):
    table = file(NUMBERED, "t.csv")
    keep = {"row_numbers": "keep"}
    notes = []
    stored = create(workspace, None, table, keep, notes.append)
    assert create(workspace, None, table, keep, notes.append).name == stored.name
    assert not notes
    with pytest.raises(GpgmError, match=r"kept row numbers.*gpgm resume"):
        create(workspace, stored.name, table, {}, notes.append)
    assert create(workspace, None, table, {}, notes.append).name != stored.name
    assert f"'{stored.name}' is not resumed" in notes[-1]


def test_a_run_that_was_pooled_unasked_is_resumed_and_restored(workspace, file):
    log = file("generation,program\n0,neg(x)\n1,sin(x)\n0,neg(y)\n1,sin(y)\n", "log.csv")
    run = create_imported(workspace, "old", [log], {"run_column": "none"})
    manifest = run.folder / "run.json"
    manifest.write_text(re.sub(r'("run_column": ?)"none"', r"\1null", manifest.read_text()))
    run = create_imported(workspace, "old", [log], {})
    assert run.manifest.recipe.source.reading.run_column is None
    run.population_path(1).unlink()
    restore_run(run, [log])
    assert len(run.population(1)) == 2
