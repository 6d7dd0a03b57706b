"""Every single figure, by name."""

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.figures import chains, comparison, study
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.network import network_figure
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study

TREES = {
    "network": network_figure,
    "rival": comparison.rival_figure,
    "difference": comparison.difference,
}


def figure_of(subject: Stored, what: str, view: View, size: Size) -> Figure:
    """Describe a figure. Only those drawn on a tree depend on the size."""
    if isinstance(subject, Sampling):
        return chains.figure_of(subject, what, view, size)
    if isinstance(subject, Study):
        return study.figure_of(subject, what, view, size)
    if what not in TREES and what not in CURVES:
        raise GpgmError(
            f"There is no figure called {excerpt(what)}. Choose from {', '.join([*TREES, *CURVES])}."
        )
    subject.result(view.generation)  # refuses a run that has nothing to show yet
    return TREES[what](subject, view, size) if what in TREES else CURVES[what](subject, view)
