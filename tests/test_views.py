"""Other views of a run's programs."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyagrum
import pytest

from gpgm_core import learn_network, open_run, open_study
from gpgm_core.creating.deriving import derive
from gpgm_core.jobs.queue import Queue
from gpgm_core.trees.population import to_lisp
from gpgm_core.workspace.run import Run

from .support import finished_run, finished_study, read_csv, texts
from .svg_text import read_svg, x_ticks


def individuals(population):
    return sorted(
        (fitness, to_lisp(population.program(m)))
        for m, fitness in zip(population.members, population.fitness, strict=True)
    )


@pytest.mark.parametrize("flag", ["--distinct", "--best=0.25", "--worst=0.25"])
def test_a_part_is_analysed_by_itself(cli, workspace, flag):
    everyone = individuals(finished_run(workspace, generations=2).population(2))
    kept = {
        "--distinct": set(everyone),
        "--best=0.25": everyone[:50],
        "--worst=0.25": everyone[-50:],
    }[flag]
    cli("analyse", "small", "--name=part", flag, "--workers=1")
    part = open_run("part")
    summary, programs = part.table(generation=2), part.table("programs")
    assert (summary["individuals"], summary["best_fitness"]) == ([len(kept)], [min(kept)[0]])
    assert set(programs["fitness"]) == {fitness for fitness, _ in kept}
    assert len(part.aligned()[1]) == len(kept)
    assert learn_network(part.aligned(), part.states).score == pytest.approx(part.network().score)


def test_bands_pool_runs_from_worst_to_best(cli, workspace):
    sources = [finished_run(workspace, name, seed=seed) for seed, name in enumerate("ab")]
    assert "--bands" in cli("analyse", "a", "b", fails=True)
    cli("analyse", "a", "b", "--bands=4", "--workers=1")
    run = workspace.run("a-bands")
    pooled = [
        each
        for source in sources
        for number in source.generations
        for each in individuals(source.population(number))
    ]
    bands = [individuals(run.population(number)) for number in run.generations]
    assert run.generations == (1, 2, 3, 4)
    assert [band[0][0] > better[-1][0] for band, better in pairwise(bands)] == [True] * 3
    for band in bands:
        assert set(band) <= set(pooled)
        assert len(band) == min(
            200, sum(band[0][0] <= fitness <= band[-1][0] for fitness, _ in pooled)
        )
    assert (
        f"band 4 (fitness {bands[3][0][0]:.3g} to" in open_run("a-bands").figure().layout.title.text
    )


def test_the_fitness_node_finds_the_position_that_decides_fitness(cli, file):
    rng = np.random.default_rng(0)
    rows = [
        f"{(b == 'x') + rng.random() / 2}\t(f {a % 9} {b} {a // 9})"
        for a, b in zip(rng.integers(81, size=900), rng.choice(["x", "y"], 900), strict=True)
    ]
    cli("import", file("accuracy\tprogram\n" + "\n".join(rows)), "--name=r")
    run = open_run("r").analyse(fitness_classes=2)
    edges = run.table("edges", beyond_shape=True)
    assert (3, 5, "fitness") in zip(edges["source"], edges["target"], edges["type"], strict=True)
    assert run.table()["left_out"] == [0]
    answer = run.table("query", given="fitness=best")
    assert (
        dict(
            zip(
                zip(answer["position"], answer["symbol"], strict=True), answer["after"], strict=True
            )
        )[3, "x"]
        > 0.85
    )

    run.export("network", "network.svg")
    assert {"f", "fit", "fitness (1)"} <= set(texts("network.svg"))

    # A program counts with its best accuracy, and all its copies share a class.
    run.export("network", "network.bif")
    model = pyagrum.loadBN("network.bif")  # pyAgrum frees its tables with it
    fitness = model.cpt("n5")
    assert set(fitness.names) == {"n3", "n5"}
    copies = [row.split("\t") for row in rows]
    top = {program: accuracy for accuracy, program in sorted((float(a), p) for a, p in copies)}
    ranked = sorted((top[program] for _, program in copies), reverse=True)
    for symbol in "xy":
        is_best = [top[program] >= ranked[449] for _, program in copies if symbol in program]
        share = np.mean(is_best)
        assert fitness[{"n3": symbol, "n5": "best"}] == pytest.approx(share, abs=0.001)

    run.export("node-degrees", "degrees.svg")
    labels = texts("degrees.svg")
    _, _, placed = read_svg(Path("degrees.svg").read_bytes())
    assert "Position, depth-first" in labels
    assert x_ticks(placed) == ["1", "2", "3", "4", "5"]
    assert run.table("node-degrees", beyond_shape=True)["mean"] == [0, 0, 1, 0, 1]

    # The fitness node is no part of a program. Smoothing lets a few others through.
    run.export("samples", "drawn.csv")
    drawn = [row["program"] for row in read_csv("drawn.csv")]
    usual = [program for program in drawn if re.fullmatch(r"\(f [0-8] [xy] [0-8]\)", program)]
    assert len(drawn) == 1000
    assert len(usual) > 980
    assert sum(" x " in program for program in usual) == pytest.approx(500, abs=70)
    assert not re.search("best|worst", " ".join(drawn))


def test_a_view_that_needs_fitness_is_refused_without(cli, file):
    cli("import", file("(f x)\ny"), "--name=r")
    for flag in ("--best=0.5", "--bands=3", "--fitness-classes=2"):
        assert "has no fitness" in cli("analyse", "r", flag, fails=True)


def test_a_share_of_finished_runs_is_checked_without_reading_every_generation(
    cli, workspace, file, monkeypatch
):
    lines = [f"{generation},{generation},sin(x)" for generation in range(6)]
    cli("import", file("\n".join(["gen,fitness,program", *lines])), "--name=whole")
    cli("import", file("\n".join(["gen,fitness,program", "0,,x", *lines[1:]])), "--name=gap")
    assert "Generation 0 has no fitness" in cli("analyse", "gap", "--best=0.5", fails=True)

    origins = [workspace.run("whole"), finished_run(workspace)]
    read = set()
    real_population = Run.population

    def population(run, generation):
        read.add(generation)
        return real_population(run, generation)

    monkeypatch.setattr(Run, "population", population)
    for origin in origins:
        derive(workspace, None, [origin], {"best": 0.5})
    assert read == {0}  # This one gives the size of the population.


def test_a_study_is_viewed_run_by_run_or_pooled(cli, workspace):
    finished_study(workspace, generations=2)
    for _ in range(2):
        cli("analyse", "study", "--distinct", "--workers=1")
    original, table = open_study("study").table(), open_study("study-distinct").table()
    assert (table["individuals"], table["seed"]) == (original["distinct"], original["seed"])
    assert (
        open_study("study").analyse(bands=3).table()["treatment"]
        == ["crossover"] * 3 + ["mutation"] * 3
    )
    for name in ("study-distinct", "study-bands"):
        Queue(workspace).delete(workspace.study(name))
    assert (len(workspace.studies()), len(workspace.runs())) == (1, 4)
