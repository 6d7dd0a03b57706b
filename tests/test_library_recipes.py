"""The recipes that docs/recording.md gives for Operon and PySR."""

import re

import numpy as np
import pytest

from .support import ROOT


def section(title):
    page = (ROOT / "docs/recording.md").read_text(encoding="utf-8")
    return page.split(f"\n## {title}\n")[1].split("\n## ")[0]


@pytest.mark.parametrize(
    ("objectives", "algorithm"),
    [(["r2"], "GeneticProgrammingAlgorithm"), (["r2", "length"], "NSGA2Algorithm")],
)
def test_the_operon_recipe_writes_each_generation_of_one_search(
    objectives, algorithm, cli, workspace, tmp_path
):
    operon = pytest.importorskip("pyoperon.sklearn")
    x = np.random.default_rng(0).normal(size=(30, 2))
    y = x[:, 0] ** 2 - np.sin(3 * x[:, 1])
    recipe = re.search(r"```python\n(.*?)```", section("Operon"), re.S)[1]
    limits = f"random_state=0, max_evaluations=2200, objectives={objectives}"
    recipe = recipe.replace("random_state=0", limits)
    recipe = recipe.replace("GeneticProgrammingAlgorithm", algorithm)
    names = {"X": x, "y": y}
    exec(recipe, names)

    plain = operon.SymbolicRegressor(**names["model"].get_params()).fit(x, y)
    last = plain.stats_["generations"]
    assert 0 < last < 19
    cli("import", tmp_path / "operon.tsv", "--name=operon", "--positions=3", "--workers=1")
    run = workspace.run("operon")
    assert run.generations == tuple(range(last + 1))
    expected = [individual.GetFitness(0) for individual in plain.individuals_[:500]]
    assert run.population(last).fitness.tolist() == expected


def test_the_pysr_recipe_says_that_it_changes_the_search():
    assert "resets the adaptive parsimony" in section("PySR")
