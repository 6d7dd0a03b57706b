"""Every state in assets/style.css has the contrast that WCAG asks for, in both themes."""

import re

from gpgm_core.jobs.status import State

LEAST_FOR_TEXT = 4.5
LEAST_FOR_OUTLINES = 3
BADGES = "".join(f'<span class="badge {state}">state</span>' for state in State)
SAMPLES = f"""{BADGES}
    <p class="error">error</p> <p class="warning">warning <a href="/">link</a></p>
    <button disabled>off</button> <button class="primary" disabled>off</button>
"""
# Each is a selector, the property that holds the colour, and a pseudo-element.
TEXTS = [
    (".badge, .error, .warning, .muted, small, a, button, summary, label > span", "color", None),
    ("#toast > div, input[type=text]", "color", None),
    ("input[placeholder]", "color", "::placeholder"),
]
OUTLINES = [
    (".dash-input-container, .dash-dropdown, .upload", "borderTopColor", None),
    (":focus-visible", "outlineColor", None),
]
COLOURS = """([selector, property, pseudo]) => [...document.querySelectorAll(selector)].map((one) => {
    let behind = property === "outlineColor" ? one.parentElement : one;
    while (getComputedStyle(behind).backgroundColor.endsWith(", 0)")) behind = behind.parentElement;
    const name = one.outerHTML.slice(0, 80);
    return [name, getComputedStyle(one, pseudo)[property], getComputedStyle(behind).backgroundColor];
})"""


def luminance(colour):
    channels = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (
        value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4
        for value in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(first, second):
    darker, lighter = sorted([luminance(first), luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


def test_every_state_can_be_read_in_both_themes(page, address):
    page.goto(address + "runs")
    page.wait_for_selector(".run")
    page.wait_for_selector(".dash-dropdown")
    page.add_style_tag(content="* { transition: none !important; }")
    page.locator(".form").evaluate(
        "(form, html) => form.insertAdjacentHTML('beforeend', html)", SAMPLES
    )
    page.evaluate("messages.complain('toast')")
    page.wait_for_selector("#toast > div")
    page.keyboard.press("Tab")
    faint = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        for samples, least in ((TEXTS, LEAST_FOR_TEXT), (OUTLINES, LEAST_FOR_OUTLINES)):
            for sample in samples:
                found = page.evaluate(COLOURS, sample)
                assert found, sample
                for name, colour, behind in found:
                    if contrast(colour, behind) < least:
                        faint.append((theme, name, round(contrast(colour, behind), 2)))
    assert faint == []
