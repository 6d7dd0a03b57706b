"""Driving the explorer as a user does."""

import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect


def expect_generation(page, run, generation):
    """The caption, the drawn curves of the network, and the cursors all show this generation."""
    edges = run.result(generation).edges
    shown = sum(edge.strength > 0 or "edges=all" in page.url for edge in edges)
    count = f"{shown} of {len(edges)}" if shown < len(edges) else shown
    expect(page.locator("#network-title")).to_have_text(f"Generation {generation}: {count} edges")
    expect(curves(page)).to_have_count(shown)
    expect(page.locator("#fitness .cursor")).to_have_attribute("data-generation", str(generation))


def hide_curves(page, but="#fitness"):
    """Spare a tab the curves below the network, which are nearly half the cost of loading a page.

    The page draws only the plots that are displayed. ``expect_generation`` needs that of fitness.
    """
    hidden = f".curves .plot:not({but})" if but else ".curves .plot"
    page.add_init_script(
        f"""{{
            const sheet = new CSSStyleSheet();
            sheet.replaceSync("{hidden} {{ display: none }}");
            document.adoptedStyleSheets = [sheet];
        }}"""
    )


def curves(page, graph="network"):
    """The edges, without the bands that show the tree or its inert parts, in either theme."""
    bands = ", ".join(f"[style*='stroke-width: {width}px']" for width in (7, 13))
    return page.locator(f"#{graph} path.js-line:not({bands})")


def discs(page, graph="network"):
    """What is drawn of each position, in their order. Colours are three bytes."""
    return page.locator(f"#{graph} .trace").last.evaluate(
        """trace => {
            const bytes = node => getComputedStyle(node).fill.match(/\\d+/g).map(Number);
            const texts = Array.from(trace.querySelectorAll(".textpoint text"));
            return Array.from(trace.querySelectorAll(".point"), (disc, index) => {
                const text = texts.find(text => text.__data__.i === index);
                return {
                    diameter: disc.getBBox().width,
                    fill: bytes(disc),
                    label: text?.textContent.trim() ?? "",
                    ink: text && bytes(text),
                    font: text && parseFloat(text.style.fontSize),
                };
            });
        }"""
    )


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_options(page):
    """Open the menu of what is seldom needed, unless it is open."""
    if page.locator("#options").get_attribute("open") is None:
        page.locator("#options > summary").click()


def click_option(page, name):
    """Click a button in that menu, and close the menu."""
    open_options(page)
    button(page, name).click()
    page.locator("#options > summary").click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, dropdown, option):
    page.locator(dropdown).click()
    page.get_by_role("option", name=option, exact=True).click()


def click_at(page, graph, x, y):
    """Point at a place in a plot's own coordinates, then click."""
    page.locator(f"#{graph}").evaluate("box => box.scrollIntoView({block: 'center'})")
    # A figure that follows the resting slider is redrawn, and then forgets the pointer.
    page.wait_for_timeout(400)
    page.wait_for_function(
        "id => (({ shown, busy }) => shown && !busy)(document.getElementById(id))", arg=graph
    )
    left, top = page.locator(f"#{graph}").evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            const left = box.left + xaxis._offset, top = box.top + yaxis._offset;
            return [left + xaxis.d2p(x), top + yaxis.d2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(left - 1, top)
    page.wait_for_timeout(400)
    page.mouse.click(left, top)


def click_target(page, target):
    """Click a position ("3"), or the middle of an edge ("2,3")."""
    traces = page.locator("#network").evaluate(
        "plot => plot.data.filter(trace => trace.customdata)"
    )
    spots = [
        (x, y)
        for t in traces
        for x, y, name in zip(t["x"], t["y"], t["customdata"], strict=True)
        if name == target
    ]
    click_at(page, "network", *spots[len(spots) // 2])


@contextmanager
def awaited_download(page):
    """Chromium silently drops a page's eleventh download in a second, so none is that quick."""
    earliest_end = time.monotonic() + 0.11
    with page.expect_download(timeout=120_000) as started:
        yield started
    time.sleep(max(0, earliest_end - time.monotonic()))


def download(page, export, by_mouse=True):
    """Open the menu that offers an export, and return the file's name and content.

    Without the mouse, the button gets its click while the menu stays shut, which is much quicker.
    """
    choice = page.locator(f"[data-export='{export}']")
    with awaited_download(page) as started:
        if by_mouse:
            for panel in page.get_by_role("tabpanel", include_hidden=True).filter(has=choice).all():
                open_tab(page, panel.get_attribute("aria-label"))
            page.locator(".menu", has=choice).locator("summary").click()
            choice.click()
        else:
            choice.dispatch_event("click")
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()
