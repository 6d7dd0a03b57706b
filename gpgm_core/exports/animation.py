"""A run's networks, or a treatment's consensus networks, as a film or an offline player."""

import html
import io
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from PIL import Image
from plotly.offline import get_plotlyjs

from gpgm_core.errors import GpgmError
from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures import comparison, on_paper, on_screen
from gpgm_core.figures.consensus import consensus
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.viewing.studies import ensemble
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

MAX_FRAMES = 1001

_GIF_TICK = 10  # A GIF counts time in steps of this many milliseconds.
_PAD_TO_EVEN_SIZE = "pad=ceil(iw/2)*2:ceil(ih/2)*2"  # MP4's usual pixel format needs even sides.

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<body style="max-width:{width}px;margin:16px auto;font:14px {font}">
<div id="plot" style="height:{height}px"></div>
<div style="display:flex;gap:12px"><button id="play" style="width:72px">Play</button>
<input id="slider" type="range" aria-label="Generation" value="0" max="{last}" style="flex:1"></div>
<script>{plotly}</script>
<script>
const [figures, config, pause] = {data};
const [plot, play, slider] = ["plot", "play", "slider"].map((id) => document.getElementById(id));
const draw = () => Plotly.react(plot, structuredClone({{ ...figures[slider.value], config }}));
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


def animate(
    subject: Run | Study,
    view: View,
    extension: str,
    report: Callable[[float], object],
) -> bytes:
    """Return a GIF, an MP4 or an HTML page. A film tells ``report`` the share that is done."""
    generations = _generations(subject, view)
    size = size_of(view, NETWORK)
    if extension == "html":
        return _player_page(subject, view, generations, size)

    def pictures(dots: int) -> Iterator[bytes]:
        area = on_paper.drawing_area(size)
        for done, generation in enumerate(generations):
            report(done / len(generations))
            figure = _frame(subject, view, generation, area)
            panel = on_paper.Panel(figure, 0, 0, size)
            yield on_paper.to_file([panel], "png", dots)

    if extension == "gif":
        return _gif(pictures(dots=1), _gif_durations(len(generations), view.speed))
    return _mp4(pictures(dots=2), view.speed)


def _generations(subject: Run | Study, view: View) -> list[int]:
    """Return the generations that the view asks for, or else all of them."""
    # Both branches refuse a subject that has nothing to show yet.
    if isinstance(subject, Study):
        available = ensemble(subject, view).steps
    else:
        available = subject.finished() or [subject.result().generation]
    generations = list(view.generations or available)
    if len(generations) > MAX_FRAMES:
        raise GpgmError(
            f"An animation has at most {MAX_FRAMES:,} frames. Choose some with --generations."
        )
    return generations


def _frame(subject: Run | Study, view: View, generation: int, area: Size) -> Figure:
    if isinstance(subject, Study):
        frame_view = view.but(generation=generation)
        return consensus(subject, frame_view, area)
    return comparison.frames(subject, view, area, [generation])[0]


def _player_page(subject: Run | Study, view: View, generations: list[int], size: Size) -> bytes:
    """Return a page that holds Plotly and every frame, so that it plays offline."""
    area = on_screen.drawing_area(size)
    frames = [_frame(subject, view, generation, area) for generation in generations]
    figures = [on_screen.standalone(frame) for frame in frames]
    config = on_screen.CONFIG | {"responsive": True}
    pause = _frame_milliseconds(view.speed)
    data = json.dumps([figures, config, pause], separators=(",", ":"))
    width, height = size
    page = _PAGE.format(
        title=html.escape(subject.name),
        font=on_screen.FONT,
        width=width,
        height=height,
        last=len(figures) - 1,
        plotly=get_plotlyjs(),
        data=data.replace("<", "\\u003c"),  # No text may close the script element.
    )
    return page.encode()


def _frame_milliseconds(speed: float) -> float:
    return 1000 / speed


def _gif_durations(frames: int, speed: float) -> list[int]:
    """Round the time at which each frame starts, so that the errors do not add up."""
    ticks_per_frame = _frame_milliseconds(speed) / _GIF_TICK
    starts = [round(frame * ticks_per_frame) for frame in range(frames + 1)]
    return [(end - start) * _GIF_TICK for start, end in pairwise(starts)]


def _gif(pictures: Iterator[bytes], durations: list[int]) -> bytes:
    frames = map(_with_palette, pictures)
    first = next(frames)
    content = io.BytesIO()
    first.save(
        content,
        "GIF",
        save_all=True,
        append_images=frames,
        duration=durations,
        loop=0,
    )
    return content.getvalue()


def _with_palette(picture: bytes) -> Image.Image:
    """Reduce a PNG to the 256 colours that a GIF can have."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    return image.quantize(dither=Image.Dither.NONE)


def _mp4(pictures: Iterator[bytes], speed: float) -> bytes:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError:
        raise GpgmError(
            "MP4 needs one more package: pip install imageio-ffmpeg. GIF and HTML need none."
        ) from None

    options = (
        f"-v error -framerate {speed} -i %d.png -vf {_PAD_TO_EVEN_SIZE} -pix_fmt yuv420p film.mp4"
    )
    with tempfile.TemporaryDirectory() as folder:
        for number, picture in enumerate(pictures):
            Path(folder, f"{number}.png").write_bytes(picture)
        command = [get_ffmpeg_exe(), *options.split()]
        ffmpeg = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        if ffmpeg.returncode != 0:
            complaint = ffmpeg.stderr.decode(errors="replace").strip()
            raise GpgmError(f"ffmpeg could not write the film: {complaint}")
        return Path(folder, "film.mp4").read_bytes()
