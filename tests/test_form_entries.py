"""What is typed in a form is read as it was meant, and the form starts what it shows."""

import pytest

import gpgm_core
from callbacks import forms
from callbacks.descriptions import description_of
from callbacks.form_fields import as_meant
from callbacks.runs import table_fields
from callbacks.runs.sweeps import sweep_in
from callbacks.wording import explain
from gpgm_core.creating.deriving import derive
from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.errors import GpgmError
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.settings import Evolution

from .support import SMALL, finished_run
from .test_given_fields import Page


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("population", "10,000", "10000"),
        ("iterations", "1 250 000", "1250000"),
        ("population", "1,5", "1,5"),  # for the setting to refuse
        ("population", "10,00", "10,00"),
        ("crossover", "0,5", "0.5"),
        ("crossover", "0,500", "0.500"),
        ("sample_size", "1,000.5", "1000.5"),
        ("best", "12,5 %", "0.125"),
        ("constants", "1,000", "1,000"),  # a list
    ],
)
def test_numbers(key, typed, meant):
    assert as_meant(key, typed) == meant


def test_thousands_with_points_are_not_read_as_ten():
    with pytest.raises(GpgmError, match="Population should be a whole number"):
        as_meant("population", "10.000")


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"population": "many"}, "Population should be a whole number (got 'many')."),
        ({"crossover": "half"}, "Crossover rate should be a number (got 'half')."),
    ],
)
def test_text_in_place_of_a_number_is_refused_in_plain_words(values, said):
    with pytest.raises(GpgmError) as refusal:
        Evolution.among(values)
    assert explain(refusal.value) == said


def test_another_spelling_of_the_default_is_no_change():
    assert forms.changed({"sample_size": "1", "beta": "0.9"}) == {"beta": "0.9"}


@pytest.mark.parametrize(
    ("line", "sweep"),
    [
        ("Tournament size = 2,4", {"tournament": ["2", "4"]}),
        ("depth limit=2, 3", {"max_depth": ["2", "3"]}),
        ("max-parents = 1, 2", {"max_parents": ["1", "2"]}),
        ("Population = 1,000, 10,000", {"population": ["1000", "10000"]}),
        ("Population = 100,200", {"population": ["100", "200"]}),
        ("Population = 1,000", {"population": ["1000"]}),
        ("Population = 2,500, 5,000", {"population": ["2500", "5000"]}),
        ("Tournament size = 2,100", {"tournament": ["2", "100"]}),
        ("Crossover rate = 0,5; 0,9", {"crossover": ["0.5", "0.9"]}),
        ("Functions = +,-; +,*", {"functions": ["+,-", "+,*"]}),
    ],
)
def test_sweeps(line, sweep):
    assert sweep_in([line]) == sweep


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Size = 1", "no field called 'Size'"),
        ("treatment = eda", "Tick"),
        ("Seed = 1", "same"),
        ("Population = 2,500", "2,500 could be one value or two. Type 2500"),
        ("Population = 12,500", "Type 12500"),
        ("Generations = 1,500,2,500", "Type 1500"),
    ],
)
def test_bad_sweeps(line, cause):
    with pytest.raises(GpgmError, match=cause):
        sweep_in([line])


def test_a_study_gains_seeds_and_groups_by_name_and_nothing_else(workspace, monkeypatch):
    finished_run(workspace)
    page = Page("study", workspace, monkeypatch)
    small = {key: str(value) for key, value in SMALL.items()}
    first = page.press(small | {"study-treatments": ["mutation"], "runs": "2", "seed": "5"})
    assert page.press({"study-treatments": [], "runs": "3"}) == first | {"seeds": (5, 6, 7)}
    grouped = page.press({"study-treatments": [], "study-groups": "mine = small", "elites": "1"})
    assert grouped["seeds"] == (5, 6, 7)
    assert list(grouped["groups"]) == ["mine"]
    assert "(mutation; mine: 1), pagie-2d, population" in description_of(workspace.study("made"))


def test_the_example_of_a_sweep_works_as_it_stands(workspace, monkeypatch):
    page = Page("study", workspace, monkeypatch)
    made = page.press({"study-sweep": page.others["study-sweep"].placeholder})
    assert len(made["treatments"]) == 4 * 3


def test_only_the_fields_that_a_study_shows_are_read(workspace, monkeypatch):
    finished_run(workspace)
    page = Page("study", workspace, monkeypatch)
    broken = {"population": "", "elites": "1.000", "runs": "", "study-groups": "mine = small"}
    assert page.press(broken) is None
    assert list(page.press(broken | {"study-treatments": []})["groups"]) == ["mine"]


def test_only_the_form_for_trees_speaks_of_their_target(file):
    rows = "".join(f"{row * 7 % 11},{row / 3}\n" for row in range(40))
    files = [file("a,y\n" + rows, "table.csv")]
    assert str(table_fields._preview_of(files, {}, for_trees=True)).count("target of trees") == 2
    assert "trees" not in str(table_fields._preview_of(files, {}, for_trees=False))


def test_a_column_to_predict_needs_a_table(workspace, monkeypatch):
    assert Page("run", workspace, monkeypatch).press({"target": "y"}) is None


@pytest.mark.parametrize("fitness", ["", "1"])
def test_a_share_needs_fitness_in_every_generation(workspace, file, fitness):
    path = file(f"gen,fitness,program\n0,,sin(x)\n0,,y\n1,{fitness},sin(y)\n1,{fitness},x\n")
    run = create_imported(workspace, "bare", [path], {})
    with pytest.raises(GpgmError, match="no fitness"):
        derive(workspace, None, [run], {"best": 0.5})
    with pytest.raises(GpgmError, match="no fitness"):
        create_imported(workspace, "share", [path], {"worst": 0.5})
    assert workspace.runs() == [run]


def test_the_list_names_the_problem_and_the_fields_that_differ(workspace):
    run = create_evolved(workspace, "a", {"problem": "koza-1", "max_parents": 2})
    assert description_of(run) == "koza-1, crossover, population 10,000, seed 0, parent limit 2"
    again = derive(workspace, None, [finished_run(workspace)], {"best": 0.5})
    assert description_of(again).startswith("pagie-2d, the programs of small, best share 0.5")
    sampling = create_sampling(workspace, "s", None, {"seed": 3, "beta": 2})
    assert description_of(sampling).endswith("seed 3, beta 2.0")


@pytest.mark.parametrize(
    ("sweep", "said"),
    [
        (
            {"treatment": ["crossover", "mutation"], "max_depth": [2, 3]},
            "4 treatments by 2 seeds (crossover; mutation), pagie-2d, population 10,000, "
            "generations 2,000, drift, depth limit 2 or 3",
        ),
        (
            {"problem": ["koza-1", "nguyen-7"], "population": [50, 1000]},
            "4 treatments by 2 seeds, koza-1 or nguyen-7, generations 2,000, drift, "
            "population 50 or 1,000",
        ),
    ],
)
def test_a_study_is_described_by_its_fields(workspace, sweep, said):
    request = StudyRequest("swept", 2, {"generations": 2000, "drift": True}, sweep)
    study = create_study(workspace, check_study(workspace, request))
    assert description_of(study) == f"a study: {said}"


def test_commands_and_programs_keep_their_own_words(workspace, cli):
    """The expected texts are those of the first release."""
    run = finished_run(workspace, problem="koza-1")
    derive(workspace, "bands", [run], {"bands": 2, "max_parents": 2})
    create_sampling(workspace, "trees", None, {"seed": 3})
    source = "crossover, population 200, seed 0, problem koza-1, generations 5, max depth 3"
    lines = cli("list", "--workspace", workspace.root).splitlines()
    assert [line.split("\t")[-1] for line in lines] == [
        "trees for class in wine, branch, 4 chains of 250,000",
        "the programs of small, in fitness bands, max parents 2",
        source,
    ]
    assert gpgm_core.open_run("small", workspace=workspace.root).settings["source"] == source
