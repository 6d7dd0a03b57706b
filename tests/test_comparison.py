"""The two sides of a comparison, and their difference, agree with one another."""

from itertools import product

from gpgm_core import open_run
from gpgm_core.figures.marks import BLUE, INK, Spots

from .pictures import discs_of, figure, legend_of
from .support import finished_run


def drawn_edges(drawn):
    spots = next(mark for mark in drawn.marks if isinstance(mark, Spots)).spots
    return {frozenset(map(int, spot.target.split(","))) for spot in spots}


def ringed(drawn, colour):
    return [int(disc.spot.target) for disc in discs_of(drawn).discs if disc.ring.colour == colour]


def test_the_difference_is_of_what_is_drawn(workspace):
    run = finished_run(workspace)
    choices = [{"edges": choice} for choice in ("all", "informative", "beyond-shape", "favoured")]
    choices.append({"beyond_shape": True})
    whole_left = drawn_edges(figure(run, "network"))
    whole_right = drawn_edges(figure(run, "rival"))
    filtered_out = 0
    for choice, hide, strength in product(choices, ("", "parent"), (0, 0.5)):
        options = {**choice, "hide": hide, "min_strength": strength}
        left = drawn_edges(figure(run, "network", **options))
        right = drawn_edges(figure(run, "rival", **options))
        difference = figure(run, "difference", **options)
        assert drawn_edges(difference) == left | right
        assert f" {len(left & right)} of {len(left | right)} edges" in difference.title
        assert f"only left ({len(left - right)})" in legend_of(difference)
        assert f"only right ({len(right - left)})" in legend_of(difference)

        hidden = (left ^ right) & whole_left & whole_right
        assert sum(difference.table["filtered_out"]) == len(hidden)
        assert ("filtered out" in legend_of(difference)) == bool(hidden)
        filtered_out += len(hidden)
    assert filtered_out


def test_a_query_and_a_selection_keep_their_place_in_another_tree(workspace):
    run = finished_run(workspace)
    deeper = finished_run(workspace, "deeper", max_depth=4, generations=0)
    assert run.prototype.paths[8] == deeper.prototype.paths[16] == (1,)

    right = figure(run, "rival", versus="deeper", given="9=x")
    assert ringed(right, BLUE) == [17]
    assert "given 17=x" in legend_of(right)
    assert "the same places as 9=x on the left" in legend_of(right)
    assert ringed(figure(run, "rival", versus="deeper", position=9), INK) == [17]
    assert ringed(figure(run, "rival", versus="deeper", edge="1,9"), INK) == [1, 17]

    lacking = figure(deeper, "rival", versus="small", given="5=x", position=5)
    assert ringed(lacking, BLUE) == ringed(lacking, INK) == []
    assert "No query here. This tree lacks the left's position 5." in legend_of(lacking)
    assert "Nothing is selected here" in legend_of(lacking)
    only_terminals = figure(deeper, "rival", versus="small", given="4=+")
    assert "This tree has no + at the left's position 4." in legend_of(only_terminals)


def test_widths_mean_the_same_on_both_sides_or_say_that_they_do_not(workspace):
    run = finished_run(workspace)
    open_run("small").table("stability", generation=2, resamples=2)

    def right_legend(left, right):
        sides = {"generation": left, "versus_generation": right}
        return legend_of(figure(run, "rival", stability=True, **sides))

    assert "returns ≥ 95%" in right_legend(2, 2)
    assert "≥ 1 bit" in right_legend(1, 2)
    assert "widths show strength, unlike on the left" in right_legend(2, 1)
