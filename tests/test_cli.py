import json
import statistics
from collections import Counter
from itertools import chain
from pathlib import Path

import pytest

from gpgm_core import open_run
from gpgm_core.creating.runs import create_evolved
from gpgm_core.jobs.queue import Queue
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.trees.population import to_lisp

from . import naive
from .support import SMALL, finished_run, flags, random_table, read_csv


def test_run_then_export_the_numbers(cli, workspace):
    cli("run", "--treatment", "mutation", "--name", "m", *flags(SMALL))
    cli("export", "m", "summary", "--out", "summary.csv")
    cli("export", "m", "edges", "--out", "edges.csv", "--generation", 3)
    run, row, edges = workspace.run("m"), read_csv("summary.csv")[3], read_csv("edges.csv")
    population = run.population(3)
    programs = [population.program(member) for member in population.members]
    assert float(row["best_fitness"]) == min(population.fitness)
    assert float(row["median_fitness"]) == statistics.median(population.fitness)
    assert float(row["mean_size"]) == statistics.mean(map(len, programs))
    assert int(row["distinct"]) == len(set(map(tuple, programs)))
    assert int(row["edges"]) == len(edges) > 0
    assert {edge["type"] for edge in edges} <= set(EDGE_TYPES)

    nodes = list(map(naive.nodes_by_path, programs))
    columns = {
        str(at): [found.get(path) for found in nodes]
        for at, path in enumerate(run.prototype.paths, 1)
    }
    states = dict(zip(columns, run.prototype.states, strict=True))
    pairs = [(edge["source"], edge["target"]) for edge in edges]
    assert float(row["score"]) == pytest.approx(naive.network_score(columns, states, pairs))
    for (source, target), edge in zip(pairs, edges, strict=True):
        given = [columns[a] for a, b in pairs if b == target and a != source]
        assert float(edge["strength"]) == pytest.approx(
            naive.information(columns[source], columns[target], given), abs=1e-8
        )


def test_importing_a_runs_programs_gives_its_networks(cli, workspace):
    run = finished_run(workspace, seed=0)
    lines = ["generation\tfitness\tprogram"]
    for generation in run.generations:
        population = run.population(generation)
        for member, fitness in zip(population.members[::-1], population.fitness[::-1], strict=True):
            lines.append(f"{generation}\t{fitness}\t{to_lisp(population.program(member))}")
    Path("mine.tsv").write_text("\n".join(lines))
    cli("import", "mine.tsv")
    cli("import", "mine.tsv", "--workers=1")
    assert workspace.run("mine").results() == run.results()
    assert len(workspace.runs()) == 2


def test_a_run_fits_a_users_table_and_resumes_without_it(cli, workspace):
    Path("d.csv").write_text(
        "price;sepal length (cm);1\n" + "".join(f"{x * x + 2};{x};2\n" for x in range(9))
    )
    flagged = {"target": "price", "constants": "none", "functions": "+,*", **SMALL}
    run = create_evolved(workspace, "d", flagged, Path("d.csv"))
    assert "exists, with target price, not None" in cli(
        "run", "--name=d", *flags(flagged)[1:], fails=True
    )
    Path("d.csv").unlink()
    assert "best fitness is 0," in cli("resume", "d", "--workers=1")
    assert run.prototype.labels[0] == ("*", "+", "[1]", "sepal length (cm)")


def test_a_deep_run_keeps_its_most_occupied_positions_and_can_be_analysed_again(cli, workspace):
    deep = SMALL | {"problem": "multiplexer-6", "max_depth": 17, "positions": 20, "workers": 1}
    assert "of its nodes lie outside the modelled positions" in cli(
        "run", "--name=deep", *flags(deep)
    )
    cli("analyse", "deep", "--positions=30", "--max-parents=1", "--workers=1")
    for name, limit in (("deep", 20), ("deep-again", 30)):
        run = workspace.run(name)
        programs = [[p.program(m) for m in p.members] for p in map(run.population, run.generations)]
        paths = [
            [path for program in generation for path in naive.nodes_by_path(program)]
            for generation in programs
        ]
        counts = Counter(chain(*paths))
        assert sum(map(counts.get, run.prototype.paths)) == sum(
            count for _, count in counts.most_common(limit)
        )
        assert run.result().left_out == pytest.approx(
            statistics.mean(p not in run.prototype.paths for p in paths[-1])
        )
    assert max(len(run.result().parents(position)) for position in range(30)) == 1
    Queue(workspace).delete(workspace.run("deep"))
    assert open_run("deep-again").analyse("third", better="higher").table()["best_fitness"][
        0
    ] == max(run.population(0).fitness)


def test_learn_writes_the_best_network(cli):
    columns, states = random_table(3, 5, 300)
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path("table.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    Path("states.json").write_text(json.dumps(states))
    cli("learn", "table.csv", "--states", "states.json", "--out", "net.json")
    network = json.loads(Path("net.json").read_text())
    assert network["score"] == pytest.approx(naive.best_score(columns, states))
    assert network["score"] == pytest.approx(naive.network_score(columns, states, network["edges"]))
    assert "bound" not in network
    assert "proved optimal" in cli(
        "learn", "table.csv", "--out", "net.json", "--certify", 20, "--effort", "thorough"
    )
    network = json.loads(Path("net.json").read_text())
    assert network["bound"] == pytest.approx(network["score"], abs=1e-3)
    assert "is an input" in cli(
        "learn", "table.csv", "--states", "states.json", "--out", "states.json", fails=True
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --population 0", "Population should be greater than or equal to 1"),
        ("run --name small --seed 3", "exists, with seed 0, not 3"),
        ("export smal summary --out s.csv", "no run called 'smal'"),
        ("export small summary --out s.png", "should end in .csv"),
        ("export small nothing --out s.csv", "no export called 'nothing'"),
        ("export small network --out n.svg --generation 99", "no finished generation 99"),
        ("export small summary --out nowhere/s.csv", "does not exist"),
        ("export small network --out n.svg --hide cousin", "Hidden types should be among parent"),
        ("export small symbols --out n.svg --position 99", "a position from 1 to 15"),
        ("export small joint --out n.csv", "Choose an edge"),
        ("export small network --out n.svg --width 5", "Width should be"),
        ("export small comparison --out n.svg --versus other", "no run called 'other'"),
        ("run --functions +,cosh", "no function called 'cosh'"),
        ("run --constants -1,pi", "Constants should be numbers"),
        ("import absent.tsv", "does not exist"),
    ],
)
def test_bad_input_gets_one_message(cli, workspace, command, message):
    finished_run(workspace)
    output = cli(*command.split(), fails=True)
    assert message in output
    assert output.count("Error:") == 1
    assert [run.name for run in workspace.runs()] == ["small"]
