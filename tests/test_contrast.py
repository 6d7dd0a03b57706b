"""Contrast in what the pages are sent, in both themes. Files are drawn in the light one."""

from itertools import pairwise

import numpy as np
import pytest

from app import create_app
from gpgm_core.figures import best_tree, positions
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.dark import darkened
from gpgm_core.figures.marks import INK, PALETTE, WHITE
from gpgm_core.figures.strokes import STROKES
from gpgm_core.jobs.queue import Queue

from .pictures import contrast
from .support import finished_run

TEXT = 4.5  # WCAG's least contrast for text
LINE = 3  # and for a graphic
SHADE = 1.1  # A shade lies behind a label or a line, which carries the contrast.
WIDEST_LINE = 5  # A wider stroke is a band behind the edges.

STATES = [
    ("network", {}),
    ("network", {"labels": "numbers"}),
    ("network", {"position": 2}),
    ("network", {"edge": "1,2", "block": "x"}),
    ("network", {"given": "2=+", "generation": 0}),
    ("network", {"given": "2=x", "generation": 0, "position": 9}),
    ("network", {"block": "x"}),
    ("network", {"block": "x", "program": "5,1"}),
    ("network", {"changes": "true"}),
    ("difference", {"edges": "beyond-shape"}),
    ("program", {"block": "x"}),
    ("front", {}),
    ("founders", {}),
    ("descent", {"block": "x"}),
    ("blocks", {}),
    *((name, {"position": 2}) for name in CURVES if name != "edge-history"),
]

themes = pytest.mark.parametrize("dark", [False, True])


def per_point(value, trace):
    return value if isinstance(value, list) else [value] * len(trace["x"])


def blended(colour, page, opacity):
    front = np.array(list(bytes.fromhex(colour[1:])))
    back = np.array(list(bytes.fromhex(page[1:])))
    return opacity * front + (1 - opacity) * back


def measured(drawing):
    """Yield each colour with what lies behind it, and the contrast that it needs."""
    layout = drawing["layout"]
    page = layout["plot_bgcolor"]
    boxes = [trace["fillcolor"] for trace in drawing["data"] if trace.get("fill") == "toself"]
    yield layout["font"]["color"], page, TEXT
    for note in layout["annotations"]:
        if "font" in note:
            yield note["font"]["color"], note["bgcolor"], TEXT
    for trace in drawing["data"]:
        mode = trace.get("mode")
        opacity = trace.get("opacity", 1)
        if mode == "markers+text":
            inks = per_point(trace["textfont"]["color"], trace)
            fills = per_point(trace["marker"]["color"], trace)
            for label, ink, fill in zip(trace["text"], inks, fills, strict=True):
                if label:
                    yield ink, fill, TEXT
        elif mode == "text":
            for fill in (page, *boxes):
                yield trace["textfont"]["color"], fill, TEXT
        elif "stackgroup" in trace:
            yield trace["fillcolor"], page, SHADE
        elif mode in ("lines", "lines+markers") and trace["line"]["width"] > WIDEST_LINE:
            yield blended(trace["line"]["color"], page, opacity), page, SHADE
        elif mode in ("lines", "lines+markers") and opacity == 1:  # Others are faded on purpose.
            yield trace["line"]["color"], page, LINE


@themes
def test_every_state_of_every_figure_can_be_seen(workspace, dark):
    finished_run(workspace)
    client = create_app(Queue(workspace)).server.test_client()
    too_faint = []
    for what, options in STATES:
        query = {"run": "small", "dark": str(dark).lower(), **options}
        drawing = client.get(f"/figure/{what}", query_string=query).json
        assert "data" in drawing, drawing
        for colour, behind, least in measured(drawing):
            if contrast(colour, behind) < least:
                too_faint.append((what, options, colour, behind))
    assert too_faint == []


@themes
def test_shades_rise_with_their_value_and_every_fill_and_line_shows(dark):
    shown = darkened if dark else str
    page = shown(WHITE)
    assert page == ("#222222" if dark else "#ffffff")  # as the style sheet's cards

    shares = np.linspace(0, 1, 21)
    ramps = [
        [positions.occupancy_colour(share) for share in shares],
        [positions.shift_colour(share) for share in shares],
        [WHITE, *positions.BLOCK_FILLS.values()],
    ]
    for ramp in ramps:
        contrasts = [contrast(shown(colour), page) for colour in ramp]
        assert all(lower < higher for lower, higher in pairwise(contrasts))
        assert contrasts[-1] >= 2

    overlays = (positions.INERT_FILL, positions.PROGRAM_FILL)
    for fill in (*overlays, *best_tree._CLASS_TINTS, *best_tree._MEAN_TINTS):
        assert contrast(shown(fill), page) >= SHADE
        assert contrast(shown(INK), shown(fill)) >= TEXT
    for colour in (*PALETTE, *(stroke.colour for stroke in STROKES.values())):
        assert contrast(shown(colour), page) >= LINE
