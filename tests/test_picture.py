"""The network's picture reads as the population, and its labels can be read."""

import random

import pytest

from gpgm_core import open_run
from gpgm_core.analysis import queries
from gpgm_core.figures.marks import INK

from .pictures import discs_of, figure, legend_of
from .support import finished_run, texts


def uneven_run(cli, file, workspace):
    """Position 2 mostly holds functions, though x is its commonest symbol."""
    programs = {
        "(f x y)": 40,
        "(f (g a b) y)": 32,
        "(f (h a b) y)": 8,
        "(f (h (g c c) b) y)": 16,
        "(f (f a b) (g rare rare))": 4,
    }
    lines = [program for program, copies in programs.items() for _ in range(copies)]
    cli("import", file("\n".join(lines)), "--name=uneven", "--workers=1")
    return workspace.run("uneven")


def binned_run(cli, file, workspace):
    rng = random.Random(0)
    lines = [f"(temperature {rng.uniform(-2, -1)} {rng.uniform(0, 1)})" for _ in range(60)]
    cli("import", file("\n".join(lines)), "--name=binned", "--bins=4", "--workers=1")
    return workspace.run("binned")


def test_a_position_is_drawn_the_more_lightly_the_emptier_it_is(cli, file, workspace):
    uneven = uneven_run(cli, file, workspace)

    def looks(**options):
        mark = discs_of(figure(uneven, **options))
        return dict(zip(uneven.prototype.paths, mark.discs, strict=True))

    plain = looks()
    usual, sometimes, rare = plain[0, 0], plain[0, 0, 0], plain[1, 0]
    assert (usual.label, sometimes.label, rare.label) == ("a", "c", "")
    assert usual.scale > sometimes.scale > 2 * rare.scale
    assert usual.ink == INK != sometimes.ink
    assert "rare" in rare.spot.hover
    assert plain[0,].label == "g"  # As x, it would be a terminal with two full children.

    assert looks(position=rare.spot.target)[1, 0].scale > 2 * rare.scale
    assert looks(labels="numbers")[1, 0].label == rare.spot.target
    assert looks(labels="numbers", given="2=x")[1, 0].label == rare.spot.target
    assert looks(given=f"{plain[1,].spot.target}=g")[1, 0].label == "rare"
    assert looks(given="2=x")[0, 0].label == ""

    open_run("uneven").export("network", "network.svg")
    assert "c" in texts("network.svg")
    assert "rare" not in texts("network.svg")


def test_no_terminal_has_a_dark_label_below_it(workspace):
    run = finished_run(workspace)
    for generation in run.generations:
        discs = discs_of(figure(run, generation=generation)).discs
        with_children = {
            above for above, below in run.prototype.branches if discs[below].ink == INK
        }
        assert with_children
        assert {discs[position].label for position in with_children} <= set("+-*%")


def test_bins_and_long_names_stay_readable(cli, file, workspace):
    run = binned_run(cli, file, workspace)
    bins = [symbol.name for symbol in run.prototype.alphabet.bins]
    for options in ({}, {"program": "0,1"}, {"given": f"2={bins[1]}"}):
        drawn = figure(run, **options)
        mark = discs_of(drawn)
        root, *leaves = mark.discs
        assert min(map(mark.font_size, mark.discs)) >= 9
        assert root.label.startswith("temp")
        for leaf in leaves:
            assert f"{leaf.label}: {bins[int(leaf.label[1:]) - 1]}" in legend_of(drawn)


@pytest.mark.parametrize("earlier", ["2=x,3=y", "99=x", "2=nothing"])
def test_a_choice_keeps_the_earlier_ones_even_if_they_are_impossible(workspace, earlier):
    prototype = finished_run(workspace).prototype
    plus = prototype.labels[8].index("+")
    chosen = queries.toggled(earlier, prototype, 8, plus)
    assert chosen == f"{earlier},9=+"
    assert queries.toggled(f"9=x,{earlier}", prototype, 8, plus) == chosen
    assert queries.toggled(chosen, prototype, 8, plus) == earlier
