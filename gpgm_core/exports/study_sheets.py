"""Laying a study's figures out on a sheet, in a grid if there are several."""

import math
from dataclasses import replace
from functools import partial

from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exhibits.exhibit import CURVE_SIZE
from gpgm_core.exports.grids import Row, columns_for, panels_of, single_panel
from gpgm_core.exports.sheets import LEAST_NETWORK_WIDTH, NETWORK, size_of
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.on_paper import Panel, to_file
from gpgm_core.viewing.lengths import LEAST_HEIGHT, LEAST_WIDTH
from gpgm_core.viewing.studies import panel_views
from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study

_CURVE_IN_GRID = (640, 350)
_NETWORK_IN_GRID = (800, 420)


def picture(study: Study, what: str, view: View, extension: str) -> bytes:
    views = panel_views(study, what, view)
    if len(views) > 1:
        return to_file(_grid(study, what, view, views), extension)

    def draw(area: Size) -> Figure:
        figure = figure_of(study, what, views[0], area)
        return replace(figure, title=f"{study.name}. {figure.title}")

    size = size_of(view, NETWORK if what == "network" else CURVE_SIZE)
    return to_file(single_panel(draw, view, size), extension)


def _grid(study: Study, what: str, view: View, views: list[View]) -> list[Panel]:
    usual_width, usual_height = _NETWORK_IN_GRID if what == "network" else _CURVE_IN_GRID
    least_width = LEAST_NETWORK_WIDTH if what == "network" else LEAST_WIDTH
    across = columns_for(view, view.width or 2 * usual_width, len(views), least_width)
    down = math.ceil(len(views) / across)
    if view.height and view.height < LEAST_HEIGHT * down:
        raise GpgmError(f"{len(views)} panels need a height of {LEAST_HEIGHT * down} or more.")

    drawings = [partial(figure_of, study, what, panel_view) for panel_view in views]
    firsts = range(0, len(drawings), across)
    rows = [Row(drawings[first : first + across], across) for first in firsts]
    size = size_of(view, (usual_width * across, usual_height * down))
    return panels_of(rows, view, size)
