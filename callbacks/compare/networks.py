"""The card with each treatment's consensus network."""

from dash import html

from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study

from .. import controls, downloads
from ..components import heading, legend, plot, type_chips

_SHARES = (0, 0.1, 0.3, 0.5, 0.7, 0.9)


def layout(study: Study, view: View) -> html.Section:
    top = heading(
        html.H2("Consensus networks"),
        controls.reset_zoom(),
        _share_chooser(view),
        controls.strength(view),
        downloads.menu("network", catalogue="study"),
    )
    treatments = study.manifest.labels
    panels = [_panel(index, treatment) for index, treatment in enumerate(treatments)]
    keys = html.Div([type_chips(), legend("network")], className="footing")
    parts = [top, keys, html.Div(panels, className="panels")]
    return html.Section(parts, className="card")


def _share_chooser(view: View) -> html.Label:
    """Return the chooser of the least share of runs that must have an edge for it to be shown."""
    labels = {}
    for share in sorted({*_SHARES, view.min_share}):
        labels[share] = f"In ≥ {share:.0%} of runs" if share else "In any run"
    return controls.choice("min_share", labels, view.min_share)


def _panel(index: int, treatment: str) -> html.Div:
    # The scripts expect every page to have one plot that is called just "network".
    name = "network" if index == 0 else f"network-{index}"
    top = heading(
        html.H3(id=f"{name}-title"),
        downloads.menu("animation", "Animation", catalogue="study", treatment=treatment),
    )
    return html.Div([top, plot(name, "network", "network", treatment=treatment)])
