"""An HTML page that plays figures offline.

Frames have much in common even when every network differs, because an edge always takes the same
curve. So the page holds each distinct piece once, and puts a frame together when it is shown.
"""

import html
import json
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import Any

from plotly.offline import get_plotlyjs

from gpgm_core.figures import on_screen
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.on_screen import Json

_BY_POINT = ("x", "y", "hovertext", "customdata")  # the lists of a trace that are cut into parts

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<body style="max-width:{width}px;margin:16px auto;font:14px {font}">
<div id="plot" style="height:{height}px"></div>
<div style="display:flex;gap:12px"><button id="play" style="width:72px">Play</button>
<input id="slider" type="range" aria-label="Frame" value="0" max="{last}" style="flex:1"></div>
<script>{plotly}</script>
<script>
const pieces = [{pieces}];
const [figures, config, pause] = {settings};
const [plot, play, slider] = ["plot", "play", "slider"].map((id) => document.getElementById(id));
function build(number) {{
  const [kind, content, count] = pieces[number];
  if (kind === "value") return structuredClone(content); // Plotly changes what it is given.
  if (kind === "repeat") return Array(count).fill(content);
  if (kind === "list") return content.map(build);
  if (kind === "join") return content.flatMap(build);
  return Object.fromEntries(Object.entries(content).map(([key, part]) => [key, build(part)]));
}}
function draw() {{
  return Plotly.react(plot, {{ ...build(figures[slider.value]), config: structuredClone(config) }});
}}
let timer;
play.onclick = () => {{
  const step = () => {{ slider.value = (Number(slider.value) + 1) % figures.length; draw(); }};
  timer = timer ? clearInterval(timer) : setInterval(step, pause);
  play.textContent = timer ? "Pause" : "Play";
}};
slider.oninput = draw;
draw();
</script></body></html>
"""


def player_page(
    title: str, figures: Iterable[Figure], size: Size, speed: float, font_size: float | None = None
) -> bytes:
    """Return a page that holds Plotly and the figures, and shows ``speed`` of them a second."""
    width, height = size
    pieces = _Pieces()
    drawings = (on_screen.standalone(figure, width, font_size) for figure in figures)
    frames = [pieces.add_frame(drawing) for drawing in drawings]
    config = on_screen.CONFIG | {"responsive": True}
    pause = 1000 / speed
    page = _PAGE.format(
        title=html.escape(title),
        font=on_screen.FONT,
        width=width,
        height=height,
        last=len(frames) - 1,
        plotly=get_plotlyjs(),
        pieces=pieces.as_script(),
        settings=json.dumps([frames, config, pause]),
    )
    return page.encode()


class _Pieces:
    """Numbers the distinct pieces of frames. The page's ``build`` reads each kind of piece."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}  # by the piece's JSON
        self._stretches: dict[tuple[Any, ...], int] = {}  # Most recur, and JSON is slow to write.

    def add_frame(self, frame: Json) -> int:
        traces = [self._add_trace(trace) for trace in frame["data"]]
        layout = {key: self._add("value", value) for key, value in frame["layout"].items()}
        parts = {"data": self._add("list", traces), "layout": self._add("object", layout)}
        return self._add("object", parts)

    def as_script(self) -> str:
        listed = ",".join(self._numbers)
        return listed.replace("<", "\\u003c")  # No text may close the script element.

    def _add_trace(self, trace: Json) -> int:
        cuts = _cuts(trace)
        parts = {}
        for key, value in trace.items():
            if key in _BY_POINT:
                stretches = [self._add_stretch(value[start:end]) for start, end in pairwise(cuts)]
                parts[key] = self._add("join", stretches)
            else:
                parts[key] = self._add("value", value)
        return self._add("object", parts)

    def _add_stretch(self, values: list[Any]) -> int:
        key = tuple(values)
        if key in self._stretches:
            return self._stretches[key]
        if len(set(values)) == 1:
            number = self._add("repeat", values[0], len(values))
        else:
            number = self._add("value", values)
        self._stretches[key] = number
        return number

    def _add(self, kind: str, *content: object) -> int:
        spelled = json.dumps([kind, *content], separators=(",", ":"))
        return self._numbers.setdefault(spelled, len(self._numbers))


def _cuts(trace: Json) -> list[int]:
    """Return the bounds of the stretches of points that belong to one edge or position each."""
    cuts = [0]
    if "customdata" in trace:
        for _target, points in groupby(trace["customdata"]):
            cuts.append(cuts[-1] + len(list(points)))
    else:
        cuts += [index for index, x in enumerate(trace["x"]) if x is None]
        cuts.append(len(trace["x"]))
    return cuts
