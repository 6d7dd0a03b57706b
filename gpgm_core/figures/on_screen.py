"""Drawing a figure with Plotly.

The result is a plain dictionary, which is far quicker to build than Plotly's graph objects.
"""

import html
import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from gpgm_core.figures import marks
from gpgm_core.figures.marks import (
    DASHES,
    GRID,
    INK,
    MUTED,
    WHITE,
    Axis,
    Figure,
    Key,
    Label,
    Mark,
    Size,
    Spot,
    Stroke,
)
from gpgm_core.viewing.lengths import PIXELS_PER_POINT

Json = dict[str, Any]

FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "showTips": False,
    "modeBarButtonsToRemove": ["toImage", "select2d", "lasso2d", "autoScale2d"],
}

# Plotly removes the element of an empty text, and then loses labels in the figures that follow.
_BLANK = " "

# These are in pixels.
_TITLE_HEIGHT = 44
_LEGEND_WIDTH = 190
_LEAST_AREA = (100, 60)
_STANDALONE_FONT = 12
_TOP_MARGIN = 8
_BOTTOM_MARGIN = 42
_RIGHT_MARGIN = 12
_COLOUR_BAR_MARGIN = 64
_LOW_FIGURE = 200  # A figure that is no higher gets tight margins and few ticks.
_TIGHT_BOTTOM_MARGIN = 33
_TIGHT_LEFT_MARGIN = 46

# These are shares of the font's size.
_TITLE_FONT = 1.25
_CAPTION_LETTER = 0.6
_CAPTION_LINE = 1.4

_SHORT_TICKS = (5, 1000)  # An axis that ends between these has ticks of three digits at most.
_FEW_TICKS = 4
_SHORT_AXIS = 8  # On an axis that spans less, Plotly might put ticks between whole numbers.


def to_plotly(figure: Figure) -> Json:
    """Draw the axes and marks. The page sets the title and the legend around them."""
    return {"data": _data(figure), "layout": _layout(figure)}


def tighten(layout: Json, figure: Figure, height: int) -> None:
    """Leave as much as possible of a low figure to its curves."""
    if height > _LOW_FIGURE or figure.x.hidden:
        return
    layout["font"]["size"] = 11
    layout["margin"]["b"] = _TIGHT_BOTTOM_MARGIN
    for name in ("xaxis", "yaxis"):
        layout[name]["title"] |= {"standoff": 2, "font": {"size": 11}}
    layout["yaxis"]["nticks"] = _FEW_TICKS

    y = figure.y
    lowest_end, highest_end = _SHORT_TICKS
    is_plain = not (y.log or y.ticks)
    if is_plain and y.limits and y.limits[0] == 0 and lowest_end <= y.limits[1] < highest_end:
        layout["margin"]["l"] = _TIGHT_LEFT_MARGIN


def standalone(figure: Figure, width: float, font_size: float | None = None) -> Json:
    """Draw a figure with its own title, caption and legend, for a notebook or a file.

    The caption is wrapped for this width. ``font_size`` is in points.
    """
    drawn = to_plotly(figure)
    drawn["data"] += [_legend_trace(key) for key in figure.whole_legend]
    layout = drawn["layout"]
    font = font_size * PIXELS_PER_POINT if font_size else _STANDALONE_FONT
    layout["font"]["size"] = font
    title_font = {"color": INK, "size": _TITLE_FONT * font}
    layout["title"] = {"text": literal(figure.title) or _BLANK, "font": title_font}
    top = _TITLE_HEIGHT * font / _STANDALONE_FONT
    if figure.caption:
        lines = textwrap.wrap(figure.caption, int(width / (_CAPTION_LETTER * font)))
        subtitle = {"text": literal("\n".join(lines)), "font": {"size": font}}
        layout["title"] |= {"subtitle": subtitle, "y": 1, "yanchor": "top", "pad": {"t": font}}
        top += len(lines) * _CAPTION_LINE * font
    layout["margin"] |= {"t": top, "autoexpand": True}
    if font_size:
        layout["xaxis"]["automargin"] = True
        layout["yaxis"]["automargin"] = True
    layout["legend"] = {"itemclick": False, "itemdoubleclick": False}
    return drawn


def drawing_area(size: Size) -> Size:
    """Return about how much of a standalone figure a network gets, beside its title and legend."""
    width, height = size
    least_width, least_height = _LEAST_AREA
    return max(width - _LEGEND_WIDTH, least_width), max(height - _TITLE_HEIGHT, least_height)


def literal(text: str) -> str:
    """Stop Plotly from reading text as markup, mathematics or a template."""
    text = html.escape(text, quote=False)
    text = text.replace("%{", "%&#123;")
    text = text.replace("$", "&#36;")
    return text.replace("\n", "<br>")


def _layout(figure: Figure) -> Json:
    hovers_over_points = any(map(figure.has, (marks.Heat, marks.Spots, marks.Texts, marks.Dots)))
    return {
        "xaxis": _axis(figure.x),
        "yaxis": _axis(figure.y),
        "paper_bgcolor": WHITE,
        "plot_bgcolor": WHITE,
        "margin": _margin(figure),
        "font": {"family": FONT, "size": 12, "color": MUTED},
        "hovermode": "closest" if hovers_over_points else "x unified",
        "hoverlabel": {"bgcolor": WHITE, "bordercolor": MUTED, "font": {"color": INK}},
        "annotations": _annotations(figure),
        "uirevision": "keep",
    }


def _margin(figure: Figure) -> Json:
    """Return fixed margins, which line the curves up and spare Plotly a second pass."""
    if figure.x.hidden:
        return {"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": False}
    return {
        "l": figure.y.room,
        "r": _COLOUR_BAR_MARGIN if figure.has(marks.Heat) else _RIGHT_MARGIN,
        "t": _TOP_MARGIN,
        "b": _BOTTOM_MARGIN,
        "autoexpand": False,
    }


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
        drawn["tickvals"] = [place for place, _ in axis.ticks]
        drawn["ticktext"] = [literal(text) for _, text in axis.ticks]
    if axis.limits:
        start, end = axis.limits
        if axis.log:
            drawn["range"] = [math.log10(start), math.log10(end)]
        else:
            drawn["range"] = [start, end]
        if axis.whole and not axis.ticks and abs(end - start) < _SHORT_AXIS:
            drawn["dtick"] = 1
    return drawn


def _annotations(figure: Figure) -> list[Json]:
    annotations = []
    if figure.note:
        annotations.append(_note_annotation(figure.note))
    for mark in figure.marks:
        if isinstance(mark, marks.Labels):
            annotations += [_label_annotation(label) for label in mark.labels]
    return annotations


def _note_annotation(note: str) -> Json:
    return {
        "text": literal(note),
        "xref": "paper",
        "yref": "paper",
        "x": 0.5,
        "y": 0.5,
        "showarrow": False,
    }


def _label_annotation(label: Label) -> Json:
    return {
        "x": label.x,
        "y": label.y,
        "text": literal(label.text),
        "hovertext": literal(label.hover),
        "bgcolor": label.fill,
        "bordercolor": MUTED,
        "borderpad": 3,
        "showarrow": False,
        "font": {"color": INK, "size": 11},
    }


def _data(figure: Figure) -> list[Json]:
    """Return the traces of all the marks.

    Plotly reuses a trace's elements for the next trace with the same uid, and leaves old lines
    behind if that is of another kind. So each uid begins with the kind of its mark.
    """
    traces = []
    counts: Counter[str] = Counter()
    for mark in figure.marks:
        kind = type(mark).__name__
        for trace in _traces(mark, figure.x):
            trace["showlegend"] = False
            trace["uid"] = f"{kind}{counts[kind]}"
            counts[kind] += 1
            traces.append(trace)
    return traces


def _traces(mark: Mark, x: Axis) -> list[Json]:
    match mark:
        case marks.Line():
            return [_line_trace(mark)]
        case marks.Stack():
            return _stack_traces(mark)
        case marks.Bars():
            return _bar_traces(mark)
        case marks.Heat():
            return [_heat_trace(mark, x)]
        case marks.Shapes():
            return [_shapes_trace(mark)]
        case marks.Spots():
            return [{"mode": "none", **_spots(mark.spots)}]
        case marks.Discs():
            return [_discs_trace(mark)]
        case marks.Texts():
            return [_texts_trace(mark)]
        case marks.Dots():
            marker = {"size": mark.size, "color": mark.colour}
            return [{"mode": "markers", "marker": marker, **_spots(mark.spots)}]
        case marks.Labels():
            return []  # Labels are annotations, which belong to the layout.


def _line_trace(line: marks.Line) -> Json:
    trace: Json = {"x": line.x, "y": line.y}
    if line.name:
        trace["name"] = literal(line.name)
        trace["hovertemplate"] = "%{y:,.5~g}"
        if line.is_broken:
            trace["mode"] = "lines+markers"
            trace["marker"] = {"size": 5}
        else:
            trace["mode"] = "lines"
    else:
        trace["mode"] = "lines"
        trace["hoverinfo"] = "skip"
    return trace | _stroke(line.stroke)


def _stack_traces(stack: marks.Stack) -> list[Json]:
    return [
        {
            "x": stack.x,
            "y": thickness,
            "name": literal(name),
            "hovertemplate": "%{y:.1%}",
            "stackgroup": "all",
            "mode": "lines",
            "fillcolor": colour,
            "line": {"width": 0, "color": colour},
        }
        for name, colour, thickness in stack.layers
    ]


def _bar_traces(bars: marks.Bars) -> list[Json]:
    means = {
        "x": bars.x,
        "y": bars.y,
        "hovertemplate": "%{y:.2f}",
        "customdata": [str(x) for x in bars.x],
        "type": "bar",
        "marker": {"color": bars.colours},
        "error_y": {"array": bars.errors, "color": MUTED, "thickness": 1, "width": 0},
        "name": "mean",
    }
    dots = {
        "x": bars.x,
        "y": bars.dots,
        "mode": "markers",
        "marker": {"color": INK, "size": 4},
        "name": "on show",
        "cliponaxis": False,
    }
    return [means, dots]


def _heat_trace(heat: marks.Heat, x: Axis) -> Json:
    hover = "%{z:.2f} " + heat.unit + " at %{y}, " + literal(x.title.lower()) + " %{x}"
    return {
        "type": "heatmap",
        "x": heat.x,
        "y": heat.y,
        "z": heat.values,
        "colorscale": "Viridis",
        "zmin": 0,
        "zmax": heat.top,
        "colorbar": {"title": {"text": heat.unit}, "thickness": 10, "outlinewidth": 0},
        "hovertemplate": hover + "<extra></extra>",
    }


def _shapes_trace(shapes: marks.Shapes) -> Json:
    return {
        "x": shapes.x,
        "y": shapes.y,
        "mode": "none",
        "opacity": shapes.opacity,
        "fill": "toself",
        "fillcolor": shapes.colour,
        "hoverinfo": "skip",
    }


def _discs_trace(mark: marks.Discs) -> Json:
    discs = mark.discs
    font = {
        "size": _one_if_all_equal([mark.font_size(disc) for disc in discs]),
        "color": _one_if_all_equal([disc.ink for disc in discs]),
    }
    rings = {
        "color": _one_if_all_equal([disc.ring.colour for disc in discs]),
        "width": _one_if_all_equal([disc.ring.width for disc in discs]),
    }
    sizes = _one_if_all_equal([mark.diameter(disc) for disc in discs])
    fills = _one_if_all_equal([disc.fill for disc in discs])
    return {
        **_spots([disc.spot for disc in discs]),
        "mode": "markers+text" if any(disc.label for disc in discs) else "markers",
        "text": [literal(disc.label) or _BLANK for disc in discs],
        "textfont": font,
        "marker": {"size": sizes, "color": fills, "line": rings, "opacity": 1},
    }


def _texts_trace(mark: marks.Texts) -> Json:
    return {
        **_spots(mark.spots),
        "mode": "text",
        "text": [literal(text) or _BLANK for text in mark.texts],
        "textfont": {"size": mark.size, "color": mark.ink},
    }


def _legend_trace(key: Key) -> Json:
    """Return a trace without points, which shows only in the legend."""
    label, look = key
    trace = {"x": [None], "y": [None], "name": literal(label)}
    if isinstance(look, Stroke):
        return {**trace, "mode": "lines", **_stroke(look)}
    dot = {"color": look, "size": 11, "line": {"color": MUTED, "width": 0.5}}
    return {**trace, "mode": "markers", "marker": dot}


def _stroke(stroke: Stroke) -> Json:
    lengths = [f"{length}px" for length in DASHES[stroke.dash]]
    dash = ",".join(lengths) if lengths else "solid"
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


def _one_if_all_equal(values: list[Any]) -> Any:
    """Return one value if all are equal, which Plotly draws more quickly than a list."""
    return values[0] if len(set(values)) == 1 else values
