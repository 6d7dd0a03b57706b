"""Animations show what single figures do, and store or draw what repeats only once."""

import io
import itertools
import weakref
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from gpgm_core.cli import exporting
from gpgm_core.errors import GpgmError
from gpgm_core.exports import films
from gpgm_core.exports.content import export
from gpgm_core.exports.player import player_page
from gpgm_core.figures import comparison, on_paper
from gpgm_core.figures.paper_frame import fonts_for
from gpgm_core.viewing.view import View

from .support import finished_run, finished_study

SIZE = (501, 333)
FONTS = fonts_for(SIZE[0])


@pytest.fixture
def figures(workspace):
    return comparison.frames(finished_run(workspace), View(), SIZE, [0, 1])


@pytest.mark.parametrize("dots", [1, 2])
def test_a_frame_is_the_picture_that_its_figure_has_alone(figures, dots):
    first, second = figures
    shown = [first, replace(first, title="Short"), second]
    pictures = on_paper.pictures(shown, SIZE, dots, FONTS, margins=(0, 0))
    for figure, picture in zip(shown, pictures, strict=True):
        alone = on_paper.to_file([on_paper.Panel(figure, 0, 0, SIZE, FONTS)], "png", dots)
        assert np.array_equal(picture, Image.open(io.BytesIO(alone)).convert("RGB"))


def test_a_new_title_does_not_redraw_the_marks(figures, monkeypatch):
    drawn = []
    monkeypatch.setattr(on_paper, "draw_mark", lambda _axes, mark: drawn.append(mark))
    shown = [figures[0], replace(figures[0], title="Next")]
    list(on_paper.pictures(shown, SIZE, 1, FONTS, margins=(0, 0)))
    assert drawn == figures[0].marks


def moving_square(places):
    for place in places:
        picture = Image.new("RGB", (41, 30), "white")
        picture.paste((8 * place, 90, 200), (place, 5, place + 6, 11))
        yield picture


def test_a_gif_gives_back_its_pictures_on_time():
    places = [0, 9, 9, 20, 3, 4]
    with Image.open(io.BytesIO(films.gif(moving_square(places), speed=3))) as gif:
        assert gif.info["loop"] == 0
        durations = []
        for frame, picture in zip(ImageSequence.Iterator(gif), moving_square(places), strict=True):
            assert np.array_equal(frame.convert("RGB"), picture)
            durations.append(frame.info["duration"])
    assert durations == [330, 340, 330, 330, 340, 330]


@pytest.mark.parametrize("encode", [films.gif, films.mp4])
def test_a_film_does_not_keep_its_pictures(encode):
    references = []

    def watched():
        for picture in moving_square(range(12)):
            references.append(weakref.ref(picture))
            assert sum(reference() is not None for reference in references) <= 3
            yield picture

    encode(watched(), 4)
    assert len(references) == 12


def test_an_mp4_lasts_as_long_as_its_speed_says(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_bytes(films.mp4(moving_square(range(10)), speed=2.5))
    assert next(imageio_ffmpeg.read_frames(str(path)))["duration"] == pytest.approx(4)


def test_a_failure_of_ffmpeg_is_explained():
    pictures = (Image.new("RGB", (400, 300)) for _ in range(5))
    with pytest.raises(GpgmError, match=r"ffmpeg could not write the film: \S"):
        films.mp4(pictures, speed=-1)


def test_a_page_stores_a_repeated_network_once(figures):
    retitled = [replace(figures[0], title=f"Generation {number}") for number in range(21)]
    one = player_page("a", retitled[:1], SIZE, 4)
    many = player_page("a", retitled, SIZE, 4)
    assert len(many) - len(one) < 20 * 400


@pytest.mark.parametrize("extension", ["html", "gif"])
def test_a_study_reports_each_frame(workspace, extension):
    shares = []
    view = View.of(generations=(0, 1), width=400)
    export(finished_study(workspace), "animation", extension, view, shares.append)
    assert shares == [0, 0.5]


@pytest.mark.parametrize(
    ("pace", "expected"), [(0.1, None), (20, "20 more seconds"), (300, "5 more minutes")]
)
def test_a_long_export_says_once_how_long_it_needs(cli, workspace, monkeypatch, pace, expected):
    finished_run(workspace)
    first_frame_done = 1000  # A slow start must not count.
    clock = itertools.chain([0], itertools.count(first_frame_done, pace))
    monkeypatch.setattr(exporting, "monotonic", lambda: next(clock))
    output = cli("export", "small", "animation", "--generations=0,1,2", "--out=a.html")
    assert output.count("At this pace") == (1 if expected else 0)
    assert expected is None or expected in output
