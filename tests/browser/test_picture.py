"""The networks on screen read as the population, and agree with what is said about them."""

import re
from itertools import pairwise

import numpy as np
from playwright.sync_api import expect

from gpgm_core.viewing.queries import query
from gpgm_core.viewing.view import View

from ..pictures import contrast
from ..test_picture import binned_run, uneven_run
from .explorer import click_option, curves, discs, hide_curves

CARDS = {"light": "#ffffff", "dark": "#222222"}


def drawn_edges(page, graph):
    targets = page.locator(f"#{graph}").evaluate(
        "plot => plot.data.flatMap(trace => trace.customdata ?? [])"
    )
    edges = {frozenset(target.split(",")) for target in targets if "," in target}
    expect(curves(page, graph)).to_have_count(len(edges))
    return edges


def test_empty_positions_are_light_and_bins_can_be_read(page, address, cli, file, workspace):
    run = uneven_run(cli, file, workspace)
    hide_curves(page, but=None)
    page.goto(address + "?run=uneven")
    expect(page.locator("#network-legend")).to_contain_text("dots: occupied under 10%")
    by_path = dict(zip(run.prototype.paths, discs(page), strict=True))
    usual = by_path[0, 0]  # 60 of the 100 programs have a node here,
    sometimes = by_path[0, 0, 0]  # 16 here,
    rare = by_path[1, 0]  # and 4 here.
    assert (usual["label"], sometimes["label"], rare["label"]) == ("a", "c", "")
    assert usual["diameter"] > sometimes["diameter"] > 2 * rare["diameter"]
    assert contrast(usual["ink"], usual["fill"]) > contrast(sometimes["ink"], sometimes["fill"])

    # A label that was blank in one figure comes back in the next.
    click_option(page, "Numbers")
    numbers = [str(number) for number in range(1, len(by_path) + 1)]
    expect(page.locator("#network .textpoint text")).to_have_text(numbers)

    binned = binned_run(cli, file, workspace)
    bins = [symbol.name for symbol in binned.prototype.alphabet.bins]
    page.set_viewport_size({"width": 420, "height": 800})
    page.goto(address + "?run=binned")
    legend = page.locator("#network-legend")
    expect(legend).to_contain_text("#")
    root, *leaves = discs(page)
    assert min(disc["font"] for disc in (root, *leaves)) >= 9
    for leaf in leaves:
        number = int(leaf["label"].removeprefix("#"))
        expect(legend).to_contain_text(f"#{number}: {bins[number - 1]}")


def test_the_difference_counts_the_edges_that_are_drawn(page, address, run):
    hide_curves(page, but=None)
    page.goto(address + "?generation=2&versus_generation=4&edges=beyond-shape")
    title = page.locator("#difference-title")
    expect(title).to_contain_text("are in both")
    expect(page.locator("#rival-title")).to_contain_text("edges")
    expect(page.locator("#network-title")).to_contain_text("edges")
    left = drawn_edges(page, "network")
    right = drawn_edges(page, "rival")
    assert 0 < len(left) < len(run.result(2).edges)
    expect(title).to_have_text(re.compile(f" {len(left & right)} of {len(left | right)} edges"))
    assert drawn_edges(page, "difference") == left | right


def test_compared_networks_never_overlap_when_they_are_stacked(page, address):
    hide_curves(page, but=None)
    for width, selection in ((420, ""), (1366, "&position=2")):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address + "?compare=true" + selection)
        parts = ["#network-legend", "#rival-title", "#rival-legend", "#difference-title"]
        for part in parts:
            expect(page.locator(part)).not_to_be_empty()
        boxes = [page.locator(part).bounding_box() for part in parts]
        assert all(upper["y"] + upper["height"] <= lower["y"] for upper, lower in pairwise(boxes))


def test_a_position_stands_out_the_more_the_further_a_query_moves_it(page, address, run):
    answer = query(run, View.of(generation=0, given="2=x"))
    marginals = zip(answer.before.marginals, answer.after.marginals, strict=True)
    shifts = [np.abs(after - before).sum() for before, after in marginals]
    hide_curves(page, but=None)
    for scheme, card in CARDS.items():
        page.emulate_media(color_scheme=scheme)
        page.goto(address + "?generation=0&given=2=x")
        expect(page.locator("#network-legend")).to_contain_text("given 2=x")
        contrasts = np.array([contrast(disc["fill"], card) for disc in discs(page)])
        by_shift = contrasts[np.argsort(shifts)]
        assert all(lower <= higher for lower, higher in pairwise(by_shift))
        assert by_shift[-1] >= 2
