"""The same figure for a dark page. Files are always light."""

import colorsys
from functools import lru_cache
from typing import Any

from gpgm_core.figures import marks
from gpgm_core.figures.contrast import brightness, channels_of, colour_with

_PAGE = "#222222"  # White turns into this.
_SATURATION_PER_CHROMA = 3.5  # A pale tint is fully saturated, and must not turn garish.
_MOST_SATURATION = 0.55

# The colours that tell series apart stay bright, so that they keep their names.
_SERIES = {
    **{colour: colour for colour in (marks.RED, marks.GREEN, marks.PINK, marks.YELLOW)},
    marks.BLUE: "#2f8fd6",
    marks.WINE: "#c9478a",
    marks.ORANGE: marks.LIGHT_ORANGE,
    marks.LIGHT_ORANGE: marks.LIGHT_ORANGE,
    marks.SKY: "#8fd3f7",
    marks.LIGHT_SKY: "#8fd3f7",
}


@lru_cache(maxsize=2048)
def darkened(colour: str) -> str:
    """Return the colour to use on a dark page.

    It has the same hue, and as much contrast with the dark page as it had with white. So shades
    keep their order, and a label keeps its contrast with the fill behind it.
    """
    if colour in _SERIES:
        return _SERIES[colour]
    channels = channels_of(colour)
    chroma = max(channels) - min(channels)
    hue, _, saturation = colorsys.rgb_to_hls(*channels)
    saturation = min(saturation, _SATURATION_PER_CHROMA * chroma, _MOST_SATURATION)
    contrast = brightness(marks.WHITE) / brightness(colour)
    return colour_with(hue, saturation, contrast * brightness(_PAGE))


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
