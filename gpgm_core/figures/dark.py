"""The same figure for a dark page. Files are always light."""

import colorsys
from functools import lru_cache
from typing import Any

from gpgm_core.figures.marks import BLUE, WINE

_PAGE_LIGHTNESS = 0.135
_CHOSEN = {BLUE: "#3d9fe0", WINE: "#d9679f", "#F0E442": "#4f4a10", "#d9c2f0": "#5d3f85"}


@lru_cache(maxsize=1024)
def darkened(colour: str) -> str:
    """Turn greys round, so that white becomes the page. Vivid colours stay, unless they would be hard to see."""
    channels = [value / 255 for value in bytes.fromhex(colour[1:])]
    chroma = max(channels) - min(channels)
    if colour in _CHOSEN or chroma > 0.2:
        return _CHOSEN.get(colour, colour)
    hue, lightness, saturation = colorsys.rgb_to_hls(*channels)
    turned = colorsys.hls_to_rgb(
        hue,
        _PAGE_LIGHTNESS + (0.97 - _PAGE_LIGHTNESS) * (1 - lightness),
        min(saturation, 2 * chroma),
    )
    return "#" + bytes(round(255 * value) for value in turned).hex()


def darken_plotly(part: dict[str, Any]) -> None:
    """Recolour a Plotly trace or layout in place."""
    for key, value in part.items():
        if isinstance(value, dict):
            darken_plotly(value)
        elif key == "annotations":
            for annotation in value:
                darken_plotly(annotation)
        elif key.endswith("color"):
            part[key] = darkened(value) if isinstance(value, str) else list(map(darkened, value))
