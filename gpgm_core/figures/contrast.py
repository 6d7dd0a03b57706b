"""Contrast between colours as WCAG 2 defines it, from 1 for none to 21 for black on white."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache

_TEXT_CONTRAST = 4.6  # WCAG asks for 4.5. The rest allows for rounding to whole bytes.
_FLARE = 0.05
_WEIGHTS = (0.2126, 0.7152, 0.0722)  # of red, green and blue
_HALVINGS = 12


def channels_of(colour: str) -> list[float]:
    """Return the red, green and blue of a colour such as "#0072b2", each from 0 to 1."""
    return [byte / 255 for byte in bytes.fromhex(colour[1:])]


def brightness(colour: str) -> float:
    """Return the luminance plus the flare. The contrast of two colours is the ratio of these."""
    return _brightness(channels_of(colour))


def colour_with(hue: float, saturation: float, wanted_brightness: float) -> str:
    """Return the colour of this hue and saturation that is nearest to a brightness."""
    too_dark = 0.0
    too_light = 1.0
    for _ in range(_HALVINGS):
        lightness = (too_dark + too_light) / 2
        channels = colorsys.hls_to_rgb(hue, lightness, saturation)
        if _brightness(channels) < wanted_brightness:
            too_dark = lightness
        else:
            too_light = lightness
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


@lru_cache(maxsize=1024)
def readable(ink: str, fill: str) -> str:
    """Return an ink as it is if it can be read on a fill, and otherwise just dark enough."""
    darker, lighter = sorted([brightness(ink), brightness(fill)])
    if lighter / darker >= _TEXT_CONTRAST:
        return ink
    hue, _, saturation = colorsys.rgb_to_hls(*channels_of(ink))
    return colour_with(hue, saturation, brightness(fill) / _TEXT_CONTRAST)


def _brightness(channels: Sequence[float]) -> float:
    weighted = zip(_WEIGHTS, channels, strict=True)
    return _FLARE + sum(weight * _linear(channel) for weight, channel in weighted)


def _linear(channel: float) -> float:
    """Undo the gamma of sRGB."""
    if channel <= 0.04045:
        return channel / 12.92
    return ((channel + 0.055) / 1.055) ** 2.4
