"""The installed fonts that draw a text, and the characters that none of them has."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

from gpgm_core.errors import counted

MAIN_FONT = "DejaVu Sans"
# A character that the main font lacks is looked for in these, and then in all other fonts.
_PREFERRED_FONTS = (
    MAIN_FONT,
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)
_PLACEHOLDER_FONTS = ("Last Resort", "LastResort", ".LastResort")  # They draw everything as a box.
_PLACEHOLDER_WIDTH = 1.2
_MOST_NAMED = 12
_MEASURED_SIZE = 100
_FIXED_POINT = 2**16  # FreeType gives a width as a whole number of these parts of a pixel.


class Glyph(NamedTuple):
    """How a character is drawn. Its width is a share of the font's size."""

    family: str
    width: float
    is_truetype: bool


def letter_width(letter: str) -> float:
    glyph = _glyph(letter)
    return glyph.width if glyph else _PLACEHOLDER_WIDTH


def families_for(text: str) -> list[str]:
    """Return the fonts that a text needs. The last is for a reader of an SVG who lacks them."""
    needed = [glyph.family for glyph in _glyphs(text)]
    return list(dict.fromkeys([MAIN_FONT, *needed, "sans-serif"]))


def pdf_font_type(text: str) -> int:
    """Return the type under which a PDF can embed the fonts that this text needs.

    Type 42 is the easier to edit, but it holds only TrueType outlines. matplotlib would put any
    font under it, even one with PostScript outlines, such as Noto Sans CJK.
    """
    return 42 if all(glyph.is_truetype for glyph in _glyphs(text)) else 3


def missing_letters(text: str) -> set[str]:
    return {letter for letter in set(text) if _glyph(letter) is None}


def about_missing(letters: Iterable[str], instead: str) -> str:
    """Name the characters that no font has, and the remedy. ``instead`` is another format."""
    names = [f"{letter} (U+{ord(letter):04X})" for letter in sorted(letters)]
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {counted(len(names) - _MOST_NAMED, 'other')}"
    return (
        f"No installed font has these characters, so they are drawn as boxes: {listed}. "
        "Install a font that has them, such as one of the Noto fonts, and start gpgm again. "
        f"Or export {instead}, which is shown in its reader's fonts."
    )


def _glyphs(text: str) -> list[Glyph]:
    found = map(_glyph, sorted(set(text)))
    return [glyph for glyph in found if glyph]


def _glyph(letter: str) -> Glyph | None:
    return _find_glyph(letter, len(font_manager.fontManager.ttflist))


@lru_cache(maxsize=8192)
def _find_glyph(letter: str, _font_count: int) -> Glyph | None:
    """The number of fonts is an argument so that no answer outlives the adding of a font."""
    for family in _families():
        font = _font(family)
        if font and font.get_char_index(ord(letter)):
            font.set_size(_MEASURED_SIZE, 72)
            advance = font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance
            return Glyph(family, advance / _FIXED_POINT / _MEASURED_SIZE, _is_truetype(font))
    return None


def _families() -> Iterator[str]:
    yield MAIN_FONT
    _add_new_fonts()
    installed = set(font_manager.get_font_names())
    yield from (name for name in _PREFERRED_FONTS if name in installed)
    others = sorted(installed - set(_PREFERRED_FONTS))
    yield from (name for name in others if not name.startswith(_PLACEHOLDER_FONTS))


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the fonts only once, so it would never see one that is installed later."""
    manager = font_manager.fontManager
    known = {entry.fname for entry in manager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError, ValueError):  # The file is no font that it can use.
            manager.addfont(path)


def _font(family: str) -> FT2Font | None:
    """Return a family's regular font, if it has one that can be read."""
    entries = [entry for entry in font_manager.fontManager.ttflist if entry.name == family]
    if not any(entry.style == "normal" and entry.weight == 400 for entry in entries):
        return None
    regular = font_manager.FontProperties(family=[family], style="normal", weight="normal")
    try:
        return font_manager.get_font(font_manager.findfont(regular, fallback_to_default=False))
    except (OSError, RuntimeError, ValueError):
        return None


def _is_truetype(font: FT2Font) -> bool:
    """The table "maxp" has version 1 for TrueType outlines, and 0.5 for PostScript ones."""
    table = font.get_sfnt_table("maxp")
    return table is not None and table["version"][0] == 1
