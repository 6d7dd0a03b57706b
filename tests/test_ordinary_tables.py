"""Regression trees and missing cells, against exact posteriors that are worked out naively."""

import hashlib
import json
import math
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import optimize, stats

from gpgm_core import enumerate_exact, sample, tree_prior
from gpgm_core.mcmc import predicting, stretches
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.forests import Forest, forest_of
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import summarise
from gpgm_core.settings import Chains, TreePrior

from .test_mcmc import LIMITS, OWN, STEPS, distance

PRIOR = {"alpha": 0.95, "beta": 0.8, "min_leaf": 2}
FEATURES = {
    "size": np.array([1, np.nan, 2, 3, np.nan, 4, 5, np.nan, 6, 6]),
    "colour": np.array(["r", "g", None, "r", "r", "g", None, "g", None, "r"], object),
    "age": np.array([1.0, 1, 2, 2, 3, 3, 1, 2, 3, 3]),
    "empty": np.full(10, np.nan),
}
GAPS = FEATURES | {"y": np.array(list("abaabbcbcc"))}
NUMBERS = FEATURES | {"y": np.array([10.2, 14.1, 10.9, 11.3, 15, 12.2, 9, 13.6, 9.4, 12.5])}


def student_density(targets):
    """The marginal density of a leaf's standardised targets."""
    shape = 0.2 * (np.eye(len(targets)) + 3)
    return stats.multivariate_t(shape=shape, df=3).pdf(targets)


def naive_leaf(y, rows):
    """Return a leaf's likelihood, and its mean or its probability of the first class."""
    if y.dtype.kind == "f":
        targets = stats.zscore(y)[rows]
        return student_density(targets), y.mean() + y.std() * targets.sum() / (len(targets) + 1 / 3)
    counts = [int(np.sum(y[rows] == label)) for label in np.unique(y)]
    total = sum(counts) + len(counts)
    ways = math.factorial(len(counts) - 1) * math.prod(map(math.factorial, counts))
    return ways / math.factorial(total - 1), (counts[0] + 1) / total


def naive_rules(column):
    """Return a feature's groups of rules, each with its weight. A rule is the rows that go left."""
    if column.dtype == object:
        return [(2, [column == value for value in set(column)])]
    gaps = np.isnan(column)
    rules = [column <= value for value in np.unique(column[~gaps])]
    if not gaps.any():
        return [(2, rules)]
    return [(1, rules), (1, [gaps, *(rule | gaps for rule in rules)])]


@cache
def naive_posterior(is_numeric):
    """Return the evidence, the shares of each number of leaves, and each row's prediction."""
    table = NUMBERS if is_numeric else GAPS
    y = table["y"]
    groups = [group for name in table if name != "y" for group in naive_rules(table[name])]

    @cache
    def below(members, depth):
        rows = np.array(members)
        valid = []
        for weight, rules in groups:
            lefts = [rule & rows for rule in rules if 2 <= (rule & rows).sum() <= rows.sum() - 2]
            if lefts:
                valid.append((weight, lefts))
        splitting = 0.95 * (1 + depth) ** -0.8 if valid else 0
        likelihood, prediction = naive_leaf(y, rows)
        sizes = Counter({1: (1 - splitting) * likelihood})
        predictions = sizes[1] * prediction * rows
        for weight, lefts in valid:
            chance = splitting * weight / sum(each for each, _ in valid) / len(lefts)
            for left in lefts:
                left_sizes, on_left = below(tuple(left), depth + 1)
                right_sizes, on_right = below(tuple(rows & ~left), depth + 1)
                predictions += chance * on_left * right_sizes.total()
                predictions += chance * on_right * left_sizes.total()
                for n_left, left_mass in left_sizes.items():
                    for n_right, right_mass in right_sizes.items():
                        sizes[n_left + n_right] += chance * left_mass * right_mass
        return sizes, predictions

    sizes, predictions = below((True,) * len(y), 0)
    evidence = sizes.total()
    shares = {size: mass / evidence for size, mass in sizes.items()}
    return math.log(evidence), shares, predictions / evidence


def described(table, shares):
    """Return the shares of each number of leaves, and each row's prediction, of nested trees."""
    y = table["y"]
    leaf = cache(lambda rows: naive_leaf(y, np.array(rows))[1])
    sizes = Counter()
    predictions = np.zeros(len(y))

    def walk(tree, rows, share):
        if tree is None:
            predictions[rows] += share * leaf(tuple(rows))
            return 1
        name, value, left, right = tree
        column = table[name]
        if column.dtype == object:
            goes_left = column == value
        else:
            value, side = value if isinstance(value, tuple) else (value, "right")
            goes_left = column <= (-np.inf if value is None else value)
            goes_left |= np.isnan(column) & (side == "left")
        return walk(left, rows & goes_left, share) + walk(right, rows & ~goes_left, share)

    for tree, share in shares.items():
        sizes[walk(tree, np.ones(len(y), bool), share)] += share
    return sizes, predictions


@pytest.fixture(params=["gaps", "numbers", "numeric1"])
def case(request):
    """A table, whether its target is a number, and its exact answers."""
    if request.param != "numeric1":
        is_numeric = request.param == "numbers"
        return NUMBERS if is_numeric else GAPS, is_numeric, naive_posterior(is_numeric)
    folder = request.getfixturevalue("shared") / "cart"
    exact = json.loads((folder / "numeric1.exact.json").read_bytes())
    rows = np.genfromtxt(folder / "numeric1.csv", delimiter=",", names=True)
    sizes = {int(size): share for size, share in exact["posterior_n_leaves"].items()}
    table = {name: rows[name] for name in rows.dtype.names}
    return table, True, (exact["log_evidence"], sizes, exact["predictive_mean"])


def assert_close(case, sizes, predictions):
    _, is_numeric, (_, exact_sizes, exact_predictions) = case
    assert distance(sizes, exact_sizes) < LIMITS[0]
    assert predictions == pytest.approx(exact_predictions, abs=0.06 if is_numeric else LIMITS[2])


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("proposal", ["branch", "sequential"])
def test_the_compiled_samplers_find_the_exact_posterior(case, proposal, plain):
    cases = Cases(case[0], numeric_target=case[1])
    settings = Chains(iterations=STEPS, chains=1, temperatures=2, proposal=proposal, plain=plain)
    sampler = Sampler(cases, TreePrior(**PRIOR), settings)
    chains = [sampler.whole(0)]
    forest = sampler.forest(chains)
    if cases.numeric_target:
        predictions, _ = predicting.means_and_sds(forest, cases.codes)
    else:
        predictions = predicting.class_probabilities(forest, cases.codes)[:, 0]
    assert_close(case, summarise(sampler, chains).n_leaves[0], predictions)


@pytest.mark.long
def test_the_prior_as_a_program_has_the_exact_posterior(case):
    table, is_numeric, (evidence, sizes, predictions) = case
    shares, found = enumerate_exact(*tree_prior(table, "y", numeric_target=is_numeric, **PRIOR))
    found_sizes, found_predictions = described(table, shares)
    assert found == pytest.approx(evidence, abs=1e-10)
    assert distance(found_sizes, sizes) < 1e-10
    assert found_predictions == pytest.approx(predictions)


@pytest.mark.long
@pytest.mark.parametrize(
    ("case", "proposal"),
    [
        # The proposals know nothing of the leaves, so each needs only one table of numbers, and one
        # with missing cells. Changing one draw at a time needs eight times the steps on numeric1.
        ("numeric1", "branch"),
        ("numeric1", "sequential"),
        ("gaps", "branch"),
        ("numbers", "sequential"),
        ("gaps", "site"),
        ("numbers", "site"),
    ],
    indirect=["case"],
)
def test_the_generic_samplers_find_it_too(case, proposal):
    model = tree_prior(case[0], "y", numeric_target=case[1], **PRIOR)
    found = sample(*model, STEPS, 1, proposal=proposal)
    assert_close(case, *described(case[0], found.shares))


def test_a_regression_leaf_has_its_known_likelihood(monkeypatch):
    targets = np.array([0.5, -1, 0.25, 2])
    monkeypatch.setattr(Cases, "targets", targets)  # They are not to be standardised.
    cases = Cases({"x": np.zeros(4), "y": targets}, numeric_target=True)
    stretch = Sampler(cases, TreePrior(), Chains(iterations=20)).whole(0)[0]
    assert stretch.log_likelihood == pytest.approx(-8.790603219232, abs=1e-11)


@pytest.mark.parametrize(
    ("proposal", "digest"), [("branch", "510d681728921bae"), ("sequential", "437ce9d9fed94031")]
)
def test_a_plain_chain_is_that_of_the_first_release(proposal, digest):
    chains = Chains(iterations=2000, plain=True, proposal=proposal, seed=3)
    stretch = Sampler(Cases(OWN), TreePrior(min_leaf=2), chains).whole(1)[0]
    content = stretch.events.astype("<i4").tobytes() + stretch.trees.astype("<i4").tobytes()
    assert hashlib.sha256(content).hexdigest()[:16] == digest


def stumps(cases, thresholds, copies):
    rules = [node for code in thresholds for node in [(0, code), (-1, 0), (-1, 0)]]
    starts = np.arange(0, len(rules) + 1, 3)
    return forest_of(cases, [(np.array(rules, np.int32), starts, np.array(copies, float))])


def test_intervals_and_deviations_are_those_of_the_mixture(tmp_path):
    y = np.random.default_rng(0).normal(50, 3, 300) + 20 * (np.arange(300) > 3)
    cases = Cases({"x": np.arange(300.0), "y": y}, numeric_target=True)
    np.savez(tmp_path / "forest.npz", **stumps(cases, [3, 213], [1, 3])._asdict())
    with np.load(tmp_path / "forest.npz") as arrays:
        forest = Forest(**arrays)

    # A new target's density is that of its leaf with it, over that of the leaf without it.
    parts = []
    for leaf in (stats.zscore(y)[:4], stats.zscore(y)[:214]):
        covariance = 0.2 * (np.eye(len(leaf)) + 3)
        slopes = np.linalg.solve(covariance, np.full(len(leaf), 0.6))
        freedom = 3 + len(leaf)
        widening = (3 + leaf @ np.linalg.solve(covariance, leaf)) / freedom
        scale = math.sqrt(widening * (0.8 - 0.6 * slopes.sum()))
        parts.append(stats.t(freedom, y.mean() + y.std() * slopes @ leaf, y.std() * scale))

    def excess(value, chance):
        return 0.25 * parts[0].cdf(value) + 0.75 * parts[1].cdf(value) - chance

    ends = [optimize.brentq(excess, 0, 200, args=(chance,)) for chance in (0.05, 0.95)]
    mean = 0.25 * parts[0].mean() + 0.75 * parts[1].mean()
    square = 0.25 * parts[0].moment(2) + 0.75 * parts[1].moment(2)
    means, sds = predicting.means_and_sds(forest, cases.codes)
    assert [means[0], sds[0]] == pytest.approx([mean, math.sqrt(square - mean**2)])
    assert predicting.intervals(forest, cases.codes)[0] == pytest.approx(ends, abs=0.005)


@pytest.mark.parametrize(("threshold", "like"), [(2, 9.0), (6, 0.0)])
def test_a_cell_that_was_never_missing_goes_to_the_larger_side(threshold, like):
    cases = Cases({"x": np.arange(10.0), "y": np.repeat([0.0, 1], 5)})
    codes = cases.encode({"x": np.array([np.nan, like, 9 - like])})
    missing, same, other = predicting.class_probabilities(stumps(cases, [threshold], [1]), codes)
    assert missing.tolist() == same.tolist() != other.tolist()


def test_kept_trees_stay_within_their_bound(monkeypatch):
    monkeypatch.setattr(stretches, "MAX_KEPT_NODES", 1000)
    unbounded = Sampler(Cases(OWN), TreePrior(min_leaf=2), Chains(iterations=5000, chains=2))
    sampler = unbounded.bounded()
    n_nodes = sum(len(stretch.trees) for chain in (0, 1) for stretch in sampler.whole(chain))
    assert unbounded.thin == 1
    assert 200 < n_nodes <= 1000
    told = []
    sampler.warn_of_fewer_kept({}, told.append)
    sampler.warn_of_fewer_kept({"kept": 10_000}, told.append)
    assert len(told) == 1
    assert "keeps 38 trees and not 10,000" in told[0]


def test_a_doubled_chain_is_the_chain_that_was_twice_as_long(monkeypatch):
    monkeypatch.setattr(Sampler, "stretch", 35)
    sampler = Sampler(Cases(GAPS), TreePrior(**PRIOR), Chains(iterations=105, kept=34))
    longer = sampler.doubled()
    continued = longer.kept(longer.second_half(0, sampler.whole(0)))
    for found, expected in zip(continued, longer.kept(longer.whole(0)), strict=True):
        assert found.tolist() == expected.tolist()


def test_a_warning_does_not_round_to_the_limit():
    sampler = Sampler(Cases(OWN), TreePrior(min_leaf=2), Chains(iterations=100))
    summary = summarise(sampler, [sampler.whole(0)])
    warning = summary.model_copy(update={"r_hat": 1.053, "root_agreement": 0.7996}).warnings[0]
    assert "R-hat is 1.053," in warning
    assert "only 79.96%" in warning
