"""Reading a figure as a viewer sees it."""

from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.figures.marks import Discs
from gpgm_core.viewing.view import View

SIZE = (900, 320)


def figure(run, what="network", size=SIZE, **options):
    return figure_of(run, what, View.of(**options), size)


def discs_of(drawn):
    return next(mark for mark in drawn.marks if isinstance(mark, Discs))


def legend_of(drawn):
    return " | ".join(label for label, _ in drawn.legend)


def contrast(first, second):
    """WCAG 2's ratio, written apart from the product's. A colour is hex, or three bytes."""
    darker, lighter = sorted([_luminance(first), _luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour):
    channels = bytes.fromhex(colour[1:]) if isinstance(colour, str) else colour
    shares = [channel / 255 for channel in channels]
    red, green, blue = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
