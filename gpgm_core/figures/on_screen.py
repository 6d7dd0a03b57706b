"""Drawing a figure with Plotly. The result is a plain dictionary, which is far quicker than graph objects."""

import html
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from gpgm_core.figures import marks
from gpgm_core.figures.marks import DASHES, GRID, INK, MUTED, Axis, Figure, Mark, Size, Spot, Stroke

Json = dict[str, Any]

FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "showTips": False,
    "modeBarButtonsToRemove": ["toImage", "select2d", "lasso2d", "autoScale2d"],
}
_LEAST_LEGIBLE = 10  # pixels across a disc


def to_plotly(figure: Figure) -> Json:
    """Draw the axes and marks. The page sets the title and the legend around them."""
    heat = any(isinstance(mark, marks.Heat) for mark in figure.marks)
    # Fixed margins line the curves up, and spare Plotly a second pass.
    margin = (
        dict.fromkeys("lrtb", 0)
        if figure.x.hidden
        else {"l": figure.y.room, "r": 64 if heat else 12, "t": 8, "b": 42}
    )
    note = {
        "text": literal(figure.note),
        "xref": "paper",
        "yref": "paper",
        "x": 0.5,
        "y": 0.5,
        "showarrow": False,
    }
    boxes = [
        {
            "x": x,
            "y": y,
            "text": literal(text),
            "hovertext": literal(hover),
            "bgcolor": fill,
            "bordercolor": MUTED,
            "borderpad": 3,
        }
        | {"showarrow": False, "font": {"color": INK, "size": 11}}
        for mark in figure.marks
        if isinstance(mark, marks.Labels)
        for x, y, text, fill, hover in mark.labels
    ]
    by_column = not heat and not any(isinstance(mark, marks.Spots) for mark in figure.marks)
    # Plotly reuses a trace's elements for the next with the same uid, and leaves old lines in one of another kind.
    serial: defaultdict[str, Iterator[int]] = defaultdict(count)
    kinds = [(type(mark).__name__, trace) for mark in figure.marks for trace in _traces(mark)]
    return {
        "data": [
            trace | {"showlegend": False, "uid": f"{kind}{next(serial[kind])}"}
            for kind, trace in kinds
        ],
        "layout": {
            "xaxis": _axis(figure.x),
            "yaxis": _axis(figure.y),
            "paper_bgcolor": "#ffffff",
            "plot_bgcolor": "#ffffff",
            "margin": margin | {"autoexpand": False},
            "font": {"family": FONT, "size": 12, "color": MUTED},
            "hovermode": "x unified" if by_column else "closest",
            "hoverlabel": {"bgcolor": "#ffffff", "bordercolor": MUTED, "font": {"color": INK}},
            "annotations": [note] * bool(figure.note) + boxes,
            "uirevision": "keep",
        },
    }


def drawing_area(size: Size) -> Size:
    """Return about how much of a standalone figure a network gets, beside its title and legend."""
    return size[0] - 190, size[1] - 44


def standalone(figure: Figure) -> Json:
    """Draw a figure with its own title and legend, for a notebook or a file."""
    drawn = to_plotly(figure)
    for label, key in figure.keys:
        dot = {
            "mode": "markers",
            "marker": {"color": key, "size": 11, "line": {"color": MUTED, "width": 0.5}},
        }
        look = {"mode": "lines", **_stroke(key)} if isinstance(key, Stroke) else dot
        drawn["data"].append({"x": [None], "y": [None], "name": literal(label), **look})
    drawn["layout"] |= {
        "title": {"text": literal(figure.title), "font": {"color": INK, "size": 15}},
        "margin": drawn["layout"]["margin"] | {"t": 44, "autoexpand": True},
        "legend": {"itemclick": False, "itemdoubleclick": False},
    }
    return drawn


def literal(text: str) -> str:
    """Stop Plotly from reading text as markup, mathematics or a template."""
    return (
        html.escape(text, quote=False)
        .replace("%{", "%&#123;")
        .replace("$", "&#36;")
        .replace("\n", "<br>")
    )


def _axis(axis: Axis) -> Json:
    drawn: Json = {
        "title": {"text": literal(axis.title), "standoff": 6},
        "visible": not axis.hidden,
        "type": "log" if axis.log else "linear",
        "gridcolor": GRID,
        "zeroline": False,
        "tickformat": ",~g",
        "minorloglabels": "complete",
        "nticks": 4 if axis.log else 0,
    }
    if axis.ticks:
        drawn["tickvals"], drawn["ticktext"] = (
            [at for at, _ in axis.ticks],
            [literal(text) for _, text in axis.ticks],
        )
    if axis.limits:
        drawn["range"] = [math.log10(limit) if axis.log else limit for limit in axis.limits]
        if axis.whole and not axis.ticks and abs(axis.limits[1] - axis.limits[0]) < 8:
            drawn["dtick"] = 1
    return drawn


def _stroke(stroke: Stroke) -> Json:
    dash = ",".join(f"{length}px" for length in DASHES[stroke.dash]) or "solid"
    return {
        "line": {"color": stroke.colour, "width": stroke.width, "dash": dash},
        "opacity": stroke.opacity,
    }


def _spots(spots: Sequence[Spot]) -> Json:
    return {
        "x": [spot.x for spot in spots],
        "y": [spot.y for spot in spots],
        "hovertext": [literal(spot.hover) for spot in spots],
        "customdata": [spot.target for spot in spots],
        "hoverinfo": "text",
    }


def _traces(mark: Mark) -> Iterator[Json]:
    match mark:
        case marks.Line(x, y, stroke, ""):
            yield {"x": x, "y": y, "mode": "lines", "hoverinfo": "skip", **_stroke(stroke)}
        case marks.Line(x, y, stroke, name):
            dotted = (
                {"mode": "lines+markers", "marker": {"size": 5}}
                if mark.is_broken
                else {"mode": "lines"}
            )
            yield {
                "x": x,
                "y": y,
                "name": literal(name),
                "hovertemplate": "%{y:,.5~g}",
                **dotted,
                **_stroke(stroke),
            }
        case marks.Stack(x, layers):
            for name, colour, y in layers:
                area = {
                    "stackgroup": "all",
                    "mode": "lines",
                    "fillcolor": colour,
                    "line": {"width": 0, "color": colour},
                }
                yield {"x": x, "y": y, "name": literal(name), "hovertemplate": "%{y:.1%}", **area}
        case marks.Bars(x, y, colours, errors, dots):
            spread = {"array": errors, "color": MUTED, "thickness": 1, "width": 0}
            bars = {"type": "bar", "marker": {"color": colours}, "error_y": spread, "name": "mean"}
            yield {
                "x": x,
                "y": y,
                "hovertemplate": "%{y:.2f}",
                "customdata": list(map(str, x)),
                **bars,
            }
            marker = {"color": INK, "size": 4}
            yield {
                "x": x,
                "y": dots,
                "mode": "markers",
                "marker": marker,
                "name": "this generation",
                "cliponaxis": False,
            }
        case marks.Heat(x, y, values, unit):
            yield {
                **{"type": "heatmap", "x": x, "y": y, "z": values, "colorscale": "Viridis"},
                **{
                    "zmin": 0,
                    "zmax": mark.top,
                    "colorbar": {"title": {"text": unit}, "thickness": 10, "outlinewidth": 0},
                },
                "hovertemplate": f"%{{z:.2f}} {unit} at %{{y}}, generation %{{x}}<extra></extra>",
            }
        case marks.Shapes(x, y, colour, opacity):
            yield {
                "x": x,
                "y": y,
                "mode": "none",
                "opacity": opacity,
                "fill": "toself",
                "fillcolor": colour,
                "hoverinfo": "skip",
            }
        case marks.Spots(spots):
            yield {"mode": "none", **_spots(spots)}
        case marks.Discs(discs, size):
            rings = {
                "color": _each(disc.ring.colour for disc in discs),
                "width": _each(disc.ring.width for disc in discs),
            }
            yield {
                **_spots([disc.spot for disc in discs]),
                "mode": "markers+text" if size >= _LEAST_LEGIBLE else "markers",
                "text": [literal(disc.label) for disc in discs],
                "textfont": {
                    "size": _each(map(mark.font_size, discs)),
                    "color": _each(disc.ink for disc in discs),
                },
                "marker": {
                    "size": size,
                    "color": _each(disc.fill for disc in discs),
                    "line": rings,
                    "opacity": 1,
                },
            }


def _each(values: Iterable[Any]) -> Any:
    """Give one value if all are equal, which Plotly draws more quickly than a list."""
    listed = list(values)
    return listed[0] if len(set(listed)) == 1 else listed
