"""Births are stored whole, and say truly where the programs of our own GP came from."""

import io
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import problem_of
from gpgm_core.settings import Evolution
from gpgm_core.trees.births import NO_PARENT, UNKNOWN, Births
from gpgm_core.workspace.population_files import from_bytes, to_bytes
from gpgm_core.workspace.run import Run

from .support import ROOT, finished_run, population_of


def rows_of(population):
    """Each individual's operator and parents. A parent is (generation, index), or its code."""
    births = population.births
    rows = []
    for parents, generations, code in zip(
        births.parents.tolist(), births.generations.tolist(), births.operators, strict=True
    ):
        operator = None if code == UNKNOWN else births.operator_names[code]
        pairs = zip(generations, parents, strict=True)
        rows.append((operator, *(pair if pair[1] >= 0 else pair[1] for pair in pairs)))
    return rows


def programs_of(population):
    return [population.program(member) for member in population.members]


def spans(program):
    """The start and end of every subtree."""
    for start in range(len(program)):
        end = start
        missing = 1
        while missing:
            missing += program[end].arity - 1
            end += 1
        yield start, end


def is_graft(child, first, donor=None):
    """Whether a child is its first parent with one subtree replaced, by the donor's if given."""
    for start, end in spans(first):
        child_end = len(child) - (len(first) - end)
        keeps_the_rest = child[:start] == first[:start] and child[child_end:] == first[end:]
        if keeps_the_rest and (start, child_end) in spans(child):
            graft = child[start:child_end]
            if donor is None or any(donor[a:b] == graft for a, b in spans(donor)):
                return True
    return False


def check_descent(populations):
    """Check each child against its parents' programs, and return the operators that were met."""
    programs = [programs_of(population) for population in populations]
    met = set()
    for generation, population in enumerate(populations):
        rows = rows_of(population)
        for child, (operator, first, second) in zip(programs[generation], rows, strict=True):
            met.add(operator)
            if operator in ("initialisation", "sampling"):
                assert (first, second) == (NO_PARENT, NO_PARENT)
                continue
            assert first[0] == generation - 1
            parent = programs[first[0]][first[1]]
            if operator == "crossover":
                donor = programs[second[0]][second[1]]
                has_lone_leaf = min(len(parent), len(donor)) == 1  # DEAP then swaps nothing.
                assert is_graft(child, parent, donor) or (has_lone_leaf and child == parent)
                continue
            assert second == NO_PARENT
            assert is_graft(child, parent) if operator == "mutation" else child == parent
    return met


def random_births(seed, size, highest):
    rng = np.random.default_rng(seed)
    return Births(
        parents=rng.integers(UNKNOWN, highest, (size, 2)),
        generations=rng.integers(0, 300, (size, 2)),
        operators=rng.choice([UNKNOWN, 0, 59], size),
        operator_names=tuple(f"é{number}" for number in range(60)),
        ids=tuple(map(str, range(size))) if seed % 2 else None,
    )


@pytest.mark.parametrize(("size", "highest"), [(1, 2), (2, 2), (200, 3), (200, 1_000_000)])
def test_births_come_back_from_a_file(size, highest):
    for seed in range(4):
        population = population_of(*["x"] * size).with_births(random_births(seed, size, highest))
        read = from_bytes(to_bytes(population))
        assert rows_of(read) == rows_of(population)
        assert read.births.ids == population.births.ids
    assert from_bytes(to_bytes(population_of("x"))).births is None


@pytest.mark.parametrize(
    "change",
    [
        {"parents": np.full((2, 2), -3)},
        {"parents": np.zeros((3, 2), int)},
        {"parents": np.zeros((2, 2), int), "generations": np.full((2, 2), -1)},
        {"operators": np.array([0, 60])},
        {"ids": ("a",)},
    ],
)
def test_unsound_births_are_not_written(change):
    births = replace(random_births(0, 2, 2), **change)
    with pytest.raises(ValueError, match="not a birth for each"):
        to_bytes(population_of("x", "y").with_births(births))


@pytest.mark.parametrize("name", ["birth_kinds", "parents_low", "parent_generations"])
def test_unsound_births_are_not_read(name):
    content = to_bytes(population_of("x", "y").with_births(random_births(0, 2, 2)))
    arrays = dict(np.load(io.BytesIO(content)))
    for damaged in (arrays[name][:1], arrays[name] + 0.5):
        file = io.BytesIO()
        np.savez(file, **arrays | {name: damaged})
        with pytest.raises(ValueError, match="not "):
            from_bytes(file.getvalue())


def test_every_child_comes_from_its_parents_and_resuming_changes_nothing():
    rates = {"crossover": 0.4, "mutation": 0.3, "sampling": 0.1}
    settings = Evolution(population=60, generations=3, max_depth=3, elites=2, **rates)
    problem = problem_of(settings, None)
    run = list(evolve(problem, settings))
    assert check_descent(run) == {
        *("initialisation", "elite", "reproduction", "sampling"),
        *("crossover", "rejected crossover", "mutation", "rejected mutation"),
    }
    best = int(np.argmin(run[0].fitness))
    assert rows_of(run[1])[0] == ("elite", (0, best), NO_PARENT)
    resumed = evolve(problem, settings, 2, from_bytes(to_bytes(run[1])))
    assert list(map(rows_of, resumed)) == list(map(rows_of, run[2:]))


@pytest.mark.parametrize("name", ["bred-41f65ff6", "study-mutation-seed0-6711977c"])
def test_a_seed_breeds_the_programs_that_are_stored_without_births(name):
    run = Run(ROOT / "tests" / "format-1" / "runs" / name)
    settings = run.manifest.recipe.source.settings
    for generation, bred in enumerate(evolve(problem_of(settings, run.data()), settings)):
        assert programs_of(bred) == programs_of(run.population(generation))
        assert run.population(generation).births is None


def test_births_outlast_mending_packing_and_analysing_but_not_pooling(workspace, cli):
    run = finished_run(workspace)
    expected = rows_of(run.population(2))
    run.population_path(2).write_bytes(b"damaged")
    cli("resume", "small", "--workers=1")
    cli("pack", "small", "--out=small.zip")
    cli("delete", "small", "--yes")
    cli("unpack", "small.zip")
    cli("analyse", "small", "--best=0.5", "--name=half", "--workers=1")
    cli("analyse", "small", "--bands=2", "--name=bands", "--workers=1")
    for name in ("small", "half"):
        assert rows_of(workspace.run(name).population(2)) == expected
    assert workspace.run("bands").population(2).births is None
    assert_array_equal(workspace.run("half").population(0).births.parents, NO_PARENT)
