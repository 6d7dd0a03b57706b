"""A run's networks, or a treatment's consensus networks, as a film, or as a page that plays them offline."""

import html
import io
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image
from plotly.offline import get_plotlyjs

from gpgm_core.errors import GpgmError
from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures import comparison, on_screen, study
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.on_paper import Panel, drawing_area, to_file
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

MAX_FRAMES = 1001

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
    run: Run | Study, view: View, extension: str, report: Callable[[float], object]
) -> bytes:
    def frame(generation: int, area: Size) -> Figure:
        dated = view.model_copy(update={"generation": generation})
        return (
            study.consensus(run, dated, area)
            if isinstance(run, Study)
            else comparison.frames(run, view, area, [generation])[0]
        )

    steps = (
        study.ensemble(run, view).steps
        if isinstance(run, Study)
        else run.finished() or [run.result().generation]
    )
    generations, size = list(view.generations) or steps, size_of(view, NETWORK)
    if len(generations) > MAX_FRAMES:
        raise GpgmError(
            f"An animation has at most {MAX_FRAMES:,} frames. Choose some with --generations."
        )
    if extension == "html":
        figures = [frame(generation, on_screen.drawing_area(size)) for generation in generations]
        data = [
            list(map(on_screen.standalone, figures)),
            on_screen.CONFIG | {"responsive": True},
            1000 / view.speed,
        ]
        return _PAGE.format(
            **{
                "title": html.escape(run.name),
                "font": on_screen.FONT,
                "width": size[0],
                "height": size[1],
            },
            **{"last": len(figures) - 1, "plotly": get_plotlyjs()},
            data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        ).encode()

    def pictures() -> Iterator[bytes]:
        for done, generation in enumerate(generations):
            report(done / len(generations))
            yield to_file(
                [Panel(frame(generation, drawing_area(size)), 0, 0, size)],
                "png",
                dots=1 if extension == "gif" else 2,
            )

    return (_gif if extension == "gif" else _mp4)(pictures(), view.speed)


def _gif(pictures: Iterator[bytes], speed: float) -> bytes:
    frames = (
        Image.open(io.BytesIO(picture)).convert("RGB").quantize(dither=Image.Dither.NONE)
        for picture in pictures
    )
    content = io.BytesIO()
    next(frames).save(
        content, "GIF", save_all=True, append_images=frames, duration=1000 / speed, loop=0
    )
    return content.getvalue()


def _mp4(pictures: Iterator[bytes], speed: float) -> bytes:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError:
        raise GpgmError(
            "MP4 needs one more package: pip install imageio-ffmpeg. GIF and HTML need none."
        ) from None
    with tempfile.TemporaryDirectory() as folder:
        for number, picture in enumerate(pictures):
            Path(folder, f"{number}.png").write_bytes(picture)
        options = f"-v error -framerate {speed} -i %d.png -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p film.mp4"
        done = subprocess.run(
            [get_ffmpeg_exe(), *options.split()],
            cwd=folder,
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            raise GpgmError(
                f"ffmpeg could not write the film: {done.stderr.decode(errors='replace').strip()}"
            )
        return Path(folder, "film.mp4").read_bytes()
