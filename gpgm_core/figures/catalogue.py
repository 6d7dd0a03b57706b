"""Every single figure, by name."""

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.figures import comparison
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.view import View
from gpgm_core.workspace.run import Run

TREES = {"network": network_figure, "rival": comparison.rival_figure, "difference": comparison.difference}


def figure_of(run: Run, what: str, view: View, size: Size) -> Figure:
    """Describe a figure. Only those drawn on the prototype tree depend on the size."""
    if what not in TREES and what not in CURVES:
        raise GpgmError(f"There is no figure called {excerpt(what)}. Choose from {', '.join([*TREES, *CURVES])}.")
    run.result(view.generation)  # refuses a run that has nothing to show yet
    return TREES[what](run, view, size) if what in TREES else CURVES[what](run, view)
