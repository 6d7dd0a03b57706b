"""Every single figure, by name."""

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.figures import chains, comparison
from gpgm_core.figures.consensus import consensus
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.study_curves import STUDY_CURVES
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study

TREES = {
    "network": network_figure,
    "rival": comparison.rival_figure,
    "difference": comparison.difference,
}
"""The figures of a run that are drawn on its prototype tree."""


def figure_of(subject: Stored, what: str, view: View, size: Size) -> Figure:
    """Describe a figure. Only those drawn on a tree depend on the size."""
    if isinstance(subject, Run):
        return _run_figure(subject, what, view, size)
    if isinstance(subject, Study):
        return _study_figure(subject, what, view, size)
    return chains.figure_of(subject, what, view, size)


def _run_figure(run: Run, what: str, view: View, size: Size) -> Figure:
    if what not in TREES and what not in CURVES:
        names = ", ".join([*TREES, *CURVES])
        raise GpgmError(f"There is no figure called {excerpt(what)}. Choose from {names}.")
    run.result(view.generation)  # refuses a run that has nothing to show yet
    if what in TREES:
        return TREES[what](run, view, size)
    return CURVES[what](run, view)


def _study_figure(study: Study, what: str, view: View, size: Size) -> Figure:
    if what == "network":
        return consensus(study, view, size)
    if what not in STUDY_CURVES:
        names = ", ".join(["network", *STUDY_CURVES])
        raise GpgmError(f"A study has no figure called {excerpt(what)}. Choose from {names}.")
    return STUDY_CURVES[what](study, view)
