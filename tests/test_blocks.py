"""Building blocks, against the truth files and against naive recursive versions."""

import json
import random
from collections import Counter
from itertools import permutations

import pytest

from gpgm_core import open_run, open_study
from gpgm_core.blocks import leading
from gpgm_core.blocks.reading import Vocabulary
from gpgm_core.blocks.subtrees import Sameness, Subtrees
from gpgm_core.creating.runs import create_imported
from gpgm_core.errors import GpgmError
from gpgm_core.figures.marks import Labels
from gpgm_core.figures.network import network_figure
from gpgm_core.trees.population import Symbol, to_lisp
from gpgm_core.viewing import blocks
from gpgm_core.viewing.view import View

from .support import SHARED, awkward_run, finished, finished_run, finished_study, population_of

FUNCTIONS = {"Add": 2, "mul": 2, "sub": 2, "sin": 1, "max": 3}
COMMUTATIVE = {"Add", "mul", "max", "+", "*"}
NUMBERS = {"1": "1", "1.0": "1", "2": "2", "0.1": "0.1"}


def grown(rng, depth, leaves=("x", "y", "1", "1.0", "2")):
    if depth == 0 or rng.random() < 0.2:
        return (rng.choice(leaves),)
    name = rng.choice(list(FUNCTIONS))
    return (name, *(grown(rng, depth - 1, leaves) for _ in range(FUNCTIONS[name])))


def lisp(tree):
    name, *arguments = tree
    return f"({name} {' '.join(map(lisp, arguments))})" if arguments else name


def nested(symbols):
    symbols = iter(symbols)
    name, arity = next(symbols)
    return (name, *(nested(symbols) for _ in range(arity)))


def subtrees_of(tree, path=()):
    yield path, tree
    for index, argument in enumerate(tree[1:]):
        yield from subtrees_of(argument, (*path, index))


def canonical(tree, pooled):
    name, *arguments = tree
    if name in NUMBERS:
        return ("const" if pooled else NUMBERS[name],)
    arguments = [canonical(argument, pooled) for argument in arguments]
    return (name, *(sorted(arguments) if name in COMMUTATIVE else arguments))


def fits(pattern, tree, commutative=COMMUTATIVE):
    name, *arguments = pattern
    if name == "?" or (name == "const" and tree[0] in NUMBERS):
        return True
    if NUMBERS.get(name, name) != NUMBERS.get(tree[0], tree[0]):
        return False
    orders = permutations(tree[1:]) if name in commutative else [tree[1:]]
    return any(
        all(fits(*pair, commutative) for pair in zip(arguments, order, strict=True))
        for order in orders
    )


def individuals_of(population):
    return [nested(population.program(program)) for program in population.members]


def naive_share(pattern, population):
    trees = individuals_of(population)
    holds = [any(fits(pattern, part) for _, part in subtrees_of(tree)) for tree in trees]
    return sum(holds) / len(trees)


@pytest.fixture(scope="module")
def generated():
    rng = random.Random(1)
    return population_of(*(lisp(grown(rng, rng.randint(1, 4))) for _ in range(150)))


@pytest.mark.parametrize("pooled", [False, True])
def test_the_census_equals_a_naive_count(generated, pooled):
    holders = Counter()
    for tree in individuals_of(generated):
        holders.update({canonical(part, pooled) for _, part in subtrees_of(tree) if part[1:]})
    expected = {block: count / 150 for block, count in holders.items() if count >= 3}
    census = leading.census(Subtrees(generated, Sameness(pool_constants=pooled)))
    found = {canonical(nested(each.symbols), pooled): each.share for each in census.values()}
    assert found == expected
    assert len(census) == len(expected) > 20


@pytest.mark.parametrize(
    ("setting", "commutative"), [(None, COMMUTATIVE), ("none", ()), ("sub, *", ("sub", "mul"))]
)
def test_patterns_match_what_a_naive_matcher_does(generated, setting, commutative):
    rng = random.Random(2)
    vocabulary = Vocabulary(generated.symbols)
    programs = [nested(generated.program(number)) for number in range(len(generated.sizes))]
    parts = [part for tree in programs for _, part in subtrees_of(tree)]
    matched = 0
    for _ in range(40):
        tree = grown(rng, rng.randint(1, 2), ("x", "y", "1", "?", "?", "const"))
        pattern = vocabulary.pattern(lisp(tree), vocabulary.sameness(setting, False))
        expected = [fits(tree, part, commutative) for part in parts]
        assert pattern.matches(generated).tolist() == expected
        matched += any(expected)
    assert matched > 20


def test_every_notation_reads_the_same_pattern(generated):
    vocabulary = Vocabulary(generated.symbols)
    texts = ["(Add (mul x ?) 1)", "Add(mul(?, x), 1.0)", "1e0+x*?", "(x * ?) + 1", "(+ 1 (* x ?))"]
    assert len({vocabulary.pattern(text, Sameness()).identities[0] for text in texts}) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x*z", "no terminal 'z'"),
        ("cos(x)", "no function 'cos' of 1 argument"),
        ("mul(x, 7)", "no constant '7'"),
        ("mul(x, y", "left open"),
        ("sin(" * 200 + "?" + ")" * 200, "at most 200 nodes"),
    ],
)
def test_a_bad_pattern_is_named(generated, text, cause):
    with pytest.raises(GpgmError, match=cause) as refusal:
        Vocabulary(generated.symbols).pattern(text, Sameness())
    assert text[:20] in str(refusal.value)


def test_programs_may_be_nested_10000_deep():
    deep = "(+ x " * 10_000 + "y" + ")" * 10_000
    mirrored = "(+ " * 10_000 + "y" + " x)" * 10_000
    population = population_of(deep, mirrored, "x")
    vocabulary = Vocabulary(population.symbols)
    assert vocabulary.pattern(deep, Sameness()).holders(population).tolist() == [True, True, False]
    assert vocabulary.pattern("?+x", Sameness()).matches(population).sum() == 20_000
    assert len(set(Subtrees(population, Sameness()).places[:20_001])) == 20_001


def test_a_fragment_gives_way_and_variants_do_not_fill_the_list():
    whole = "(* (sin x) y)"
    variants = [f"(- {whole} v{index})" for index in range(5)] * 4
    populations = [population_of(*["x"] * 20), population_of(*variants)]
    censuses = [leading.census(Subtrees(each, Sameness())) for each in populations]
    listed = [to_lisp(block.symbols) for block in leading.leading(censuses, Sameness())]
    assert listed[0] == whole
    assert len(listed) == 3


@pytest.mark.skipif(not (SHARED / "deap-runs").exists(), reason="needs the reference data")
@pytest.mark.parametrize(("name", "leader"), [("improving", "x0 * x1"), ("stalled", "x1 - x1")])
def test_shares_equal_the_truth_files(workspace, name, leader):
    folder = SHARED / "deap-runs"
    finished(workspace, create_imported, name, [folder / f"{name}.tsv.gz"], {"positions": 3})
    run = open_run(name, workspace.root)
    truth = json.loads((folder / f"{name}.truth.json").read_text())["share"]
    for block, shares in truth.items():
        assert run.table("blocks", block=block)["share"] == pytest.approx(shares)
    use = run.table("symbol-use")
    pairs = zip(use["symbol"], use["share"], strict=True)
    assert [share for symbol, share in pairs if symbol == "x4"] == pytest.approx(truth["x4"])
    assert run.table("leading-blocks", notation="infix")["block"][0] == leader

    stored = workspace.run(name)
    figure = network_figure(stored, View(program=(25, 1)), (800, 400))
    (tags,) = [mark for mark in figure.marks if isinstance(mark, Labels)]
    paths = [path for path, _ in subtrees_of(nested(stored.population(25).program(0)))]
    outside = [path for path in paths if path not in stored.prototype.paths]
    assert sum(int(label.text) for label in tags.labels) == len(outside)


def test_the_list_and_the_tree_agree_with_a_naive_count(workspace):
    run = finished_run(workspace)
    pattern = ("*", ("x",), ("?",))
    view = View(block="? * x", generation=2)
    curve = [naive_share(pattern, run.population(generation)) for generation in run.generations]
    trees = individuals_of(run.population(2))
    paths = Counter(
        path for tree in trees for path, part in subtrees_of(tree) if fits(pattern, part)
    )
    row = {name: column[0] for name, column in blocks.listing(run, view).items()}
    assert (row["share"], row["peak_share"], row["places"]) == (curve[2], max(curve), len(paths))
    assert row["peak_generation"] == curve.index(max(curve))
    placed = blocks.placement(run, 2, blocks.pattern_of(run, view))
    assert placed.by_position == [paths[path] / len(trees) for path in run.prototype.paths]

    stored = open_run("small", workspace.root)
    with pytest.raises(GpgmError, match="no terminal 'q'"):
        stored.figure("network", block="q")
    with pytest.raises(GpgmError, match="no function 'hypot'"):
        stored.table("blocks", commutative="+,hypot")


@pytest.mark.parametrize("notation", ["lisp", "call", "infix", "latex"])
def test_every_printed_block_is_read_back(workspace, notation):
    run = awkward_run(workspace)
    for pooled in (False, True):
        view = View(notation=notation, pool_constants=pooled)
        leaders = blocks.leading_blocks(run, view)
        texts = blocks.listing(run, view)["pattern"]
        assert [blocks.pattern_of(run, view.but(block=text)) for text in texts] == leaders != []


def test_a_terminal_called_const_stays_itself():
    population = population_of("(+ const x)", "(+ 1 x)")
    vocabulary = Vocabulary(population.symbols)
    assert vocabulary.pattern("const+x", Sameness()).holders(population).tolist() == [True, False]
    any_number = vocabulary.pattern("?const+x", Sameness())
    assert any_number.holders(population).tolist() == [False, True]
    assert Symbol("?const", 0) in vocabulary.spelled(any_number)


def test_a_study_averages_its_runs_shares(workspace):
    study = finished_study(workspace)
    stored = open_study("study", workspace.root)
    table = stored.table("blocks", block="x*?", treatment="mutation")
    runs = [slot.run for slot in study.finished if slot.treatment == "mutation"]
    shares = [naive_share(("*", ("x",), ("?",)), run.population(5)) for run in runs]
    assert table["mean"][-1] == pytest.approx(sum(shares) / 2)
    tests = stored.table("block-differences", block="x*?")
    assert tests["second_median"] == pytest.approx([sum(shares) / 2])
    with pytest.raises(GpgmError, match="no terminal 'q'"):
        stored.table("blocks", block="q")
