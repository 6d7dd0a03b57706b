"""What twins show, as users get it: tables, figures, the choice of edges and controls."""

import random
import re
import shutil
from itertools import product

import networkx as nx
import numpy as np
import pytest
from deap import base, gp, tools

from gpgm_core import GpgmError, open_run, open_study, run_deap, with_drift
from gpgm_core.creating.controls import create_control
from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.jobs.queue import Queue
from gpgm_core.settings import Evolution
from gpgm_core.twins.limits import Limit
from gpgm_core.viewing.findings import about_generation
from gpgm_core.viewing.studies import twin_limits

from .support import ROOT, SMALL, finished, finished_run, flags, read_csv, texts
from .test_recording import PRIMITIVES, Individual

CHOICES = ("all", "informative", "beyond-shape", "favoured")


def new_paired_run(workspace, name, with_fitness=True):
    """Programs (f (f A B) (f C D)) that prefer A = C and B = D. Only A = C lowers the error."""
    rng = random.Random(0)
    lines = ["generation\tprogram" + ("\tfitness" if with_fitness else "")]
    for generation, (a, b, c, d) in product(range(2), product("pqrst", repeat=4)):
        chance = (1 if a == c else 0.15) * (1 if b == d else 0.15)
        if generation == 0 or rng.random() < chance:
            error = (a != c) + random.Random(a + b + c + d).random()
            line = f"{generation}\tf(f({a}, {b}), f({c}, {d}))"
            lines += [f"{line}\t{error}" if with_fitness else line] * 3
    path = workspace.root.parent / "paired.tsv"
    path.write_text("\n".join(lines))
    return create_imported(workspace, name, [path], {"max_parents": 1})


def paired_run(workspace, name="paired", **options):
    return finished(workspace, new_paired_run, name, **options)


def pairs_in(table):
    return {tuple(sorted(ends)) for ends in zip(table["source"], table["target"], strict=True)}


def test_the_tables_name_the_rewarded_edge_and_no_other(cli, workspace):
    paired_run(workspace)
    for what in ("edges", "summary", "positions", "twins"):
        cli("export", "paired", what, "--generation=1", f"--out={what}.csv")
    edges = read_csv("edges.csv")
    assert list(edges[0])[-2:] == ["compelled", "favoured"]
    verdicts = {frozenset((row["source"], row["target"])): row["favoured"] for row in edges}
    assert verdicts.pop(frozenset("36")) == "true"
    assert verdicts.pop(frozenset("47")) == "false"
    assert set(verdicts.values()) == {""}

    (summary,) = read_csv("summary.csv")
    assert (summary["favoured"], summary["distinct_fitness"]) == ("1", summary["distinct"])
    positions = read_csv("positions.csv")
    assert [row["path"] for row in positions] == ["", "0", "0.0", "0.1", "1", "1.0", "1.1"]
    assert {(row["occupied"], row["inert"]) for row in positions} == {("1.0", "0.0")}
    favoured, other = read_csv("twins.csv")
    assert favoured["first_symbol"] == favoured["second_symbol"]
    assert float(favoured["z"]) > 4 > float(other["z"])


@pytest.mark.filterwarnings("ignore:The option")
def test_without_fitness_every_answer_is_empty_and_says_why(cli, workspace, tmp_path):
    run = open_run(paired_run(workspace, with_fitness=False).name)
    summary = run.table("summary")
    assert summary["favoured"] == summary["inert"] == summary["distinct_fitness"] == [None, None]
    assert summary["twin_limits"] == ["no fitness"] * 2
    assert set(run.table("edges")["favoured"]) == {None}
    for what in ("favoured", "inert", "network"):
        run.export(what, tmp_path / "figure.svg", edges="favoured")
        assert "There is no fitness" in " ".join(texts(tmp_path / "figure.svg"))
    assert "There is no fitness" in cli("resume", "paired")


def test_a_view_chosen_by_fitness_cannot_favour_its_own_choice(workspace):
    run = open_run(paired_run(workspace).name)
    assert set(run.analyse(bands=2).table("summary")["twin_limits"]) == {"bands"}
    worst = run.analyse(worst=0.9)
    assert pairs_in(worst.table("edges", edges="favoured")) == {(3, 6)}


def test_each_choice_of_edges_is_part_of_the_one_before_everywhere(workspace):
    run = open_run(paired_run(workspace).name)
    everything = run.table("edges", generation=1)
    rows = [
        dict(zip(everything, row, strict=True)) for row in zip(*everything.values(), strict=True)
    ]
    counts = {
        "all": len(rows),
        "informative": sum(row["strength"] > 0 for row in rows),
        "beyond-shape": 2,
        "favoured": 1,
    }
    assert counts["all"] > counts["informative"]
    for choice, count in counts.items():
        assert len(run.table("network", edges=choice)["source"]) == count
        assert sum(run.table("node-degrees", edges=choice)["in_generation"]) == 2 * count
        same = run.table("comparison", edges=choice, versus_generation=1)
        assert same["side"] == ["both"] * count
        assert run.table("edge-quantity", edges=choice)["edges"][1] == counts["all"]
    assert run.table("edges", beyond_shape=True) == run.table("edges", edges="beyond-shape")
    assert len(run.graph().edges) == counts["all"]
    assert sorted(nx.get_edge_attributes(run.graph(), "favoured").values()) == [False, True]
    with pytest.raises(GpgmError, match="not both"):
        run.table("edges", edges="all", beyond_shape=True)


def test_the_choice_applies_to_a_study_whose_edge_quantity_stays_the_papers(cli, workspace):
    paired_run(workspace)
    finished_run(workspace)
    cli("study", "--name=s", "--group=planted=paired", "--group=bred=small")
    study = open_study("s")
    consensus = study.table("network", treatment="planted", generation=1, edges="favoured")
    assert len(consensus["first"]) == 1
    whole = study.table("edge-quantity", treatment="planted")
    for choice in CHOICES[1:]:
        curve = study.table("edge-quantity", treatment="planted", edges=choice)
        shown = open_run("paired").table("network", generation=1, edges=choice)
        assert curve["mean"] == whole["mean"]
        assert curve["shown"][1] == len(shown["source"])
    assert study.table("favoured", treatment="planted")["mean"][:2] == [0, 1]
    assert list(study.table("edges"))[-2:] == ["run", "favoured"]


def test_an_edge_that_is_present_but_not_favoured_is_a_difference(workspace):
    paired_run(workspace, "blind", with_fitness=False)
    run = open_run(paired_run(workspace).name)
    assert set(run.table("comparison", versus="blind", edges="beyond-shape")["side"]) == {"both"}
    assert run.table("comparison", versus="blind", edges="favoured")["side"] == ["only left"]


@pytest.mark.filterwarnings("ignore:The option")
def test_a_study_does_not_count_what_cannot_be_known_as_0(cli, workspace):
    paired_run(workspace, "blind", with_fitness=False)
    paired_run(workspace)
    cli("study", "--name=s", "--group=planted=paired", "--group=blind=blind")
    study = open_study("s")
    assert study.table("edge-quantity", edges="favoured")["shown"] == [0, 1, None, None]
    assert study.table("differences", edges="favoured")["first"] == []
    assert study.table("beyond-shape", edges="favoured") == study.table("beyond-shape")
    assert open_run("blind").table("edge-quantity", edges="favoured")["shown"] == [None, None]
    assert open_run("blind").table("turnover", edges="favoured")["gained"] == [None]
    assert twin_limits(workspace.study("s")) == [
        f"blind, at the end of 1 of 1 run: {Limit.NO_FITNESS.explanation}."
    ]


def test_a_run_of_format_1_gains_its_twins_as_a_new_one_has_them(cli, workspace):
    shutil.copytree(ROOT / "tests/format-1", workspace.root)
    opened = open_run("bred").table("summary")
    assert None not in opened["favoured"] + opened["distinct_fitness"]
    assert open_run("bred").analyse("anew").table("summary") == opened
    cli("resume", "study", "--workers=1")
    for slot in workspace.study("study").slots():
        assert len(list(slot.run.folder.glob("twins/*.json"))) == len(slot.run.generations)


@pytest.mark.parametrize(
    ("errors", "since"), [([9, 3, 3, 3], "10"), ([9, 5, 3, 2], ""), ([9, 0, 0, 0], "")]
)
def test_a_stall_is_dated(cli, workspace, file, errors, since):
    rows = [f"{10 * step}\t{error}\tadd(x, {error})" for step, error in enumerate(errors)]
    cli("import", file("\n".join(["generation\tfitness\tprogram", *rows])), "--name=r")
    run = workspace.run("r")
    sentences = " ".join(about_generation(run, run.result()))
    assert "".join(re.findall(r"Stalled: .* in generation (\d+)", sentences)) == since


# Drift.


def bred(**settings):
    return list(evolve(pagie_2d(), Evolution.of(**SMALL | settings)))


@pytest.mark.parametrize("treatment", ["crossover", "mutation", "no-operators", "eda"])
def test_drift_is_blind_to_fitness_and_records_it(treatment):
    settings = Evolution.of(**SMALL | {"generations": 2}, treatment=treatment, drift=True, elites=5)
    problem = pagie_2d()
    drifting = list(evolve(problem, settings))
    upside_down = {"fitness": lambda population: -problem.evaluate(population)}
    for ours, theirs in zip(drifting, evolve(problem, settings, columns=upside_down), strict=True):
        assert ours.nodes.tolist() == theirs.nodes.tolist()
        assert ours.fitness.tolist() == problem.evaluate(ours).tolist()
    resumed = next(evolve(problem, settings, 2, drifting[1]))
    assert resumed.nodes.tolist() == drifting[2].nodes.tolist()


def test_drift_has_as_few_parents_as_selection():
    settings = {"treatment": "no-operators", "population": 2000, "generations": 1}
    selected, drifting, unselected = (
        len(bred(**settings | change)[1].sizes)
        for change in ({}, {"drift": True}, {"tournament": 1})
    )
    assert drifting == pytest.approx(selected, rel=0.1)
    assert drifting < 0.7 * unselected


@pytest.mark.parametrize(
    ("select", "options"),
    [(tools.selTournament, {"tournsize": 7}), (tools.selBest, {}), (tools.selRoulette, {})],
)
def test_any_selection_of_deaps_can_drift(select, options):
    random.seed(0)
    population = [Individual.from_string("x", PRIMITIVES) for _ in range(400)]
    for rank, individual in enumerate(population):
        individual.fitness.values = (rank,)
    winners = with_drift(select)(population, 100, **options)
    assert {id(winner) for winner in winners} <= {id(individual) for individual in population}
    assert [individual.fitness.values[0] for individual in population] == list(range(400))
    ranks = {winner.fitness.values[0] for winner in winners}
    assert len(ranks) > 10
    assert np.mean(list(ranks)) == pytest.approx(200, abs=50)


def test_a_users_toolbox_drifts_too():
    runs = []
    for sign in (1, -1):
        toolbox = base.Toolbox()
        toolbox.register("evaluate", lambda tree, sign=sign: (sign * len(tree),))
        toolbox.register("select", tools.selTournament, tournsize=7)
        toolbox.register("mate", gp.cxOnePoint)
        settings = {"population": 50, "generations": 2, "positions": 3, "elites": 2}
        runs.append(run_deap("r", PRIMITIVES, toolbox, drift=True, **settings))
    smaller, larger = (run.table("summary") for run in runs)
    assert smaller["mean_size"] == larger["mean_size"]
    assert smaller["median_fitness"] == [-value for value in larger["median_fitness"]]
    assert runs[0].settings["drift"] is True


def test_a_control_is_the_drift_run_and_is_drawn_beside_it(cli, workspace, file):
    table = file("x,y\n" + "\n".join(f"{x},{x * x}" for x in range(9)), "data.csv")
    settings = SMALL | {"generations": 2, "max_parents": 2, "seed": 3}
    run = create_evolved(workspace, "r", settings, table)
    control = create_control(run)
    for job in (run, control):
        Queue(workspace).execute(job, 1, lambda _: None)
    cli("run", "--name=r-drift", "--drift", f"--data={table}", *flags(settings))
    assert create_control(run).id == control.id
    with pytest.raises(GpgmError, match="no such control"):
        create_control(control)

    curves = open_run("r").table("fitness", control="r-drift")
    assert curves["control_median_fitness"] == open_run("r-drift").table()["median_fitness"]
    assert curves["median_fitness"][0] == curves["control_median_fitness"][0]
    assert curves["median_fitness"][2] < curves["control_median_fitness"][2]
    assert "no run called 'x'" in cli(
        "export", "r", "inert", "--control=x", "--out=i.svg", fails=True
    )


def test_a_study_sweeps_drift(cli, workspace):
    settings = flags(SMALL | {"generations": 1})
    cli("study", "--name=s", "--runs=1", "--workers=1", "--sweep=drift=false,true", *settings)
    runs = open_study("s").runs
    assert {label: run.settings["drift"] for label, (run,) in runs.items()} == {
        "drift false": False,
        "drift true": True,
    }
