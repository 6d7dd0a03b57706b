"""The texts of an SVG file, measured from the file and the font's own tables."""

import re
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import matplotlib
from fontTools.ttLib import TTFont

ROUNDING = 0.05  # in points


class Text(NamedTuple):
    words: str
    size: float
    left: float
    top: float
    right: float
    bottom: float


@cache
def _font():
    return TTFont(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))


def _measured(element):
    font = _font()
    style = element.get("style")
    size = float(re.search(r"([\d.]+)px", style)[1])
    unit = size / font["head"].unitsPerEm
    words = "".join(element.itertext())
    names = font.getBestCmap()
    width = unit * sum(font["hmtx"][names.get(ord(letter), "M")][0] for letter in words)
    anchor = re.search(r"text-anchor: (\w+)", style)[1]
    start = -width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
    ascent = unit * font["hhea"].ascent
    descent = -unit * font["hhea"].descent
    x = float(element.get("x"))
    y = float(element.get("y"))
    if "rotate(-90" in element.get("transform"):
        return Text(words, size, x - ascent, y - start - width, x + descent, y - start)
    return Text(words, size, x + start, y - ascent, x + start + width, y + descent)


def read_svg(content):
    """Return the sheet's width and height, and its texts, all in points."""
    root = ElementTree.fromstring(content)
    _, _, width, height = map(float, root.get("viewBox").split())
    return width, height, [_measured(element) for element in root.findall(".//{*}text")]


def words_of(content):
    _, _, texts = read_svg(content)
    return " ".join(text.words for text in texts)


def x_ticks(texts):
    """Return the lowest row of numbers, which is that of the horizontal axis."""
    numbers = [text for text in texts if text.words.replace(".", "").isdecimal()]
    lowest = max(text.top for text in numbers)
    return [text.words for text in numbers if text.top == lowest]


def check_fit(content, least_font=6):
    """Every text is large enough, lies on the sheet, and keeps clear of the others."""
    width, height, texts = read_svg(content)
    assert texts
    for text in texts:
        assert text.size >= least_font, text
        assert 0 <= text.left <= text.right <= width, text
        assert 0 <= text.top <= text.bottom <= height, text
    for first, second in combinations(texts, 2):
        across = min(first.right, second.right) - max(first.left, second.left)
        down = min(first.bottom, second.bottom) - max(first.top, second.top)
        assert min(across, down) < ROUNDING, (first, second)
