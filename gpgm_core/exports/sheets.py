"""Laying a run's figures out on a sheet of the size that a view asks for."""

from functools import partial

from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exhibits.exhibit import CURVE_SIZE, Exhibit
from gpgm_core.exports.grids import Row, columns_for, panels_of, single_panel
from gpgm_core.figures import comparison, program
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Extent, Figure, Size
from gpgm_core.figures.network import network_figure, without_absent_types
from gpgm_core.figures.on_paper import Panel, to_file
from gpgm_core.figures.paper_frame import LEAST_PLOT, PADDING
from gpgm_core.viewing import selection
from gpgm_core.viewing.lengths import LEAST_HEIGHT
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored

# These are the usual sizes of sheets, in pixels.
NETWORK = (1200, 640)
_COMPARISON = (1600, 1100)
_STACKED_COMPARISON = (1200, 1440)
_STRIP_ROW = (1200, 480)

LEAST_NETWORK_WIDTH = 300
"""Networks are put side by side only if each is this wide."""

_DIFFERENCE_WEIGHT = 1.3  # The difference is this much higher than the two networks above it.
_SHRINKING = 0.7  # The height of a narrow sheet follows this power of its width.


def size_of(view: View, default: Size) -> Extent:
    """Return the size that a view asks for.

    If it gives only a width, the height follows. A narrow figure is then taller for its width,
    because its text does not shrink with it.
    """
    default_width, default_height = default
    width = view.width or default_width
    if view.height:
        return width, view.height
    scale = width / default_width
    if scale < 1:
        scale = scale**_SHRINKING
    return width, round(default_height * scale)


def picture(run: Run, what: str, view: View, extension: str) -> bytes:
    """Return a curve, a network, a strip or a comparison as the content of a file."""
    return to_file(_panels(run, what, view), extension)


def exhibit_picture(subject: Stored, exhibit: Exhibit, view: View, extension: str) -> bytes:
    size = size_of(view, exhibit.size(subject, view))
    if isinstance(subject, Run) and exhibit.figure is program.program_figure:
        panels = _program_panels(subject, view, size)
    else:
        panels = single_panel(partial(_named, subject, exhibit.name, view), view, size)
    return to_file(panels, extension)


def _panels(run: Run, what: str, view: View) -> list[Panel]:
    if what in CURVES:
        return single_panel(partial(_named, run, what, view), view, size_of(view, CURVE_SIZE))
    # This also refuses a generation that is not there, and a run that has nothing to show yet.
    generation = run.result(view.generation).generation
    if what == "comparison":
        return _comparison_panels(run, view)
    if what == "strip":
        return _strip_panels(run, view)
    return single_panel(partial(_network, run, view, generation), view, size_of(view, NETWORK))


def _named(subject: Stored, what: str, view: View, area: Size) -> Figure:
    figure = figure_of(subject, what, view, area)
    return comparison.named(subject, figure) if isinstance(subject, Run) else figure


def _network(run: Run, view: View, generation: int, area: Size) -> Figure:
    figure = network_figure(run, view.but(generation=generation), area)
    return without_absent_types(comparison.named(run, figure))


def _program_panels(run: Run, view: View, size: Extent) -> list[Panel]:
    """Unless the view gives a height, the sheet is as high as the tree that is drawn."""

    def draw(area: Size) -> Figure:
        return comparison.named(run, program.printed_program(run, view, area))

    width, _ = size
    tree_height = program.printed_height(run, view, width - 2 * PADDING)
    return single_panel(draw, view, size, max(tree_height, LEAST_PLOT))


def _comparison_panels(run: Run, view: View) -> list[Panel]:
    """Put the two networks side by side if there is room, and their difference below them."""

    def right(area: Size) -> Figure:
        return without_absent_types(comparison.rival_figure(run, view, area))

    left = partial(_network, run, view, run.result(view.generation).generation)
    size = size_of(view, _COMPARISON)
    if columns_for(view, size[0], 3, LEAST_NETWORK_WIDTH) == 2:
        difference = partial(comparison.difference, run, view)
        rows = [Row([left, right], columns=2), Row([difference], weight=_DIFFERENCE_WEIGHT)]
        return panels_of(rows, view, size)

    difference = partial(comparison.difference, run, view, places=("first", "second"))
    rows = [Row([left]), Row([right]), Row([difference])]
    return panels_of(rows, view, size_of(view, _STACKED_COMPARISON))


def _strip_panels(run: Run, view: View) -> list[Panel]:
    """Put several generations' networks one below another."""
    generations = selection.strip_of(run, view)
    count = len(generations)
    if view.height and view.height < LEAST_HEIGHT * count:
        raise GpgmError(f"A strip of {count} needs a height of {LEAST_HEIGHT * count} or more.")
    usual_width, usual_row_height = _STRIP_ROW
    size = size_of(view, (usual_width, usual_row_height * count))
    rows = [Row([partial(_network, run, view, generation)]) for generation in generations]
    return panels_of(rows, view, size)
