import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpgm_core import learn_network
from gpgm_core.analysis.generation import Analyser, analyse
from gpgm_core.networks.paper_searches import cycle_crossover
from gpgm_core.settings import Alignment, Learning
from gpgm_core.trees.positions import fitted_prototype

from . import naive
from .support import population_of, random_table


@given(st.permutations(range(8)), st.permutations(range(8)))
def test_cycle_crossover_keeps_every_variable_at_a_parents_place(first, second):
    child = cycle_crossover(first, second)
    assert sorted(child) == list(range(8))
    assert all(v in pair for v, *pair in zip(child, first, second, strict=True))


def test_the_ga_solves_a_small_table():
    columns, states = random_table(4, 6, 300)
    assert learn_network(columns, states, search="ga").score == pytest.approx(
        naive.best_score(columns, states)
    )


@pytest.mark.parametrize(
    ("search", "order"), [("k2-depth-first", range(7)), ("k2-breadth-first", [0, 1, 4, 2, 3, 5, 6])]
)
@pytest.mark.parametrize("seed", range(3))
def test_k2_matches_a_naive_greedy_search(search, order, seed):
    columns, states = random_table(seed, 7, 200)
    names, total = [f"v{at}" for at in order], 0
    for at, child in enumerate(names):
        given = []
        while len(given) < 3:
            options = [given, *([*given, name] for name in names[:at] if name not in given)]
            better = max(
                options,
                key=lambda parents, v=child: round(
                    naive.family_score(columns, states, v, parents), 6
                ),
            )
            if better is given:
                break
            given = better
        total += naive.family_score(columns, states, child, given)
    network = learn_network(columns, states, search=search)
    assert network.score == pytest.approx(total)
    assert all(names.index(source) < names.index(target) for source, target in network.edges)


@pytest.mark.parametrize(
    ("search", "arrow"), [("k2-depth-first", (2, 4)), ("k2-breadth-first", (4, 2))]
)
def test_k2s_order_decides_the_arrow_between_uncle_and_nephew(search, arrow):
    population = population_of(*["(f (f x x) x)", "(f (f y x) y)"] * 50)
    result = analyse(
        0,
        population,
        Analyser(
            fitted_prototype(lambda: [population], Alignment(positions=5)),
            Learning(search=search, score="bic"),
            0,
        ),
    )
    assert [(edge.source, edge.target, edge.compelled) for edge in result.edges] == [
        (*arrow, False)
    ]
