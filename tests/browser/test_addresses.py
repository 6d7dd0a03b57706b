import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.creating.windows import windows_of

from ..support import finished, finished_study, wait_for
from .explorer import button, hide_curves, open_tab

# These have every option that the first release wrote into an address.
RELEASED_EXPLORER = (
    "?run=small&generation=3&hide=sibling&min_strength=0.01&beyond_shape=true&stability=true"
    "&given=1=%2B&arrows=all&labels=numbers&changes=true&zoom=0,0.9,0,0.9&position=2&program=3,1"
    "&combine=parent,uncle&compare=true&versus=small&versus_generation=1&speed=10&loop=true"
    "&draw=true&sort=-size&page=2"
)
RELEASED_COMPARE = (
    "compare?study=study&generation=7&hide=sibling&min_strength=0.01&beyond_shape=true"
    "&zoom=0,0.9,0,0.9&average=median&singles=true&align=best-fitness&measure=mean_size"
    "&min_share=0.5&speed=10&loop=true"
)
# These phrases say how bands and windows differ from generations.
CONTRASTED = "are not generations|only for a run of generations"
# Says whether every figure on show is drawn, and no callback has been under way for a while.
AT_REST = """async () => {
    for (let look = 0; look < 5; look++) {
        await new Promise((resolve) => setTimeout(resolve, 80));
        const plots = [...document.querySelectorAll(".plot")];
        const isBusy = plots.some((plot) => plot.busy);
        if (isBusy || document.querySelector("[data-dash-is-loading=true]")) return false;
    }
    return true;
}"""


def open_view(page, name):
    page.get_by_text("Views", exact=True).click()
    page.get_by_role("button", name=name).click()


def expect_no_generations(page):
    """No tab of the explorer has this word, once all that it shows has loaded."""
    for tab in page.get_by_role("tab").all():
        tab.click()
        wait_for(lambda: page.evaluate(AT_REST))
        shown = page.locator(".explorer").inner_text()
        shown = re.sub(CONTRASTED, "", shown)
        assert not re.findall(r".*\b[Gg]enerations?\b.*", shown)


def options_in(address):
    return dict(parse_qsl(urlsplit(address).query))


def test_what_an_address_asks_in_vain_is_named(page, address, workspace):
    hide_curves(page, but=None)
    notes = page.locator("#address-notes")
    page.goto(address + "?generation=99&generaton=2&compare=false")
    expect(notes).to_contain_text("no finished generation 99, so this is the nearest, generation 5")
    expect(notes).to_contain_text("no use for 'generaton=2'")
    expect(page.locator("#network-title")).to_contain_text("Generation 5")
    expect(page.locator("#rival")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(address + "?edges=informative&generation=4&run=small")
    expect(notes).not_to_contain_text("99")
    button(page, "Dismiss").click()
    expect(notes).to_be_hidden()

    finished_study(workspace, runs=1, generations=1)
    page.goto(address + "compare?generation=99&align=best-fitness")
    expect(notes).to_contain_text("no finished level 99, so this is the nearest, level 40")


def test_a_bookmark_opens_without_the_other_runs_that_it_names(page, address):
    hide_curves(page, but=None)
    page.goto(address + "?generation=2&control=deleted&versus=gone")
    notes = page.locator("#address-notes")
    expect(notes).to_contain_text("'control=deleted' is left out")
    expect(notes).to_contain_text("'versus=gone' is left out")
    expect(page.locator("#network-title")).to_contain_text("Generation 2")
    expect(page.locator("#rival")).to_be_hidden()


def test_views_keep_the_generation_and_the_filters(page, address):
    hide_curves(page, but=None)
    title = page.locator("#network-title")
    page.goto(address + "?generation=2&edges=all&hide=parent")
    expect(title).to_contain_text("Generation 2")
    open_view(page, "Each program once")
    expect(page).to_have_url(address + "?edges=all&generation=2&hide=parent&run=small-distinct")
    expect(title).to_contain_text("Generation 2")
    expect(page.locator("#address-notes")).to_be_hidden()

    open_view(page, "Fitness bands")
    expect(page).to_have_url(address + "?edges=all&hide=parent&run=small-distinct-bands")
    expect(page.locator("#status")).to_contain_text("finished")
    page.goto(page.url + "&generation=99&position=2&compare=true")
    expect(page.locator("#address-notes")).to_contain_text("no finished band 99")
    expect(title).to_contain_text("Band")
    expect(page.locator("#rival-title")).to_contain_text("band 1")
    expect_no_generations(page)


def test_views_keep_a_studys_step_and_tab(page, address, workspace):
    finished_study(workspace, runs=1, generations=2)
    hide_curves(page, but=None)
    page.goto(address + "compare?generation=1&edges=all&tab=tests")
    title = page.locator("#differences-title")
    expect(title).to_contain_text("at generation 1")
    open_view(page, "Each program once")
    expect(page).to_have_url(
        address + "compare?edges=all&generation=1&study=study-distinct&tab=tests"
    )
    expect(title).to_contain_text("at generation 1")


def test_windows_are_not_called_generations(page, address, workspace):
    sampling = finished(workspace, create_sampling, "wine", None, {"iterations": 200, "chains": 1})
    finished(workspace, windows_of, "windows", sampling, {"windows": 3})
    page.goto(address + "?run=windows&position=1&compare=true&draw=true")
    expect(page.locator("#network-title")).to_contain_text("Window 3")
    expect(page.locator(".details tbody tr").first).to_be_visible()
    expect_no_generations(page)


def test_released_addresses_open_the_same_view(page, address, workspace):
    def expect_all_kept(released):
        assert options_in(page.url).items() >= options_in(released).items()
        expect(page.locator("#address-notes")).to_be_hidden()
        expect(page.locator(".plot-failure, #toast > div")).to_have_count(0)
        expect(page.locator("#edges")).to_have_text("Beyond shape")
        expect(page.locator("#speed")).to_have_text("10 per s")

    finished_study(workspace, generations=2)
    hide_curves(page, but=None)
    page.goto(address + RELEASED_EXPLORER)
    expect(page.locator("#network-title")).to_contain_text("Generation 3")
    expect(page.locator("#rival-title")).to_contain_text("generation 1")
    expect(page.locator("#detail-name")).to_contain_text("Position 2")
    expect_all_kept(RELEASED_EXPLORER)

    page.goto(address + RELEASED_COMPARE)
    expect(page.locator("#differences-title")).to_contain_text("at best fitness")
    expect(page.locator("#measure")).to_have_text("Program size")
    open_tab(page, "Networks")
    expect(page.locator("#network-title")).to_contain_text("best fitness")
    expect(page.locator("#min_share")).to_have_text("In ≥ 50% of runs")
    expect_all_kept(RELEASED_COMPARE)
