import numpy as np
import pytest

from gpgm_core import learn_network
from gpgm_core.networks import bound
from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.scores import network_score
from gpgm_core.networks.subsets import NONE
from gpgm_core.networks.table import Table
from gpgm_core.readers.tables import read_states, read_table
from gpgm_core.settings import Learning

from . import naive
from .support import random_table


def from_the_empty_network(columns, states, seconds):
    """The bound gets no help from the search. Returns the score reached and the bound."""
    table = Table.from_labels(columns, states)
    scorer = Scorer(table, Learning())
    scorer.score_all(3)
    gap, parents = bound.certify(scorer.candidates(), np.full((table.width, 4), NONE), seconds)
    score = network_score(table, scorer.in_table_order(parents), Learning())
    return score, score + gap


@pytest.mark.parametrize("seed", range(25))
def test_the_bound_is_never_too_low_wherever_it_stops(seed, monkeypatch):
    columns, states = random_table(seed, 3 + seed % 4, [8, 50, 300][seed % 3])
    best = naive.best_score(columns, states)
    assert from_the_empty_network(columns, states, 60) == pytest.approx(
        (best, best), abs=bound.TOLERANCE
    )
    monkeypatch.setattr(bound, "_MOST_INTEGER_SETS", 0)
    for seconds in (1e-9, 0.003, 60):
        score, limit = from_the_empty_network(columns, states, seconds)
        assert score - 1e-6 <= best <= limit + 1e-5


def test_a_real_generation_is_proved_optimal(shared):
    columns, _ = read_table(shared / "tables/mut-1-g40.csv.gz")
    network = learn_network(columns, read_states(shared / "tables/states.json"), certify=300)
    assert (network.bound, network.score) == pytest.approx((-91525.884, -91525.884), abs=2e-3)
