"""The characters that a file can hold, and the fonts that draw them."""

import re

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_MAIN_FONT = "DejaVu Sans"
# Those of these fonts that are installed supply the characters that the main font lacks.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)

# These are control characters other than the line break, and what else XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Return a text with a visible stand-in for each character that cannot be drawn."""
    spaced = text.replace("\t", " ")
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", spaced)


def font_families() -> list[str]:
    """Return the fonts in which a character is looked for, in order."""
    installed = font_manager.get_font_names()
    return [_MAIN_FONT, *(name for name in _FALLBACK_FONTS if name in installed)]


def pdf_font_type(text: str) -> int:
    """Return the type under which a PDF can embed the fonts that this text needs.

    Type 42 is the easier to edit, but it holds only TrueType outlines. matplotlib would put any
    font under it, even one with PostScript outlines, such as Noto Sans CJK.
    """
    lacking = set(text) - {"\n"}
    for family in font_families():
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        supplied = {letter for letter in lacking if font.get_char_index(ord(letter))}
        if supplied and not _is_truetype(font):
            return 3
        lacking -= supplied
    return 42


def _is_truetype(font: FT2Font) -> bool:
    """The table "maxp" has version 1 for TrueType outlines, and 0.5 for PostScript ones."""
    table = font.get_sfnt_table("maxp")
    return table is not None and table["version"][0] == 1
