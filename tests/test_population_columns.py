import io
import json
import math

import numpy as np
import pytest

from gpgm_core.analysis.focus import fitness_bands, focused
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import TREATMENTS, Evolution, Focus
from gpgm_core.trees.population import FITNESS_COLUMN, Population, Symbol, to_lisp
from gpgm_core.workspace.population_files import from_bytes, to_bytes

from .support import ROOT, population_of

HUGE = 2**62 + 1  # No float holds this exactly.
ROWS = [
    {"program": "(+ x y)", "fitness": 3.0, "test error": 0.5, "parent": 7},
    {"program": "x", "fitness": 1.0, "test error": math.inf, "parent": -1},
    {"program": "(+ x y)", "fitness": 2.0, "test error": 2.5, "parent": HUGE},
    {"program": "y", "fitness": 4.0, "test error": -1.0, "parent": 0},
]


def from_rows(rows):
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return population_of(*columns.pop("program")).with_columns(columns)


def rows_of(population):
    rows = []
    for index, member in enumerate(population.members):
        row = {"program": to_lisp(population.program(member))}
        for name, values in population.columns.items():
            row[name] = values[index].item()
        rows.append(row)
    return rows


def arrays_in(content):
    with np.load(io.BytesIO(content)) as arrays:
        return dict(arrays)


def file_of(arrays):
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def json_array(value):
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def test_fitness_is_always_there_first_and_floating():
    symbols = [Symbol("x", 0)]
    unrated = Population.of(symbols, [(0,), (0,)], columns={"age": np.array([1, 2], np.uint8)})
    assert list(unrated.columns) == [FITNESS_COLUMN, "age"]
    assert not unrated.has_fitness
    assert unrated.columns["age"].dtype == np.int64

    rated = Population.of(symbols, [(0,), (0,)], [5, 6], {"error": np.ones(2, np.float32)})
    assert rated.fitness.tolist() == [5, 6]
    assert [values.dtype for values in rated.columns.values()] == [np.float64, np.float64]


def test_columns_are_added_or_replaced_in_a_new_population():
    population = from_rows(ROWS)
    changed = population.with_columns({"age": [1, 1, 1, 1], "fitness": [0, 0, 0, 0]})
    assert list(changed.columns) == ["fitness", "test error", "parent", "age"]
    assert rows_of(changed) == [row | {"age": 1, "fitness": 0} for row in ROWS]
    assert rows_of(population) == ROWS


@pytest.mark.parametrize("name", ["fitness", "age"])
@pytest.mark.parametrize("values", [[1], [1, 2, 3], [[1], [2]], 1.0, ["a", "b"]], ids=str)
def test_a_column_needs_one_number_for_each_individual(name, values):
    with pytest.raises(ValueError):
        population_of("x", "y").with_columns({name: values})
    with pytest.raises(ValueError):
        Population.of([Symbol("x", 0)], [(0,), (0,)], columns={name: values})


@pytest.mark.parametrize("values", [[1j], [None], np.array([2**63], np.uint64)], ids=str)
def test_values_that_would_change_are_refused(values):
    with pytest.raises(ValueError, match="'age' should hold floats"):
        population_of("x").with_columns({"age": values})


def test_take_keeps_each_individuals_values():
    order = [3, 0, 0, 2]
    assert rows_of(from_rows(ROWS).take(np.array(order))) == [ROWS[index] for index in order]


@pytest.mark.parametrize(
    ("focus", "higher_is_better", "kept"),
    [
        (Focus(distinct=True), False, [1, 2, 3]),
        (Focus(distinct=True), True, [0, 1, 3]),
        (Focus(best=0.5), False, [1, 2]),
        (Focus(worst=0.5), False, [0, 3]),
    ],
)
def test_a_focus_keeps_each_individuals_values(focus, higher_is_better, kept):
    population = focused(from_rows(ROWS), focus, higher_is_better)
    assert rows_of(population) == [ROWS[index] for index in kept]


def test_bands_keep_values_and_have_nan_where_a_population_lacks_a_column():
    later = [
        {"program": "z", "fitness": 0.0, "parent": 1, "age": 8},
        {"program": "z", "fitness": 9.0, "parent": 2, "age": 9},
    ]
    populations = [from_rows(ROWS), from_rows(later)]
    bands = dict(fitness_bands(populations, populations, 2, higher_is_better=False, seed=0))
    blank = {"test error": math.nan, "age": math.nan}
    expected = {1: [ROWS[0], ROWS[3], later[1]], 2: [ROWS[1], ROWS[2], later[0]]}
    assert list(bands) == list(expected)
    for number, band in bands.items():
        assert list(band.columns) == ["fitness", "test error", "parent", "age"]
        assert band.columns["parent"].dtype == np.int64
        np.testing.assert_equal(rows_of(band), [blank | row for row in expected[number]])


def test_values_stay_with_their_individuals_when_a_band_is_thinned():
    populations = []
    for generation in range(5):
        numbers = range(10 * generation, 10 * generation + 10)
        rows = [{"program": f"x{number}", "fitness": number, "id": number} for number in numbers]
        populations.append(from_rows(rows))
    for _, band in fitness_bands(populations, populations, 2, higher_is_better=True, seed=1):
        assert len(band) == 10
        for row in rows_of(band):
            assert (row["program"], row["fitness"]) == (f"x{row['id']}", row["id"])


@pytest.mark.parametrize(
    "name",
    ["nodes", "file", "allow_pickle", "column_0", "column_names", "Fitness", "", "a/../é\0\ud800"],
    ids=ascii,
)
def test_a_column_of_any_name_is_stored(name):
    rows = [row | {name: index} for index, row in enumerate(ROWS)]
    loaded = from_bytes(to_bytes(from_rows(rows)))
    assert rows_of(loaded) == rows
    assert list(loaded.columns) == ["fitness", "test error", "parent", name]
    assert loaded.columns[name].dtype == np.int64


def test_a_population_with_only_fitness_has_the_released_arrays():
    paths = list((ROOT / "tests" / "format-1").glob("runs/*/populations/*.npz"))
    assert paths
    for path in paths:
        released = arrays_in(path.read_bytes())
        written = arrays_in(to_bytes(from_bytes(path.read_bytes())))
        assert list(written) == list(released)
        for name, values in released.items():
            np.testing.assert_array_equal(written[name], values, strict=True)


def test_unknown_arrays_are_no_damage():
    arrays = arrays_in(to_bytes(from_rows(ROWS)))
    arrays |= {"later": np.ones((2, 9)), "column_7": np.array(["text"])}
    assert rows_of(from_bytes(file_of(arrays))) == ROWS


@pytest.mark.parametrize(
    "damage",
    [
        {"fitness": np.ones(3)},
        {"column_0": np.ones(3)},
        {"column_1": np.array(list("abcd"))},
        {"column_names": json_array(["a", "a"])},
        {"column_names": json_array(["a", "fitness"])},
        {"column_names": json_array(["a", 1])},
        {"column_names": json_array("ab")},
    ],
)
def test_a_damaged_column_is_refused(damage):
    arrays = arrays_in(to_bytes(from_rows(ROWS)))
    with pytest.raises(ValueError):
        from_bytes(file_of(arrays | damage))


@pytest.mark.parametrize("treatment", TREATMENTS)
def test_breeding_gives_further_columns_and_changes_nothing_else(treatment):
    columns = {
        "size": lambda population: population.sizes[population.members],
        "cost": lambda population: population.fitness + population.columns["size"],
    }
    problem = pagie_2d()
    settings = Evolution.of(treatment=treatment, population=40, generations=3, max_depth=3)
    run = list(evolve(problem, settings, columns=columns))
    for population, plain in zip(run, evolve(problem, settings), strict=True):
        expected = rows_of(plain)
        for row in expected:
            row["size"] = len(row["program"].split())
            row["cost"] = row["fitness"] + row["size"]
        assert rows_of(population) == expected

    resumed = evolve(problem, settings, 2, from_bytes(to_bytes(run[1])), columns)
    assert list(map(rows_of, resumed)) == list(map(rows_of, run[2:]))
