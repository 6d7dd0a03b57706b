"""What pages make of their addresses, and how a study's page keeps to one set of runs."""

import pytest

from callbacks.addresses import read_address
from callbacks.compare.pair_table import number_text
from callbacks.compare.tabs import TABS
from gpgm_core.errors import GpgmError
from gpgm_core.workspace.study import Study

from .support import finished_study


@pytest.mark.parametrize(
    ("kind", "query", "kept", "noted"),
    [
        ("run", {"position": "3", "sort": "-size"}, {"position": "3", "sort": "-size"}, None),
        ("run", {"loop": "yes", "compare": "0"}, {"loop": "true"}, None),
        ("run", {"draw": "maybe"}, {}, "true or false"),
        ("run", {"sort": "age"}, {}, "fitness, size or copies"),
        ("run", {"page": "0"}, {}, "a whole number from 1"),
        ("run", {"study": "other"}, {}, "no use for 'study=other'"),
        ("run", {"align": "best-fitness"}, {}, "no use for 'align=best-fitness'"),
        ("study", {"position": "3"}, {}, "no use for 'position=3'"),
        ("study", {"position": "x"}, {}, "no use for 'position=x'"),
        ("study", {"snapshot": "x"}, {}, "no use for 'snapshot=x'"),
        ("study", {"treatment": "a"}, {"treatment": "a"}, "only to exports"),
        ("sampling", {"generation": "3"}, {}, "no use for 'generation=3'"),
    ],
)
def test_an_option_is_honoured_or_named(kind, query, kept, noted):
    options, notes = read_address({kind: "it"} | query, kind, [], "")
    assert options == kept | {kind: "it"}
    assert [noted in note for note in notes] == ([True] if noted else [])


def test_an_address_without_a_tab_opens_the_one_that_shows_its_options():
    assert TABS.with_tab({"measure": "mean_size"})["tab"] == "tests"
    assert TABS.with_tab({"min_share": "0.9"})["tab"] == "networks"
    assert TABS.with_tab({"block": "x", "tab": "curves"})["tab"] == "curves"
    with pytest.raises(GpgmError, match="Choose curves, networks, tests, blocks"):
        TABS.with_tab({"tab": "descent"})


def test_counts_are_written_out():
    texts = [number_text(value, digits=3) for value in (10_000, 999.9, 0.12345, 2e-9, 3e12)]
    assert texts == ["10,000", "1,000", "0.123", "2e-09", "3e+12"]


def test_a_snapshot_outlasts_added_runs_but_not_a_deleted_one(workspace):
    study = finished_study(workspace, runs=1, generations=1)
    shown = study.finished
    snapshot = study.take_snapshot()
    assert len(finished_study(workspace, runs=2, generations=1).finished) == 4
    assert Study(study.folder, snapshot).finished == shown

    shown[0].run.manifest_path.unlink()
    (workspace.root / "runs").touch()
    for outdated in (snapshot, "nonsense"):
        with pytest.raises(GpgmError, match="Reload it"):
            _ = Study(study.folder, outdated).finished
