"""Every state of every page has the contrast that WCAG asks for, in both themes.

What is drawn inside a figure is checked in tests/test_contrast.py.
"""

import re

from playwright.sync_api import expect

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.status import State

from ..pictures import contrast
from ..support import finished, finished_study
from .breaking import BREAKABLE_FETCH
from .explorer import button, hide_curves, open_options, open_tab

LEAST_FOR_TEXT = 4.5
LEAST_FOR_OUTLINES = 3
LEAST_FOR_STALE_TEXT = 3  # It is meant to recede, but can still be read.
WHITE = (255, 255, 255)

BADGES = "".join(f'<span class="badge {state}">state</span>' for state in State)
SAMPLES = f"""{BADGES}
    <p class="error">error</p> <p class="warning">warning <a href="/">link</a></p>
    <button disabled>off</button> <button class="primary" disabled>off</button>
"""

# Returns each visible text and outline, with the layers that it lies on, from the inside out.
MARKS = """() => {
    const layersOf = (element) => {
        if (!element) return [];
        const { backgroundColor, opacity } = getComputedStyle(element);
        return [[backgroundColor, Number(opacity)], ...layersOf(element.parentElement)];
    };
    const marks = [];
    for (const element of document.querySelectorAll("body *:not(svg *, .unseen)")) {
        if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
        const style = getComputedStyle(element);
        const name = element.outerHTML.slice(0, 120);
        const add = (kind, colour, on) => marks.push([kind, name, colour, layersOf(on)]);
        const text = element.closest("[data-stale], .server-down .progress") ? "stale" : "text";
        const texts = [...element.childNodes].filter((node) => node instanceof Text);
        const hasText = texts.some((node) => node.data.trim());
        if (hasText || element.matches("input[type=text]")) add(text, style.color, element);
        if (element.placeholder) {
            add(text, getComputedStyle(element, "::placeholder").color, element);
        }
        if (element.matches(".dash-input-container, .dash-dropdown, .upload")) {
            add("outline", style.borderTopColor, element);
        }
        if (element.matches(":focus-visible")) {
            add("focus", style.outlineColor, element.parentElement);
        }
    }
    return marks;
}"""
LEAST = {
    "text": LEAST_FOR_TEXT,
    "stale": LEAST_FOR_STALE_TEXT,
    "outline": LEAST_FOR_OUTLINES,
    "focus": LEAST_FOR_OUTLINES,
}


def seen(colour, layers):
    """Return the bytes of a CSS colour as it appears through these layers."""
    through = [(colour, 1), *layers]
    paint = [0, 0, 0]  # Each channel is already multiplied by how much the paint covers.
    cover = 0
    for background, opacity in through:
        *channels, alpha = [*map(float, re.findall(r"[\d.]+", background)), 1][:4]
        showing = alpha * (1 - cover)
        paint = [opacity * (old + showing * new) for old, new in zip(paint, channels, strict=True)]
        cover = opacity * (cover + showing)
    return [old + (1 - cover) * white for old, white in zip(paint, WHITE, strict=True)]


def check_contrast(page, *kinds):
    """Nothing that is on show is too faint, and it includes text and these other kinds of mark."""
    page.add_style_tag(content="* { transition: none !important; }")
    faint = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        marks = page.evaluate(MARKS)
        assert {kind for kind, *_ in marks} >= {"text", *kinds}
        for kind, name, colour, layers in marks:
            ratio = contrast(seen(colour, layers), seen("rgba(0, 0, 0, 0)", layers))
            if ratio < LEAST[kind]:
                faint.append((theme, kind, name, round(ratio, 2)))
    assert not faint, "\n".join(map(str, faint))


def test_the_runs_page_can_be_read(page, address):
    page.goto(address + "runs")
    page.wait_for_selector(".run")
    page.wait_for_selector(".dash-dropdown")
    page.locator(".form").evaluate(
        "(form, html) => form.insertAdjacentHTML('beforeend', html)", SAMPLES
    )
    page.evaluate("messages.complain('toast')")
    page.wait_for_selector("#toast > div")
    page.keyboard.press("Tab")
    check_contrast(page, "outline", "focus")


def test_the_explorer_can_be_read_even_while_the_server_is_down(page, address):
    hide_curves(page, but=None)
    page.add_init_script(BREAKABLE_FETCH)
    block = "block=(%2B %3F %3F)"
    page.goto(address + f"?{block}&program=5,1&position=2&hide=parent&changes=true&loop=true")
    expect(page.locator("#block-list tr.chosen")).to_be_visible()
    expect(page.locator("#programs mark").first).to_be_visible()
    expect(page.locator(".chip[aria-pressed=true]")).to_be_visible()
    expect(page.locator("#findings .link")).to_have_count(3)
    expect(page.locator(".details tbody tr").first).to_be_visible()
    open_options(page)
    check_contrast(page, "outline")

    page.evaluate("window.broken = /./")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#connection p")).to_be_visible()
    expect(page.locator("#network .plot-failure")).to_be_visible()
    check_contrast(page, "stale")


def test_the_compare_page_can_be_read(page, address, workspace):
    finished_study(workspace, generations=1)
    hide_curves(page, but="#fitness")
    page.goto(address + "compare?block=x&hide=parent&average=median&generation=9")
    expect(page.locator("#address-notes")).to_be_visible()
    last_to_load = {
        "Blocks": "#blocks-legend .key",
        "Curves": "#fitness-legend .key",
        "Networks": ".chip[aria-pressed=true]",
        "Tests": "#members a",
    }
    for tab, part in last_to_load.items():
        open_tab(page, tab)
        expect(page.locator(part).first).to_be_visible()
        check_contrast(page, "outline")
    page.get_by_text("Display", exact=True).click()
    expect(button(page, "Medians")).to_be_visible()
    check_contrast(page)


def test_the_trees_page_can_be_read(page, address, workspace):
    finished(workspace, create_sampling, "wine", None, {"iterations": 20})
    hide_curves(page, but="#trajectory")
    page.goto(address + "trees")
    expect(page.locator("p.warning").first).to_be_visible()  # So few iterations cannot mix.
    expect(page.locator("#network-legend .key").first).to_be_visible()
    page.locator("#exports > summary").click()
    check_contrast(page, "outline")
