"""Every sampler against exact posteriors."""

import json
import math
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from gpgm_core import GpgmError, enumerate_exact, expression_prior, sample, tree_prior
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.mcmc import predicting, programs
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.records import CHANGED
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import summarise
from gpgm_core.readers.tables import read_cases
from gpgm_core.settings import Chains, TreePrior

LIMITS = np.array(
    [0.025, 0.045, 0.012]
)  # the number of leaves, the root's rule, and the predictions
STEPS = 200_000
OWN = {
    "size": np.array([1.0, 1, 2, 3, 3, 4, 5, 5, 6, 7, 8, 8]),
    "colour": np.array(list("rgbrrgbbggrb")),
    "y": np.array(list("aabaacbbccab")),
}


def distance(found, expected):
    return sum(abs(found.get(key, 0) - expected.get(key, 0)) for key in {*found, *expected}) / 2


def described(columns, shares):
    """The leaves, the root's rule and each row's prediction, by plain recursion over the trees."""
    labels = np.unique(columns["y"], return_inverse=True)[1]
    leaves, roots, predictive = Counter(), Counter(), np.zeros((len(labels), labels.max() + 1))

    def walk(tree, rows, share):
        if tree is None:
            counts = np.bincount(labels[rows], minlength=predictive.shape[1]) + 1
            predictive[rows] += share * counts / counts.sum()
            return 1
        left = (
            columns[tree[0]] == tree[1] if isinstance(tree[1], str) else columns[tree[0]] <= tree[1]
        )
        return walk(tree[2], rows & left, share) + walk(tree[3], rows & ~left, share)

    for tree, share in shares.items():
        leaves[walk(tree, np.ones(len(labels), bool), share)] += share
        roots[tree and tree[:2]] += share
    return leaves, roots, predictive


@pytest.fixture(params=["tiny1", "tiny2", "own"])
def case(request):
    """A table, the prior's settings and the exact answers. Our own has a categorical feature."""
    if request.param == "own":
        return own_case()
    return shared_case(request.getfixturevalue("shared") / "cart", request.param)


@cache
def own_case():
    settings = {"alpha": 0.9, "beta": 0.5, "min_leaf": 2}
    return OWN, settings, described(OWN, enumerate_exact(*tree_prior(OWN, "y", **settings))[0])


@cache
def shared_case(folder, name):
    exact = json.loads((folder / f"{name}.exact.json").read_bytes())
    settings = {key: exact["settings"][key] for key in ("alpha", "beta", "min_leaf")}
    columns = read_cases(folder / f"{name}.csv", "y")
    shares, evidence = enumerate_exact(*tree_prior(columns, "y", **settings))
    assert (len(shares), evidence) == (
        exact["n_trees"],
        pytest.approx(exact["log_evidence"], abs=1e-11),
    )
    roots = {
        None if row["feature"] is None else (f"x{row['feature']}", row["threshold"]): row[
            "probability"
        ]
        for row in exact["posterior_root_split"]
    }
    return (
        columns,
        settings,
        (
            {int(n): share for n, share in exact["posterior_n_leaves"].items()},
            roots,
            exact["posterior_predictive"],
        ),
    )


def errors(found, exact):
    return np.array(
        [
            distance(found[0], exact[0]),
            distance(found[1], exact[1]),
            np.abs(found[2] - exact[2]).max(),
        ]
    )


def compiled(columns, settings, **chosen):
    sampler = Sampler(
        cases := Cases(columns), TreePrior(**settings), Chains(iterations=STEPS, chains=1, **chosen)
    )
    chain = sampler.whole(0)
    events = np.concatenate([stretch.events for stretch in chain])[STEPS // 5 :].tolist()
    roots = Counter(
        None if at < 0 else (cases.features[at].name, cases.features[at].values[value])
        for *_, at, value in events
    )
    return (
        summarise(sampler, [chain]).n_leaves[0],
        {root: n / len(events) for root, n in roots.items()},
        predicting.class_probabilities(sampler.forest([chain]), cases.codes),
    )


def generic(columns, settings, proposal="branch", steps=STEPS):
    return described(
        columns, sample(*tree_prior(columns, "y", **settings), steps, 1, proposal=proposal).shares
    )


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("proposal", ["branch", "sequential"])
def test_the_compiled_samplers_find_the_exact_posterior(case, proposal, plain):
    columns, settings, exact = case
    assert (
        errors(compiled(columns, settings, proposal=proposal, plain=plain), exact) < LIMITS
    ).all()


@pytest.mark.parametrize("case", ["tiny1", "tiny2"], indirect=True)
@pytest.mark.parametrize("proposal", programs.ZONES)
@pytest.mark.long
def test_the_generic_samplers_find_it_too(case, proposal):
    columns, settings, exact = case
    assert (errors(generic(columns, settings, proposal), exact) < LIMITS).all()


@pytest.mark.long
def test_both_miss_it_without_the_count_of_choice_points(case, monkeypatch):
    columns, settings, exact = case
    moves = Sampler._moves
    monkeypatch.setattr(Sampler, "_moves", lambda self: moves(self)._replace(correction=0.0))
    monkeypatch.setattr(programs, "_odds", lambda *_: 1)
    for found in (
        compiled(columns, settings, plain=True),
        generic(columns, settings, steps=STEPS // 5),
    ):
        assert errors(found, exact)[0] > 2 * LIMITS[0]


def test_one_leaf_has_its_known_likelihood():
    cases = Cases({"x": np.zeros(768), "y": np.repeat([0.0, 1], [500, 268])})
    sampler = Sampler(cases, TreePrior(), Chains(iterations=20, chains=1))
    summary = summarise(sampler, [sampler.whole(0)])
    assert (summary.best_log_likelihood, summary.n_leaves, summary.r_hat) == (
        pytest.approx(-499.886835728),
        [{1: 1}],
        1,
    )


def test_stays_changes_and_the_best_tree_agree_with_the_kept_trees():
    sampler = Sampler(
        Cases(OWN), TreePrior(min_leaf=2), Chains(iterations=900, chains=1, burn_in=0)
    )
    summary, (rules, starts, _) = (
        summarise(sampler, [chain := sampler.whole(0)]),
        sampler.kept(chain),
    )
    trees = [tree.tobytes() for tree in np.split(rules, starts[1:-1])]
    changes = np.flatnonzero([a != b for a, b in pairwise(trees)])
    assert summary.longest_stay == np.diff([-1, *changes, 899]).max()
    assert summary.changed == pytest.approx(len(changes) / 900, abs=1.1 / 900)
    leaves = [node.counts for node in summary.best_tree if not node.arity]
    assert np.sum(leaves, axis=0).tolist() == [5, 4, 3]
    assert summary.best_log_likelihood == pytest.approx(
        sum(
            math.log(2 * math.prod(map(math.factorial, n)) / math.factorial(sum(n) + 2))
            for n in leaves
        )
    )
    assert "halves disagree" in summary.model_copy(update={"r_hat": 1.2}).warnings[0]


def dependent(g, depth=0, banned=None):
    """A right branch may not repeat what its left one ended in."""
    if depth < 2 and g.flip(0.6):
        left = g.branch(dependent, depth + 1, banned)
        return left, g.branch(dependent, depth + 1, str(left).strip("()'")[-1])
    return g.pick([leaf for leaf in "abc" if leaf != banned])


@pytest.mark.parametrize("proposal", programs.ZONES)
def test_dependent_branches_are_detected_and_sampled_rightly(proposal):
    def log_likelihood(model):
        return 0.8 * str(model).count("a") - 0.5 * str(model).count("c")

    found = sample(dependent, log_likelihood, 50_000, 2, proposal=proposal)
    assert distance(found.shares, enumerate_exact(dependent, log_likelihood)[0]) < 0.045
    assert (found.forced_redraws > 0) == (proposal != "sequential")
    assert found.r_hat < 1.05


def test_symbolic_regression_has_students_likelihood_and_finds_the_formula():
    x = np.linspace(-1, 2, 15)
    y = 3 * x * x + 1 + np.random.default_rng(0).normal(0, 0.05, 15)
    prior, log_likelihood = expression_prior(
        {"x": x, "y": y}, "y", functions="+,*", constants="none"
    )
    design = np.column_stack([np.ones(15), stats.zscore(x * x)])
    marginal = stats.multivariate_t(shape=0.01 * (np.eye(15) + 100 * design @ design.T), df=2)
    assert log_likelihood(("*", "x", "x")) == pytest.approx(marginal.logpdf(stats.zscore(y)))
    found = sample(prior, log_likelihood, 3000, 2)
    assert (next(iter(found.shares)), found.forced_redraws) == (("*", "x", "x"), 0)


def test_options_that_are_new_objects_each_time_bring_no_bias():
    def grammar(g, depth=0):
        return g.pick(
            [lambda: "x", lambda: (g.branch(grammar, depth + 1), g.branch(grammar, depth + 1))][
                : 1 + (depth < 3)
            ]
        )()

    assert (
        distance(
            sample(grammar, lambda _: 0, 20_000, 1).shares, enumerate_exact(grammar, lambda _: 0)[0]
        )
        < 0.06
    )


def test_chains_that_are_stuck_apart_do_not_look_mixed():
    found = sample(
        lambda g: (g.pick("abcd"), g.pick("abcd")),
        lambda pair: 0 if pair[0] == pair[1] else -math.inf,
        100,
        6,
        proposal="site",
    )
    assert found.r_hat > 2


@pytest.mark.parametrize("subject", [Cases(OWN), pagie_2d()], ids=["trees", "expressions"])
def test_a_stretch_goes_on_from_where_the_last_ended(subject):
    sampler, before, stays = Sampler(subject, TreePrior(min_leaf=2), Chains(iterations=60)), None, 0
    for step in range(60):
        now = sampler.advance(0, range(step, step + 1), before and before.state)
        if before and not now.events[0, 0] & CHANGED:
            assert now.trees.tolist() == before.trees.tolist()
            stays += 1
        before = now
    assert 10 < stays < 59


def endless(g):
    return g.flip(0.5), g.branch(endless)


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        (lambda g: g.flip(2), "a chance from 0 to 1"),
        (lambda g: g.pick([]), "needs options"),
        (lambda g: [g.flip(0.5)], "hashable"),
        (endless, "None of|no limit"),
    ],
)
def test_a_faulty_prior_is_named(prior, message, monkeypatch):
    monkeypatch.setattr(programs, "_FIRST_TRIES", 3)
    for method in (sample, enumerate_exact):
        with pytest.raises(GpgmError, match=message):
            method(prior, lambda _: 0)
