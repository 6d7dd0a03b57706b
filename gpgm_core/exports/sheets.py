"""Laying figures out on a sheet of the size that a view asks for."""

from dataclasses import replace

from gpgm_core.errors import GpgmError
from gpgm_core.figures import comparison
from gpgm_core.figures.catalogue import figure_of
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Size
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.on_paper import Panel, drawing_area, to_file
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

NETWORK = (1200, 640)
CURVE, _COMPARISON, _STRIP_ROW, _LEAST_ROW = (640, 400), (1600, 1100), 480, 150


def size_of(view: View, default: Size) -> Size:
    """Return the size asked for. Without a height, a narrow figure is taller for its width, as its legend wraps."""
    width = view.width or default[0]
    scale = width / default[0]
    return width, view.height or round(default[1] * (scale if scale > 1 else scale**0.5))


def picture(run: Run, what: str, view: View, extension: str) -> bytes:
    return to_file(_panels(run, what, view), extension, title=view.title)


def _panels(run: Run, what: str, view: View) -> list[Panel]:
    if what in CURVES:
        size = size_of(view, CURVE)
        return [Panel(comparison.named(run, figure_of(run, what, view, size)), 0, 0, size)]
    current = run.result(view.generation).generation
    if what == "comparison":
        width, height = size_of(view, _COMPARISON)
        half, whole = (width // 2, height * 9 // 20), (width, height - height * 9 // 20)
        return [
            Panel(comparison.named(run, network_figure(run, view, drawing_area(half))), 0, 0, half),
            Panel(comparison.rival_figure(run, view, drawing_area(half)), half[0], 0, half),
            Panel(comparison.difference(run, view, drawing_area(whole)), 0, half[1], whole),
        ]
    generations = selection.strip_of(run, view) if what == "strip" else [current]
    width, height = size_of(
        view, (NETWORK[0], _STRIP_ROW * len(generations)) if what == "strip" else NETWORK
    )
    size = width, height // len(generations)
    if size[1] < _LEAST_ROW:
        raise GpgmError(
            f"A strip of {len(generations)} needs a height of {_LEAST_ROW * len(generations)} or more."
        )
    figures = comparison.frames(run, view, drawing_area(size), generations)
    if what == "network":  # alone, it need not match another's legend
        figures = [
            replace(each, type_keys=[k for k in each.type_keys if not k[0].endswith("(0)")])
            for each in figures
        ]
    return [Panel(figure, 0, row * size[1], size) for row, figure in enumerate(figures)]
