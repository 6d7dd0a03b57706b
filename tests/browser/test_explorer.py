import re
from pathlib import Path

from playwright.sync_api import expect

from gpgm_core.jobs.create import create_evolved
from gpgm_core.jobs.queue import Queue

from ..support import ENDLESS, finished_run


def expect_generation(page, run, generation):
    """The caption, the drawn curves of the network, and the cursors all show this generation."""
    edges = len(run.result(generation).edges)
    expect(page.locator("#caption")).to_contain_text(f"Generation {generation}: {edges} edges")
    expect(page.locator("#network path.js-line")).to_have_count(edges)
    expect(page.locator("#fitness .cursor")).to_have_attribute("data-generation", str(generation))


def test_the_slider_moves_the_network_and_the_cursor(page, address, run):
    page.goto(address)
    expect_generation(page, run, 5)
    before = page.locator("#edge-quantity .cursor").bounding_box()["x"]
    page.locator("#slider [role=slider]").press("Home")
    expect_generation(page, run, 0)
    assert page.locator("#edge-quantity .cursor").bounding_box()["x"] < before - 100


def test_play_runs_to_the_end_and_pause_holds(page, address, run):
    page.goto(address)
    expect_generation(page, run, 5)
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("document.querySelector('#caption').textContent.startsWith('Generation 1')")
    page.get_by_role("button", name="Pause").click()
    page.wait_for_timeout(500)
    held = page.locator("#caption").inner_text()
    page.wait_for_timeout(800)
    assert page.locator("#caption").inner_text() == held
    page.get_by_role("button", name="Play").click()
    expect_generation(page, run, 5)
    expect(page.locator("#play")).to_have_text("Play")


def test_finished_generations_can_be_explored_during_a_job(page, address, workspace):
    run = create_evolved(workspace, "live", ENDLESS | {"population": 5000})
    Queue(workspace).submit(run, workers=1)
    page.goto(address + "?run=live")
    expect(page.locator("#caption")).to_contain_text("edges")
    expect(page.locator("#slider [role=slider]")).not_to_have_attribute("aria-valuemax", "0")
    page.locator("#slider [role=slider]").press("Home")
    expect_generation(page, run, 0)
    reach = page.locator("#slider [role=slider]").get_attribute("aria-valuemax")
    expect(page.locator("#slider [role=slider]")).not_to_have_attribute("aria-valuemax", reach)
    expect_generation(page, run, 0)


def test_the_network_on_screen_downloads(page, address, run):
    page.goto(address)
    expect_generation(page, run, 5)
    page.locator("#slider [role=slider]").press("ArrowLeft")
    expect_generation(page, run, 4)
    for name, signature in (("SVG", b"small, generation 4"), ("PDF", b"%PDF"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        assert download.value.suggested_filename == f"small-network-4.{name.lower()}"
        assert signature in Path(download.value.path()).read_bytes()


def test_another_run_is_chosen_and_an_unknown_one_is_explained(page, address, workspace):
    other = finished_run(workspace, "a & b?", generations=2)
    page.goto(address + "?run=small")
    page.locator("#run").click()
    page.get_by_role("option", name=other.name).click()
    expect_generation(page, other, 2)
    page.goto(address + "?run=absent")
    expect(page.locator(".notice")).to_contain_text("no run called 'absent'")


def test_the_generation_on_screen_is_certified(page, address, run):
    page.goto(address)
    expect_generation(page, run, 5)
    page.get_by_role("button", name="Certify").click()
    expect(page.locator("#verdict")).to_contain_text(re.compile("proved optimal|below the best"))
    assert run.bound(5) >= run.result(5).score - 1e-6
    assert run.bound(4) is None
