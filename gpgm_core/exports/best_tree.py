"""The size of a best tree's picture."""

from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures.best_tree import LARGEST_AREA, grown_area, legend_of
from gpgm_core.figures.marks import Size
from gpgm_core.figures.on_paper import area_beside
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.view import View


def sheet_and_area(summary: Summary, view: View) -> tuple[Size, Size]:
    """Return the picture's size, and the part of it that the tree gets.

    A side that the view does not give grows with the tree.
    """
    keys = legend_of(summary)
    width, height = size_of(view, NETWORK)
    least_width, least_height = area_beside(keys, (width, height))
    most_width = least_width if view.width else LARGEST_AREA[0]
    most_height = least_height if view.height else LARGEST_AREA[1]
    needed = grown_area(summary, (least_width, least_height), (most_width, most_height))
    sheet = width + needed[0] - least_width, height + needed[1] - least_height
    return sheet, area_beside(keys, sheet)
