"""Encoding pictures of one size as a GIF or an MP4. Each is encoded as soon as it arrives."""

import io
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from PIL import GifImagePlugin, Image, ImageChops

from gpgm_core.errors import GpgmError

_GIF_TICK = 10  # A GIF counts time in steps of this many milliseconds.
_GIF_END = b";"
_LEAVE_IN_PLACE = 1  # With this disposal, the next frame of a GIF is painted over this one.
_ONE_PIXEL = (0, 0, 1, 1)
_PAD_TO_EVEN_SIZE = "pad=ceil(iw/2)*2:ceil(ih/2)*2"  # MP4's usual pixel format needs even sides.
_LOOKAHEAD = 4  # The encoder holds this many frames to plan ahead. Its usual 40 take much memory.


def gif(pictures: Iterator[Image.Image], speed: float) -> bytes:
    """Return a looping GIF, in which a frame holds only the rectangle that has changed.

    Pillow's ``save`` would keep every frame until the last had arrived.
    """
    content = io.BytesIO()
    previous = None
    for number, picture in enumerate(pictures):
        if previous is None:
            box = (0, 0, picture.width, picture.height)
            header, _ = GifImagePlugin.getheader(Image.new("P", picture.size), info={"loop": 0})
            content.writelines(header)
        else:
            box = ImageChops.difference(previous, picture).getbbox() or _ONE_PIXEL
        patch = picture.crop(box).quantize(dither=Image.Dither.NONE)
        blocks = GifImagePlugin.getdata(
            patch,
            offset=box[:2],
            duration=_gif_start(number + 1, speed) - _gif_start(number, speed),
            disposal=_LEAVE_IN_PLACE,
            include_color_table=True,
        )
        content.writelines(blocks)
        previous = picture
    content.write(_GIF_END)
    return content.getvalue()


def _gif_start(frame: int, speed: float) -> int:
    """Return when a frame starts, in milliseconds. Rounded durations would add up their errors."""
    ticks_per_frame = 1000 / speed / _GIF_TICK
    return round(frame * ticks_per_frame) * _GIF_TICK


def mp4(pictures: Iterator[Image.Image], speed: float) -> bytes:
    """Return an MP4 of RGB pictures."""
    program = _ffmpeg()
    first = next(pictures)
    source = f"-f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -framerate {speed} -i -"
    target = f"-vf {_PAD_TO_EVEN_SIZE} -pix_fmt yuv420p -rc-lookahead {_LOOKAHEAD} film.mp4"
    command = [program, "-v", "error", *source.split(), *target.split()]
    with tempfile.TemporaryDirectory() as folder:
        log_path = Path(folder, "log")
        # If ffmpeg stops reading, its log says why.
        with (
            log_path.open("wb") as log,
            suppress(BrokenPipeError),
            subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stderr=log) as ffmpeg,
        ):
            assert ffmpeg.stdin is not None
            for picture in chain([first], pictures):
                ffmpeg.stdin.write(picture.tobytes())
        if ffmpeg.returncode != 0:
            complaint = log_path.read_text(errors="replace").strip()
            raise GpgmError(f"ffmpeg could not write the film: {complaint}")
        return Path(folder, "film.mp4").read_bytes()


def _ffmpeg() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError:
        raise GpgmError(
            "MP4 needs one more package: pip install imageio-ffmpeg. GIF and HTML need none."
        ) from None
    return str(get_ffmpeg_exe())
