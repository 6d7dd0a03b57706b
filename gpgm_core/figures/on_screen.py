"""Drawing a figure with Plotly. The result is a plain dictionary, which is far quicker than graph objects."""

import html
import math
from typing import Any

from gpgm_core.figures.marks import DASHES, GRID, INK, MUTED, Arrowheads, Axis, Discs, Figure, Line, Mark

Json = dict[str, Any]

FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["toImage", "select2d", "lasso2d", "autoScale2d"],
}


def to_plotly(figure: Figure) -> Json:
    """Draw the axes and marks. The page sets the title and the legend around them."""
    margin = {"l": 0, "r": 0, "t": 0, "b": 0} if figure.x.hidden else {"l": 56, "r": 12, "t": 8, "b": 40}
    note = {
        "text": literal(figure.note),
        "xref": "paper",
        "yref": "paper",
        "x": 0.5,
        "y": 0.5,
        "showarrow": False,
    }
    return {
        "data": [_trace(mark) for mark in figure.marks],
        "layout": {
            "xaxis": _axis(figure.x),
            "yaxis": _axis(figure.y),
            "margin": margin,
            "font": {"family": FONT, "size": 12, "color": MUTED},
            "showlegend": False,
            "hovermode": "closest" if figure.x.hidden else "x unified",
            "annotations": [note] if figure.note else [],
            "uirevision": "keep",
        },
    }


def literal(text: str) -> str:
    """Stop Plotly from reading text as markup or as a template."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;").replace("\n", "<br>")


def _axis(axis: Axis) -> Json:
    drawn: Json = {
        "title": {"text": literal(axis.title), "standoff": 6},
        "visible": not axis.hidden,
        "type": "log" if axis.log else "linear",
        "gridcolor": GRID,
        "zeroline": False,
        "exponentformat": "power",
        "automargin": not axis.hidden,
    }
    if axis.limits:
        drawn["range"] = [math.log10(limit) if axis.log else limit for limit in axis.limits]
        if axis.whole and axis.limits[1] - axis.limits[0] < 8:
            drawn["dtick"] = 1
    return drawn


def _trace(mark: Mark) -> Json:
    match mark:
        case Line(x, y, stroke, name):
            dash = ",".join(f"{length}px" for length in DASHES[stroke.dash]) or "solid"
            return {
                "x": x,
                "y": y,
                "mode": "lines+markers" if len(x) == 1 else "lines",
                "line": {"color": stroke.colour, "width": stroke.width, "dash": dash},
                "name": literal(name),
                **({"hovertemplate": "%{y:.4~g}"} if name else {"hoverinfo": "skip"}),
            }
        case Arrowheads(tails, tips, colours, size, gap):
            # A marker can only be turned away from the point before it, so each has an unseen one there.
            points = [point for pair in zip(tails, tips, strict=True) for point in pair]
            return {
                "x": [x for x, _ in points],
                "y": [y for _, y in points],
                "mode": "markers",
                "hoverinfo": "skip",
                "marker": {
                    "symbol": "arrow",
                    "angleref": "previous",
                    "standoff": gap,
                    "size": [0, size] * len(tips),
                    "color": [colour for colour in colours for _ in range(2)],
                    "opacity": 1,
                    "line": {"width": 0},
                },
            }
        case Discs(x, y, size, labels, hover):
            return {
                "x": x,
                "y": y,
                "mode": "markers+text" if size >= 14 else "markers",
                "text": list(map(literal, labels)),
                "textfont": {"size": 0.45 * size, "color": INK},
                "hovertext": list(map(literal, hover)),
                "hoverinfo": "text",
                "marker": {"size": size, "color": "white", "line": {"color": MUTED, "width": 1}},
            }
