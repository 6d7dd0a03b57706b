"""Twin sets, inert code and favoured edges, against naive versions and known answers."""

import json
import random
from collections import defaultdict
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpgm_core.creating.runs import create_imported
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.population import Population, Symbol, lisp_around, to_lisp
from gpgm_core.trees.positions import full_prototype
from gpgm_core.twins.contrasts import Contrasts
from gpgm_core.twins.examples import examples_of
from gpgm_core.twins.favoured import judge
from gpgm_core.twins.inert import INERT, InertCode
from gpgm_core.twins.limits import Limit
from gpgm_core.twins.pool import Pool
from gpgm_core.twins.sets import ALONE, twin_sets

from . import strategies
from .support import population_of

LEAVES = "abcd"
SYMBOLS = [Symbol("f", 2), *(Symbol(name, 0) for name in LEAVES)]
PROTOTYPE = full_prototype(Alphabet(tuple(SYMBOLS)), 2, 63)
A, B, C, D = 2, 3, 5, 6  # the positions of the leaves in (f (f A B) (f C D))


def pool_of(*window, prototype=PROTOTYPE, higher_is_better=False):
    return Pool.of(window, prototype, higher_is_better)


def subtree_end(program, node):
    end = node + 1
    for _ in range(program[node].arity):
        end = subtree_end(program, end)
    return end


def are_twins(first, node, second, other):
    before_is_equal = first[:node] == second[:other]
    after_is_equal = first[subtree_end(first, node) :] == second[subtree_end(second, other) :]
    return before_is_equal and after_is_equal


@st.composite
def relatives(draw):
    """Programs that are bred from one another by grafting, so that many are twins."""
    family = [draw(strategies.programs)]
    for _ in range(draw(st.integers(1, 8))):
        parent = draw(st.sampled_from(family))
        node = draw(st.integers(0, len(parent) - 1))
        graft = draw(strategies.programs)
        family.append(parent[:node] + graft + parent[subtree_end(parent, node) :])
    codes = [tuple(map(strategies.SYMBOLS.index, program)) for program in family]
    return Population.of(strategies.SYMBOLS, codes)


@given(relatives())
def test_twin_sets_equal_a_comparison_of_every_pair_of_nodes(population):
    sets = twin_sets(population.nodes, population.arities).sets
    programs = [population.program(number) for number in range(len(population.sizes))]
    places = [(program, node) for program in programs for node in range(len(program))]
    for first, second in combinations(range(len(places)), 2):
        found = sets[first] == sets[second] != ALONE
        assert found == are_twins(*places[first], *places[second])
    assert 1 not in np.bincount(sets[sets != ALONE])


def test_twins_are_found_at_any_depth_and_arity():
    symbols = [Symbol("sin", 1), Symbol("list", 300), Symbol("x", 0), Symbol("y", 0)]
    trunk = (0,) * 20_000 + (1,) + (2,) * 299
    population = Population.of(symbols, [(*trunk, 2), (*trunk, 3)])
    sets = twin_sets(population.nodes, population.arities).sets
    first, second = np.split(sets, 2)
    assert (first == second).all()
    assert np.flatnonzero(first != ALONE).tolist() == [*range(20_001), 20_300]


@given(strategies.programs, st.data())
def test_a_subtree_is_cut_out_of_its_programs_text(program, data):
    node = data.draw(st.integers(0, len(program) - 1))
    before, subtree, after = lisp_around(program, node)
    hole = [*program[:node], Symbol("HOLE", 0), *program[subtree_end(program, node) :]]
    assert before + subtree + after == to_lisp(program)
    assert f"{before}HOLE{after}" == to_lisp(hole)


# Favoured edges. Every program is (f (f A B) (f C D)), and the population prefers A = C and B = D.


def leafy(error, seed=0, generations=1):
    """Return a window with every program first, and then mostly those with a preferred pairing."""
    rng = random.Random(seed)
    everything = list(product(LEAVES, repeat=4))
    chances = [(1 if a == c else 0.3) * (1 if b == d else 0.3) for a, b, c, d in everything]
    window = [everything]
    for _ in range(generations):
        window.append([x for x, p in zip(everything, chances, strict=True) if rng.random() < p])
    return [
        population_of(
            *("(f (f {} {}) (f {} {}))".format(*leaves) for leaves in programs),
            fitness=[
                error(*leaves) + random.Random(f"{seed}{leaves}").random() for leaves in programs
            ],
        )
        for programs in window
    ]


def verdicts(window, **options):
    found = judge(pool_of(*window, **options), [(A, C), (B, D)])
    return [verdict.favoured for verdict in found]


@pytest.mark.parametrize("seed", range(5))
def test_only_the_pairing_that_fitness_rewards_is_favoured(seed):
    assert verdicts(leafy(lambda a, b, c, d: a != c, seed)) == [True, False]
    assert verdicts(leafy(lambda a, b, c, d: b != d, seed)) == [False, True]
    assert verdicts(leafy(lambda a, b, c, d: (a != c) + (b != d), seed)) == [True, True]


@pytest.mark.parametrize(
    "error",
    [
        lambda a, b, c, d: 0,
        lambda a, b, c, d: (a != "a") + (c != "a"),
        lambda a, b, c, d: a == c,
    ],
    ids=["arbitrary", "separate symbols", "a harmful pairing"],
)
def test_nothing_is_favoured_without_a_rewarded_pairing(error):
    found = [verdict for seed in range(10) for verdict in verdicts(leafy(error, seed))]
    assert True not in found
    assert found.count(False) >= 18


def test_z_is_no_wider_than_a_standard_normal_when_nothing_is_rewarded():
    """Here every program is a twin at both ends of an edge, which must not count twice."""
    z = [
        verdict.z
        for seed in range(60)
        for verdict in judge(pool_of(*leafy(lambda *_: 0, seed)), [(A, C), (B, D)])
    ]
    assert 0.6 < np.std(z) < 1.15


def test_noisy_fitness_that_shifts_between_generations_favours_nothing():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        window = []
        for shift, population in zip((1, 0), leafy(lambda *_: 0, seed), strict=True):
            cloned = population.take(np.repeat(np.arange(len(population)), 2))
            window.append(cloned.with_columns({"fitness": shift + rng.random(len(cloned))}))
        assert True not in verdicts(window)


def test_a_rewarded_pairing_is_never_refused_for_want_of_twins():
    """The programs are limited to ever more combinations of the other two leaves."""
    window = leafy(lambda a, b, c, d: 10 * (a != c))
    outcomes = set()
    for contexts in range(1, 17):
        limited = []
        for population in window:
            rows = PROTOTYPE.align(population)[population.members]
            context = (rows[:, B] - rows[:, D]) % 4 * 4 + rows[:, D]
            limited.append(population.take(np.flatnonzero(context < contexts)))
        outcomes.add(verdicts(limited)[0])
    assert outcomes == {None, True}


def test_higher_fitness_can_be_better():
    window = leafy(lambda a, b, c, d: a == c)
    assert verdicts(window, higher_is_better=True) == [True, False]


def test_too_few_twins_are_no_refusal():
    few = [population.take(np.arange(12)) for population in leafy(lambda a, b, c, d: a != c)]
    assert verdicts(few) == [None, None]


def test_the_order_of_individuals_and_symbols_does_not_matter():
    """There are so many twins that only some are used."""
    problem = pagie_2d()
    window = list(evolve(problem, Evolution.of(population=8000, generations=1, max_depth=2)))
    prototype = full_prototype(Alphabet(problem.symbols), 2, 63)
    backwards = []
    for population in window:
        symbols = population.symbols[::-1]
        programs = [population.program(member) for member in population.members[::-1]]
        codes = [tuple(map(symbols.index, program)) for program in programs]
        backwards.append(Population.of(symbols, codes, population.fitness[::-1]))
    pool = pool_of(*window, prototype=prototype)
    assert len(Contrasts(pool, 1).nodes) < len(pool.twins_at(1)) / 2
    assert judge(pool_of(*backwards, prototype=prototype), [(1, 4)]) == judge(pool, [(1, 4)])


def test_merits_are_the_residuals_of_least_squares():
    pool = pool_of(*leafy(lambda a, b, c, d: (a != c) + (a == "b"))[1:])
    contrasts = Contrasts(pool, A)
    extra = contrasts.rows[:, A] == contrasts.rows[:, C]
    contrasts.take_out(extra)
    of_sets = contrasts.sets[:, None] == np.unique(contrasts.sets)
    of_states = contrasts.rows[:, [A]] == np.arange(len(LEAVES))
    design = np.column_stack([of_sets, of_states, extra]).astype(float)
    ranks = np.argsort(np.argsort(-pool.fitness)) + 0.5
    merits = ranks[pool.programs[contrasts.nodes]] / len(ranks)
    fitted = design @ np.linalg.lstsq(design, merits, rcond=None)[0]
    assert contrasts.merits == pytest.approx(merits - fitted)


def test_a_symbol_further_down_does_not_make_its_tree_parent_favoured():
    """Each lineage has its own half, and only the leaf "a" in the left half is any good.

    The left half's top tells which leaf it has only where the right half's top is the same.
    """
    rng = random.Random(0)
    programs = {}
    for _ in range(1500):
        left, right = rng.choice(["ff", "gg", "ff", "gg", "fg", "gf"])
        good = rng.random() < (0.9 if left == right else 0.1)
        leaves = ["a" if good else "b", *(rng.choices("cdehijklmn", k=3))]
        text = "(f ({} {} {}) ({} {} {}))".format(left, *leaves[:2], right, *leaves[2:])
        programs[text] = rng.random() - good
    population = population_of(*programs, fitness=list(programs.values()))
    prototype = full_prototype(Alphabet(population.symbols), 2, 63)
    (verdict,) = judge(pool_of(population, prototype=prototype), [(1, 4)])
    assert (verdict.favoured, verdict.is_explained) == (False, True)


def test_examples_are_real_twins_with_and_without_the_pairing():
    window = leafy(lambda a, b, c, d: a != c)
    pool = pool_of(*window)
    (verdict,) = judge(pool, [(A, C)])
    assert verdict.pairing[0] == verdict.pairing[1]
    texts = [to_lisp(window[0].program(member)) for member in window[0].members]
    fitness_of = dict(zip(texts, window[0].fitness, strict=True))
    examples = examples_of(pool, verdict, 3)
    assert len(examples) == 3
    for _, holder, other, contradicts in examples:
        assert not contradicts
        assert (holder.before, holder.after) == (other.before, other.after)
        assert holder.subtree == verdict.pairing[0] != other.subtree
        assert holder.fitness == pytest.approx(fitness_of["".join(holder[:3])])
        assert holder.fitness < other.fitness == pytest.approx(fitness_of["".join(other[:3])])


# Inert code.


def with_dead_half(fitness=lambda value, text, rng: value, copies=1, seed=0):
    """Programs (f (f A B) DEAD), where DEAD varies in size and has no effect.

    Most values of (f A B) occur once, as real errors do.
    """
    rng = random.Random(seed)
    texts = []
    values = []
    for number, (a, b) in enumerate(product("abcdefghij", repeat=2)):
        halves = ["a", "b", "(f a b)", "(f c d)", "(f d d)"] if number % 5 == 0 else ["a"]
        for half in halves * copies:
            texts.append(f"(f (f {a} {b}) {half})")
            values.append(fitness(number + 1.5, texts[-1], rng))
    return population_of(*texts, fitness=values)


def inert_code(*window):
    prototype = full_prototype(Alphabet(window[0].symbols), 2, 63)
    pool = pool_of(*window, prototype=prototype)
    return pool, InertCode(pool)


def test_a_dead_half_is_inert_down_to_its_leaves():
    pool, inert = inert_code(with_dead_half())
    assert inert.limits == []
    assert inert.by_position() == [0, 0, 0, 0, 1, 1, 1]
    assert inert.overall() == pytest.approx(np.mean(pool.positions >= 4), abs=0.15)
    assert set(pool.positions[inert.node_verdicts == INERT]) == {4, 5, 6}


def test_nothing_is_inert_if_everything_matters():
    population = with_dead_half(lambda value, text, _: random.Random(text).random(), copies=2)
    _, inert = inert_code(population)
    assert inert.can_be_found
    assert inert.by_position()[:5] == [0] * 5
    assert inert.overall() == 0


def test_twins_that_share_a_penalty_are_not_inert():
    for penalty in (np.inf, 1e9):
        population = with_dead_half(
            lambda value, text, _, worst=penalty: worst if value % 5 == 1.5 else value
        )
        population.fitness[-1] = 10 * penalty
        _, inert = inert_code(population)
        assert INERT not in inert.node_verdicts


@pytest.mark.parametrize(
    ("fitness", "copies", "limit", "can_be_found"),
    [
        (lambda value, text, rng: value + rng.random(), 2, Limit.NOISE, False),
        (lambda value, text, rng: value + rng.random(), 1, Limit.NO_TIES, False),
        (lambda value, text, rng: value % 4, 1, Limit.FEW_VALUES, False),
        (lambda value, text, rng: value + len(text) / 100, 1, Limit.SIZE, True),
    ],
)
def test_fitness_that_cannot_show_inert_code_is_noticed(fitness, copies, limit, can_be_found):
    _, inert = inert_code(with_dead_half(fitness, copies))
    assert inert.limits == [limit]
    assert inert.can_be_found == can_be_found
    if can_be_found:
        assert inert.by_position()[4] == 1


def test_changing_cases_leave_only_one_generation_to_compare():
    earlier = with_dead_half(lambda value, text, rng: 2 * value)
    pool, inert = inert_code(earlier, with_dead_half())
    assert pool.limit is Limit.CHANGING_CASES
    assert inert.by_position() == [0, 0, 0, 0, 1, 1, 1]


def test_changing_cases_are_noticed_even_if_no_program_survives():
    population = with_dead_half()
    earlier, now = (population.take(np.arange(start, len(population), 2)) for start in (0, 1))
    assert inert_code(earlier, now)[0].limit is None
    shifted = earlier.with_columns({"fitness": earlier.fitness + 0.25})
    assert inert_code(shifted, now)[0].limit is Limit.CHANGING_CASES


@pytest.mark.parametrize("seed", [1, 2])
def test_equivalent_subtrees_are_not_taken_for_inert_code(seed):
    """These runs fill up with ways to write 1 and 0.1. An evaluation says what is truly inert."""
    problem = pagie_2d()
    window = list(evolve(problem, Evolution.of(population=500, generations=30, seed=seed)))
    pool = Pool.of(window, full_prototype(Alphabet(problem.symbols), 5, 63), False)
    population = pool.population
    rng = np.random.default_rng(0)
    nodes = rng.choice(np.flatnonzero(pool.is_current[pool.programs]), 500)
    symbols = [*population.symbols, Symbol("0.7373", 0)]
    changed = []
    for node, number in zip(nodes, pool.programs[nodes], strict=True):
        program = population.program(number)
        start = node - population.starts[number]
        program[start : subtree_end(program, start)] = symbols[-1:]
        changed.append(tuple(map(symbols.index, program)))
    errors = problem.evaluate(Population.of(symbols, changed))
    is_inert = np.isclose(errors, pool.fitness[pool.programs[nodes]], rtol=1e-9, atol=0)
    assert InertCode(pool).overall() == pytest.approx(is_inert.mean(), abs=0.05)


def test_a_program_without_fitness_is_nobodys_twin():
    population = with_dead_half(lambda value, text, rng: np.nan if "(f d d))" in text else value)
    pool, inert = inert_code(population)
    assert len(pool.population) == len(population) - 20
    assert inert.by_position()[4] == 1


@pytest.mark.parametrize("name", ["improving", "stalled", "drift"])
def test_inert_positions_agree_with_an_interpreter(workspace, shared, name):
    run = create_imported(workspace, name, [shared / f"deap-runs/{name}.tsv.gz"], {})
    truth = json.loads((shared / f"deap-runs/{name}.truth.json").read_bytes())["inert_at_25"]
    window = [run.population(generation) for generation in range(18, 26)]
    shares = InertCode(Pool.of(window, run.prototype, False)).by_position()
    outcomes = defaultdict(int)
    for path, share in zip(run.prototype.paths, shares, strict=True):
        true_share = truth.get(".".join(map(str, path)))
        if share is not None and true_share is not None:
            outcomes[(share > 0.5) == (true_share > 0.5)] += 1
    assert outcomes[True] >= max(10, 9 * outcomes[False])
