"""Each local move against an enumerated posterior of 1,312 trees."""

import numpy as np
import pytest

from gpgm_core import enumerate_exact, tree_prior
from gpgm_core.mcmc import columns, moves
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.settings import Chains, TreePrior

from .test_mcmc import OWN, distance
from .test_ordinary_tables import NUMBERS

PRIOR = {"alpha": 0.95, "beta": 0.3, "min_leaf": 2}
WITH_GAPS = {key: NUMBERS[key][:8] for key in ("size", "colour", "y")}
LOCAL_MOVES = ["NUDGE", "ROTATE", "TRANSPOSE", "CHANGE", "INSERT_OR_REMOVE", "REBUILD"]
LIMIT = 0.04  # in total variation over whole trees, of which chance alone gives about 0.025


@pytest.fixture(scope="module")
def exact():
    return enumerate_exact(*tree_prior(OWN, "y", **PRIOR))[0]


@pytest.fixture(scope="module")
def exact_with_gaps():
    return enumerate_exact(*tree_prior(WITH_GAPS, "y", numeric_target=True, **PRIOR))[0]


def nested(rules, cases):
    """Take one tree from an iterator of rules, as the tuples that ``tree_prior`` makes."""
    column, threshold = next(rules)
    if column < 0:
        return None
    feature, value, side = columns.rule_of(cases, column, threshold)
    if side and not feature.is_categorical:
        value = (value, side)
    return feature.name, value, nested(rules, cases), nested(rules, cases)


def sampled(monkeypatch, cases=None, **changes):
    """Return the share of each whole tree, with these of the chain's moves changed."""
    usual = Sampler._moves
    monkeypatch.setattr(Sampler, "_moves", lambda self: usual(self)._replace(**changes))
    cases = cases or Cases(OWN)
    chains = Chains(iterations=1_000_000, chains=1, temperatures=1, kept=100_000, burn_in=0.01)
    sampler = Sampler(cases, TreePrior(**PRIOR), chains)
    rules, _, copies = sampler.distinct(sampler.whole(0))
    remaining = iter(rules.tolist())
    return {nested(remaining, cases): count / copies.sum() for count in copies}


def mostly(name):
    """The paper's move is there too, so that every tree can be reached."""
    return np.array([moves.REGROW, *[getattr(moves, name)] * 3])


@pytest.mark.parametrize("name", LOCAL_MOVES)
def test_a_move_keeps_the_exact_posterior(exact, monkeypatch, name):
    assert distance(sampled(monkeypatch, lots=mostly(name)), exact) < LIMIT


@pytest.mark.long
@pytest.mark.parametrize("name", LOCAL_MOVES)
def test_a_move_keeps_it_for_a_regression_with_missing_cells(exact_with_gaps, monkeypatch, name):
    cases = Cases(WITH_GAPS, numeric_target=True)
    assert distance(sampled(monkeypatch, cases, lots=mostly(name)), exact_with_gaps) < LIMIT


@pytest.mark.parametrize("name", ["CHANGE", "INSERT_OR_REMOVE", "REBUILD"])
def test_a_guided_move_misses_it_without_its_correction(exact, monkeypatch, name):
    uncorrected = sampled(monkeypatch, lots=mostly(name), correction=0.0)
    assert distance(uncorrected, exact) > 1.5 * LIMIT
