"""Every exhibit and every single figure, by name."""

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.exhibits import blocks, descent, kept, programs
from gpgm_core.exhibits.exhibit import Exhibit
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

_DECLARED = [*blocks.EXHIBITS, *programs.EXHIBITS, *descent.EXHIBITS, *kept.EXHIBITS]
EXHIBITS: dict[str, dict[str, Exhibit]] = {
    kind: {exhibit.name: exhibit for exhibit in _DECLARED if exhibit.of == kind}
    for kind in ("run", "study", "sampling")
}
"""For each kind of stored thing, its exhibits by name."""


def figure_of(subject: Stored, what: str, view: View, size: Size) -> Figure:
    """Describe a figure. Only those drawn on a tree depend on the size."""
    exhibit = EXHIBITS[subject.kind].get(what)
    if exhibit and exhibit.figure:
        require_results(subject, view)
        return exhibit.figure(subject, view, size)
    if isinstance(subject, Run):
        return _run_figure(subject, what, view, size)
    if isinstance(subject, Study):
        return _study_figure(subject, what, view, size)
    return chains.figure_of(subject, what, view, size)


def require_results(subject: Stored, view: View) -> None:
    """Refuse a run that has nothing to show yet, or that lacks the view's generation."""
    if isinstance(subject, Run):
        subject.result(view.generation)


def _exhibited_figures(kind: str) -> list[str]:
    return [name for name, exhibit in EXHIBITS[kind].items() if exhibit.figure]


def _run_figure(run: Run, what: str, view: View, size: Size) -> Figure:
    if what not in TREES and what not in CURVES:
        names = ", ".join([*TREES, *CURVES, *_exhibited_figures("run")])
        raise GpgmError(f"There is no figure called {excerpt(what)}. Choose from {names}.")
    require_results(run, view)
    if what in TREES:
        return TREES[what](run, view, size)
    return CURVES[what](run, view)


def _study_figure(study: Study, what: str, view: View, size: Size) -> Figure:
    if what == "network":
        return consensus(study, view, size)
    if what not in STUDY_CURVES:
        names = ", ".join(["network", *STUDY_CURVES, *_exhibited_figures("study")])
        raise GpgmError(f"A study has no figure called {excerpt(what)}. Choose from {names}.")
    return STUDY_CURVES[what](study, view)
