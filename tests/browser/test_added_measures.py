"""The explorer shows a measure that it has never heard of, also in a read-only workspace."""

from playwright.sync_api import expect

from ..added_measures import gpgm_with_added_measures
from ..support import read_only, serving
from .explorer import button, hide_curves, open_tab


def test_an_added_measure_has_its_curve_and_its_button(page, workspace, run, tmp_path):
    hide_curves(page, but="#links")
    command = gpgm_with_added_measures(tmp_path / "copy")
    with read_only(workspace) as prefix, serving(workspace, [*prefix, *command]) as address:
        page.goto(address + "?run=small")
        page.locator("#links").scroll_into_view_if_needed()
        expect(page.locator("#links path.js-line")).to_have_count(1)
        drawn = page.locator("#links").evaluate("plot => plot.data[0].y")
        assert drawn == [len(result.edges) for result in run.results()]

        open_tab(page, "Checks")
        button(page, "Compute").click()
        largest = run.population(5).sizes.max()
        expect(page.locator("#largest-result td")).to_have_text(str(largest))
        page.close()
    assert not (run.folder / "largest").exists()
