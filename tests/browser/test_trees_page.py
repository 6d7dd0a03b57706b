import re

from playwright.sync_api import expect

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.exports.catalogue import SAMPLING_CATALOGUE
from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace.sampling import Sampling

from ..support import last_format
from ..test_best_tree import check_apart, holds, summary_of
from ..test_samplings import TABLE
from .explorer import awaited_download, button, curves


def download(page, export, place):
    """Return the name and content of an export, from one of the buttons that offer it."""
    choice = page.locator(f"[data-export='{export}']").nth(place)
    choice.evaluate("choice => choice.closest('details').open = true")
    with awaited_download(page) as saved:
        choice.click()
    choice.evaluate("choice => choice.closest('details').open = false")
    return saved.value.suggested_filename, saved.value.path().read_bytes()


def test_a_table_is_sampled_compared_exported_and_explored(page, address, workspace, file):
    page.goto(address + "runs?form=trees")
    page.locator("#cases input").set_input_files(file(TABLE.to_csv(index=False), "t.csv"))
    expect(page.locator("#cases-chosen")).to_have_text("t.csv")
    for label, value in {
        "Column to predict": "nothing",
        "Iterations": "2000",
        "Chains": "2",
    }.items():
        page.get_by_label(label).fill(value)
    button(page, "Start sampling").click()
    expect(page.locator("#trees-message")).to_contain_text("t.csv: there is no column 'nothing'")
    page.get_by_label("Column to predict").fill("kind")
    button(page, "Start sampling").click()
    page.locator("#trees-message a").click()
    expect(curves(page, "trajectory")).to_have_count(2)
    expect(page.locator("#diagnostics")).to_contain_text(
        f"{workspace.sampling('t-branch').summary().r_hat:.3f}"
    )
    expect(page.locator("#network .textpoint").first).to_contain_text(
        re.compile(r"<b>\$a\$|colour")
    )
    expect(page.locator("#feature-use")).to_contain_text("<b>$a$")
    button(page, "Beside the other sampler").click()
    expect(curves(page, "stays")).to_have_count(4)
    expect(page.locator("#diagnostics")).to_contain_text("sequential")
    for what, entry in SAMPLING_CATALOGUE.items():
        export = f"{what}.{last_format(entry)}"
        is_of_one = what in ("posterior", "predictions", "best-tree")
        samplers = ["branch", "sequential"] if is_of_one else ["branch"]
        for place, sampler in enumerate(samplers):
            name, content = download(page, export, place)
            assert name == f"t-{sampler}-{export}"
            assert is_of_one or b"sequential" in content
    expect(page.locator("#network-title")).to_contain_text("Best tree of branch")
    expect(page.locator("#other-network-title")).to_contain_text("Best tree of sequential")
    page.get_by_text("Open in the explorer").click()
    button(page, "Chain 2 of sequential").click()
    expect(page).to_have_url(re.compile("run=t-sequential"))
    expect(page.locator("#network-title")).to_contain_text(re.compile(r"Window \d+ \(iterations"))


RECTANGLES = """elements => elements.map(element => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [left, top, right, bottom];
})"""


def test_a_cancelled_sampling_is_resumed_and_a_large_tree_is_legible(
    page, address, workspace, file, monkeypatch
):
    table = file(TABLE.to_csv(index=False), "t.csv")
    values = {"target": "kind", "iterations": 500, "chains": 1}
    sampling = create_sampling(workspace, "t", table, values, print, print)
    Queue(workspace).cancel(sampling)
    large = {"best_tree": summary_of(60, classes=0).best_tree, "classes": [], "is_regression": True}
    real_summary = Sampling.summary
    monkeypatch.setattr(Sampling, "summary", lambda it: real_summary(it).model_copy(update=large))

    page.goto(address + "trees?sampling=t")
    expect(page.locator("#sampling-status")).to_contain_text("cancelled")
    button(page, "Resume").click()
    texts = page.locator("#network .textpoint text")
    expect(texts).to_have_count(119 + 118)  # There is one for each node and each branch.
    rectangles = texts.evaluate_all(RECTANGLES)
    check_apart(rectangles)
    (frame,) = page.locator("#network").evaluate_all(RECTANGLES)
    frame[2] = frame[0] + page.locator("#network").evaluate("box => box.scrollWidth")
    assert all(holds(frame, rectangle) for rectangle in rectangles)
    assert min(bottom - top for _, top, _, bottom in rectangles) >= 11

    # In a narrow window the tree scrolls sideways, and a box's left end shows its own text.
    page.set_viewport_size({"width": 600, "height": 900})
    page.wait_for_function("() => network.wanted.size.width < 600 && !network.busy")
    assert page.locator("#network").evaluate("box => box.scrollWidth > box.clientWidth")
    long_name = texts.filter(has_text="od280").first
    long_name.evaluate("text => text.scrollIntoView({block: 'center', inline: 'start'})")
    ((left, top, _, bottom),) = long_name.evaluate_all(RECTANGLES)
    page.mouse.move(left + 4, (top + bottom) / 2)
    expect(page.locator("#network .hovertext")).to_contain_text("second_year ≤ 20240315")
