"""Legends and tables claim no more than they show."""

import numpy as np
import pytest

from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.viewing import blocks, twins
from gpgm_core.viewing.view import View

from .support import finished_run


def legend_of(run, name, **options):
    return [text for text, _ in figure_of(run, name, View.of(**options), (900, 400)).legend]


def test_a_run_of_the_best_share_speaks_only_of_that_share(workspace):
    run = finished_run(workspace, best=0.3)
    assert "front of those analysed" in legend_of(run, "front")

    last = run.generations[-1]
    view = View.of(block="x")
    analysed = run.analyser.focused(run.population(last))
    programs = [analysed.program(index) for index in range(len(analysed.sizes))]
    inert = []
    for program in programs:
        is_copy = np.array([symbol.name == "x" for symbol in program])
        inert += twins.inert_nodes(run, last, program)[1:][is_copy[1:]].tolist()
    share, _ = twins.inert_and_live(run, last, blocks.pattern_of(run, view))
    assert share == pytest.approx(np.mean(inert))

    legend = legend_of(run, "network", program=f"{last},1", given="2=x")
    assert "the query is hidden by the program" in legend
    assert "moved most" not in legend
