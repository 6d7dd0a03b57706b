"""A best tree's picture, which grows with the tree."""

import math
from collections.abc import Callable

from gpgm_core.exports.grids import single_panel
from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures.best_tree import LARGEST_AREA, best_tree, fits_whole, grown_area
from gpgm_core.figures.marks import Extent, Figure, Size
from gpgm_core.figures.on_paper import Panel
from gpgm_core.figures.paper_frame import LEAST_PLOT, PADDING, fonts_for, whole_frame
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.lengths import LEAST_FONT
from gpgm_core.viewing.view import View

_WIDE_SHEET = 600  # On a narrower one, the boxes' text is as small as the legend's.


def best_tree_panels(
    summary: Summary, view: View, named: Callable[[Figure], Figure]
) -> list[Panel]:
    font_size = _font_size(summary, view)

    def draw(area: Size) -> Figure:
        return named(best_tree(summary, area, font_size=font_size))

    sheet, (_, tree_height) = sheet_and_area(summary, view)
    return single_panel(draw, view, sheet, tree_height)


def sheet_and_area(summary: Summary, view: View) -> tuple[Extent, Size]:
    """Return the picture's size, and the part of it that the tree gets.

    Unless the view gives them, the height is the tree's, and the width grows with the tree.
    """
    width, height = size_of(view, NETWORK)
    sketch = best_tree(summary, NETWORK)
    around = sum(whole_frame(sketch, width, fonts_for(width, view.font_size)).margins)
    free_width = math.floor(width - 2 * PADDING)
    free_height = max(math.floor(height - around), LEAST_PLOT)

    least_height = free_height if view.height else LEAST_PLOT
    least = free_width, least_height
    most_width = free_width if view.width else LARGEST_AREA[0]
    most_height = free_height if view.height else LARGEST_AREA[1]
    area = grown_area(summary, least, (most_width, most_height), _font_size(summary, view))
    sheet = view.width or area[0] + 2 * PADDING, view.height or area[1] + around
    return sheet, area


def _font_size(summary: Summary, view: View) -> float | None:
    """On a narrow sheet, take the least font rather than fold the tree."""
    if view.font_size or not view.width or view.width >= _WIDE_SHEET:
        return view.font_size
    usual = fonts_for(view.width).key
    area = math.floor(view.width - 2 * PADDING), math.floor(view.height or LARGEST_AREA[1])
    return usual if fits_whole(summary, area, usual) else LEAST_FONT
