"""Laying a study's figures out on a sheet, in a grid if there are several."""

import math
from dataclasses import replace

from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exhibits.exhibit import CURVE_SIZE
from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures.marks import Size
from gpgm_core.figures.on_paper import Panel, drawing_area, to_file
from gpgm_core.viewing.studies import panel_views
from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study

_MOST_ACROSS = 2
_LEAST_HEIGHT = 150  # of a panel
_CURVE_IN_GRID = (640, 350)
_NETWORK_IN_GRID = (800, 420)


def picture(study: Study, what: str, view: View, extension: str) -> bytes:
    views = panel_views(study, what, view)
    across = min(len(views), _MOST_ACROSS)
    rows = math.ceil(len(views) / across)
    usual_width, usual_height = _usual_size(what, in_grid=len(views) > 1)
    sheet_width, sheet_height = size_of(view, (usual_width * across, usual_height * rows))
    width = sheet_width // across
    height = sheet_height // rows
    if height < _LEAST_HEIGHT:
        raise GpgmError(f"{len(views)} panels need a height of {_LEAST_HEIGHT * rows} or more.")

    panels = []
    for index, panel_view in enumerate(views):
        figure = figure_of(study, what, panel_view, drawing_area((width, height)))
        if len(views) == 1:
            figure = replace(figure, title=f"{study.name}. {figure.title}")
        row, column = divmod(index, across)
        panels.append(Panel(figure, column * width, row * height, (width, height)))
    return to_file(panels, extension, title=view.title)


def _usual_size(what: str, in_grid: bool) -> Size:
    if what == "network":
        return _NETWORK_IN_GRID if in_grid else NETWORK
    return _CURVE_IN_GRID if in_grid else CURVE_SIZE
