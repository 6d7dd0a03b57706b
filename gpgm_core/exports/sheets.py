"""Laying a run's figures out on a sheet of the size that a view asks for."""

from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exhibits.exhibit import CURVE_SIZE, Exhibit
from gpgm_core.figures import comparison
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Size
from gpgm_core.figures.network import network_figure, without_absent_types
from gpgm_core.figures.on_paper import Panel, drawing_area, to_file
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored

# These are the usual sizes of sheets, in pixels.
NETWORK = (1200, 640)
_COMPARISON = (1600, 1100)
_STRIP_ROW = (1200, 480)

_LEAST_ROW_HEIGHT = 150
_UPPER_ROW_PERCENT = 45  # The two networks of a comparison take this much of its height.


def size_of(view: View, default: Size) -> Size:
    """Return the size that a view asks for.

    If it gives only a width, the height follows. A narrow figure is then taller for its width,
    because its legend wraps.
    """
    default_width, default_height = default
    width = view.width or default_width
    if view.height:
        return width, view.height
    scale = width / default_width
    if scale < 1:
        scale = scale**0.5
    return width, round(default_height * scale)


def picture(run: Run, what: str, view: View, extension: str) -> bytes:
    """Return a curve, a network, a strip or a comparison as the content of a file."""
    return to_file(_panels(run, what, view), extension, title=view.title)


def exhibit_picture(subject: Stored, exhibit: Exhibit, view: View, extension: str) -> bytes:
    size = size_of(view, exhibit.size(subject, view))
    figure = figure_of(subject, exhibit.name, view, drawing_area(size))
    if isinstance(subject, Run):
        figure = comparison.named(subject, figure)
    return to_file([Panel(figure, 0, 0, size)], extension, title=view.title)


def _panels(run: Run, what: str, view: View) -> list[Panel]:
    if what in CURVES:
        return [_curve_panel(run, what, view)]
    # This also refuses a generation that is not there, and a run that has nothing to show yet.
    generation = run.result(view.generation).generation
    if what == "comparison":
        return _comparison_panels(run, view)
    if what == "strip":
        return _strip_panels(run, view)
    return [_network_panel(run, view, generation)]


def _curve_panel(run: Run, what: str, view: View) -> Panel:
    size = size_of(view, CURVE_SIZE)
    figure = figure_of(run, what, view, size)
    return Panel(comparison.named(run, figure), 0, 0, size)


def _network_panel(run: Run, view: View, generation: int) -> Panel:
    size = size_of(view, NETWORK)
    figure = comparison.frames(run, view, drawing_area(size), [generation])[0]
    return Panel(without_absent_types(figure), 0, 0, size)


def _comparison_panels(run: Run, view: View) -> list[Panel]:
    """Put the two networks side by side, and their difference below them."""
    width, height = size_of(view, _COMPARISON)
    half_width = width // 2
    upper_height = height * _UPPER_ROW_PERCENT // 100
    upper_size = half_width, upper_height
    lower_size = width, height - upper_height

    left = comparison.named(run, network_figure(run, view, drawing_area(upper_size)))
    right = comparison.rival_figure(run, view, drawing_area(upper_size))
    difference = comparison.difference(run, view, drawing_area(lower_size))
    return [
        Panel(left, 0, 0, upper_size),
        Panel(right, half_width, 0, upper_size),
        Panel(difference, 0, upper_height, lower_size),
    ]


def _strip_panels(run: Run, view: View) -> list[Panel]:
    """Put several generations' networks one below another."""
    generations = selection.strip_of(run, view)
    rows = len(generations)
    usual_width, usual_row_height = _STRIP_ROW
    width, height = size_of(view, (usual_width, usual_row_height * rows))
    row_height = height // rows
    if row_height < _LEAST_ROW_HEIGHT:
        raise GpgmError(f"A strip of {rows} needs a height of {_LEAST_ROW_HEIGHT * rows} or more.")

    size = width, row_height
    figures = comparison.frames(run, view, drawing_area(size), generations)
    return [Panel(figure, 0, row * row_height, size) for row, figure in enumerate(figures)]
