"""Founders, lines of descent and operators, against naive walks and known answers."""

import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from gpgm_core.creating.runs import create_imported
from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import EXHIBITS, figure_of
from gpgm_core.trees.births import NO_PARENT, UNKNOWN, Births
from gpgm_core.trees.population import Symbol, to_lisp
from gpgm_core.viewing import descent, founders, generations, offspring, origins
from gpgm_core.viewing.view import View

from .support import SHARED, finished, finished_run

NAMES = ("founders", "descent", "operators")
# Each individual has a program, a fitness, an operator, and a first and a second parent.
FAMILY = {
    0: [("(+ a b)", 5, None, NO_PARENT, NO_PARENT), ("(* a b)", 6, None, NO_PARENT, NO_PARENT)],
    2: [("(+ a (* a b))", 4, "cross", 0, 1), ("(* a b)", 7, None, 1, NO_PARENT)],
    3: [("(+ a (* a a))", 4 + 1e-12, "mutate", 0, NO_PARENT), ("b", 9, None, UNKNOWN, UNKNOWN)],
    7: [
        ("(+ a (* a b))", 1, None, 0, UNKNOWN),
        ("a", "", None, 1, UNKNOWN),
        ("(+ b b)", 8, None, NO_PARENT, NO_PARENT),
        ("(+ a (* a b))", 2, None, 1, UNKNOWN),
    ],
}


def table(run, name, **options):
    return EXHIBITS["run"][name].numbers(run, View.of(**options))


def rows(columns, *names):
    return list(zip(*(columns[name] for name in names), strict=True))


def family_run(workspace, tmp_path, with_births=True, **settings):
    lines = ["generation\tfitness\tprogram"]
    for generation, members in FAMILY.items():
        lines += [f"{generation}\t{member[1]}\t{member[0]}" for member in members]
    path = tmp_path / "family.tsv"
    path.write_text("\n".join(lines))
    run = finished(workspace, create_imported, "family", [path], settings)
    previous = 0
    for generation, members in FAMILY.items() if with_births else ():
        births = Births.of([member[2:] for member in members], previous)
        run.save_population(generation, replace(run.population(generation), births=births))
        previous = generation
    return run


def test_unknown_parents_are_counted_apart(workspace, tmp_path):
    run = family_run(workspace, tmp_path)
    last = rows(table(run, "founders"), "generation", "founder", "share")[-3:]
    assert last == [(7, "g0-1", 0.25), (7, "g7-3", 0.25), (7, None, 0.5)]
    assert "For 50% the founder is unknown" in founders.about_founders(run)
    assert table(run, "descent", program="7,2")["first_parent"] == ["unknown", "known"]
    assert rows(table(run, "operators"), "generation", "operator", *offspring.OUTCOMES) == [
        (2, "cross", 1, 0, 0, 0, 0),
        (2, "unchanged program", 0, 0, 1, 0, 0),
        (3, "mutate", 0, 1, 0, 0, 0),
        (3, "not recorded", 0, 0, 0, 0, 1),
        (7, "changed program", 2, 0, 0, 1, 0),
    ]
    assert "noisy" in offspring.cautions(offspring.broods_of(run))[0]


def test_a_block_is_followed_along_the_line(workspace, tmp_path):
    run = family_run(workspace, tmp_path)
    line = table(run, "descent", block="(* b a)")
    assert rows(line, "generation", "path", "removed", "inserted", "block") == [
        (0, None, None, None, "absent"),
        (2, "1", "b", "(* a b)", "inserted whole"),
        (3, "1.1", "b", "a", "lost"),
        (7, "1.1", "a", "b", "formed at the joint"),
    ]
    view = View.of(block="(* a b)")
    about = origins.about_block(run, view, descent.line_of(run, view))
    assert "The second parent, program 2 of generation 0, held it." in about
    assert "This line lost it in generation 3, and regained it in 7" in about
    assert about.startswith("On this line, it first arose in generation 2")
    assert table(run, "descent", block="(+ a ?)")["block"][0] == "in the founder"
    for name in NAMES:
        assert figure_of(run, name, view, (600, 300)).marks
    with pytest.raises(GpgmError, match="no program 9"):
        table(run, "descent", program="7,9")


def test_two_changes_are_not_called_one_insertion(workspace, tmp_path):
    path = tmp_path / "two.tsv"
    path.write_text(
        "generation\tid\tparent\tprogram\n"
        "0\ta\t\t(+ (* a c) (sin c))\n"
        "1\tb\ta\t(+ (* a b) (sin a))\n"
    )
    run = finished(workspace, create_imported, "two", [path], {})
    assert table(run, "descent", block="(* a b)")["block"] == ["absent", "new within the change"]


def test_higher_fitness_can_be_better(workspace, tmp_path):
    run = family_run(workspace, tmp_path, better="higher")
    assert rows(table(run, "operators"), "better", "worse")[:2] == [(0, 1), (1, 0)]
    assert table(run, "descent", program="7,1")["fitness"] == [9, 2]


def test_a_run_without_genealogy_says_what_to_record(workspace, tmp_path):
    run = family_run(workspace, tmp_path, with_births=False)
    for name in NAMES:
        with pytest.raises(GpgmError, match="columns id and parent"):
            table(run, name)


@pytest.mark.parametrize("settings", [{}, {"best": 0.3}])
def test_a_bred_run_agrees_with_a_naive_walk(workspace, settings):
    run = finished_run(workspace, **settings)
    populations = {number: run.population(number) for number in run.generations}
    counts = Counter()
    better = Counter()
    for generation, population in populations.items():
        for individual in range(len(population)):
            line = [(generation, individual)]
            while populations[line[-1][0]].births.parents[line[-1][1], 0] >= 0:
                births = populations[line[-1][0]].births
                line.append((births.generations[line[-1][1], 0], births.parents[line[-1][1], 0]))
            counts[generation, f"g{line[-1][0]}-{line[-1][1] + 1}"] += 1
            fitness = [populations[number].fitness[index] for number, index in line]
            if len(line) > 1 and fitness[0] < fitness[1] * (1 - 1e-9):
                births = population.births
                better[generation, births.operator_names[births.operators[individual]]] += 1

    shown = rows(table(run, "founders"), "generation", "founder", "individuals")
    assert {(generation, name): count for generation, name, count in shown} == counts
    shown = rows(table(run, "operators"), "generation", "operator", "better")
    assert {(generation, name): count for generation, name, count in shown if count} == better
    last = run.generations[-1]
    line = table(run, "descent", program=f"{last},2")
    assert line["generation"] == list(run.generations)
    assert line["number"][-1] == 2
    for generation, number, program in rows(line, "generation", "number", "program"):
        if number:
            analysed = generations.aligned(run, generation).population
            assert to_lisp(analysed.program(number - 1)) == program


@pytest.mark.skipif(not SHARED.exists(), reason="the reference data are absent")
@pytest.mark.parametrize("name", ["improving", "stalled", "drift"])
def test_founders_equal_the_truth(workspace, name):
    folder = SHARED / "deap-runs"
    run = create_imported(workspace, name, [folder / f"{name}.tsv.gz"], {})
    tracer = founders._Tracer(run)  # This spares learning the networks.
    alive = [len(tracer.census(generation).alive) for generation in run.generations]
    assert alive == json.loads((folder / f"{name}.truth.json").read_text())["founders"]


def random_tree(rng, depth):
    arity = rng.choice([0, 1, 2, 2]) if depth else 0
    return (Symbol(rng.choice("aaab"), arity), *(random_tree(rng, depth - 1) for _ in range(arity)))


def flat(tree):
    return (tree[0], *(symbol for child in tree[1:] for symbol in flat(child)))


def naive_change(parent, child, path=()):
    if parent[0] == child[0]:
        differing = [index for index in range(1, len(parent)) if parent[index] != child[index]]
        if len(differing) == 1:
            index = differing[0]
            return naive_change(parent[index], child[index], (*path, index - 1))
    return path, flat(parent), flat(child)


def test_the_changed_subtree_is_the_smallest():
    rng = random.Random(0)
    depths = []
    for _ in range(6000):
        parent = random_tree(rng, 3)
        child = random_tree(rng, 3)
        change = descent.change_between(flat(parent), flat(child))
        if parent == child:
            assert change is None
        else:
            assert change[1:] == naive_change(parent, child)
            depths.append(len(change.path))
    assert np.max(depths) == 3


def test_a_change_is_found_10_000_deep():
    spine = (Symbol("sin", 1),) * 10_000
    change = descent.change_between((*spine, Symbol("x", 0)), (*spine, Symbol("y", 0)))
    assert change == (10_000, (0,) * 10_000, (Symbol("x", 0),), (Symbol("y", 0),))


def test_a_deep_line_without_fitness_is_shown(workspace, tmp_path):
    older, newer = ("(sin " * 10_000 + leaf + ")" * 10_000 for leaf in "xy")
    path = tmp_path / "deep.tsv"
    path.write_text(f"generation\tid\tparent\tprogram\n0\ta\t\t{older}\n1\tb\ta\t{newer}\n")
    run = finished(workspace, create_imported, "deep", [path], {})
    line = table(run, "descent", block="(sin y)", notation="infix")
    assert rows(line, "id", "inserted", "block")[1] == ("b", "y", "formed at the joint")
    assert figure_of(run, "descent", View(), (600, 300)).table["this line"] == [10_001, 10_001]
    assert (
        "Record each individual's fitness" in figure_of(run, "operators", View(), (600, 300)).note
    )
