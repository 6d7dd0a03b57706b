"""The same figure for a dark page. Files are always light."""

import colorsys
from functools import lru_cache
from typing import Any

from gpgm_core.figures.marks import BLUE, WINE

_PAGE_LIGHTNESS = 0.135  # White turns into this.
_INK_LIGHTNESS = 0.97  # Black turns into this.
_VIVID_CHROMA = 0.2  # A colour with more chroma is vivid, and any other counts as a grey.
_REPLACEMENTS = {
    BLUE: "#3d9fe0",
    WINE: "#d9679f",
    "#F0E442": "#4f4a10",  # the highlight behind a new edge
    "#d9c2f0": "#5d3f85",  # a program laid over the tree
    "#e3c98f": "#75602c",  # inert code
    "#9fe6cd": "#17634b",  # a block in a whole program
    "#6fcfab": "#1b7a5a",  # a position at which a block often starts
    "#00664a": "#7fe3bd",  # and one at which it mostly does
    "#8fc1e3": "#1d6296",  # a leaf with a low mean
    "#f3ab72": "#9a5016",  # and one with a high mean
}


@lru_cache(maxsize=1024)
def darkened(colour: str) -> str:
    """Return the colour to use on a dark page.

    Greys have their lightness inverted, so that white becomes the colour of the page. Vivid colours
    stay as they are, apart from a few that would be hard to see.
    """
    if colour in _REPLACEMENTS:
        return _REPLACEMENTS[colour]
    channels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    chroma = max(channels) - min(channels)
    if chroma > _VIVID_CHROMA:
        return colour

    hue, lightness, saturation = colorsys.rgb_to_hls(*channels)
    lightness = _PAGE_LIGHTNESS + (_INK_LIGHTNESS - _PAGE_LIGHTNESS) * (1 - lightness)
    saturation = min(saturation, 2 * chroma)
    inverted = colorsys.hls_to_rgb(hue, lightness, saturation)
    return "#" + bytes(round(255 * channel) for channel in inverted).hex()


def darken_plotly(part: dict[str, Any]) -> None:
    """Recolour a Plotly trace or layout in place."""
    for key, value in part.items():
        if isinstance(value, dict):
            darken_plotly(value)
        elif key == "annotations":
            for annotation in value:
                darken_plotly(annotation)
        elif key.endswith("color"):
            if isinstance(value, str):
                part[key] = darkened(value)
            else:
                part[key] = [darkened(colour) for colour in value]
