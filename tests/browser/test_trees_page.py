import re

from playwright.sync_api import expect

from gpgm_core.exports.catalogue import SAMPLING_CATALOGUE

from ..test_samplings import TABLE
from .explorer import button, curves, download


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
    expect(page.locator("#network .annotation").first).to_contain_text(
        re.compile(r"<b>\$a\$|colour")
    )
    expect(page.locator("#feature-use")).to_contain_text("<b>$a$")
    button(page, "Beside the other sampler").click()
    expect(curves(page, "stays")).to_have_count(4)
    expect(page.locator("#diagnostics")).to_contain_text("sequential")
    for what, entry in SAMPLING_CATALOGUE.items():
        name, content = download(page, f"{what}.{entry.formats[-1]}")
        assert name == f"t-branch-{what}.{entry.formats[-1]}"
        assert (b"sequential" in content) == (what not in ("posterior", "predictions", "best-tree"))
    page.get_by_text("Open in the explorer").click()
    button(page, "Chain 2").click()
    expect(page.locator("#network-title")).to_contain_text(re.compile(r"Window \d+ \(iterations"))
