"""The offline player puts together exactly the figures that it was given."""

import json

from gpgm_core.exports.player import player_page
from gpgm_core.figures import comparison, on_screen
from gpgm_core.figures.consensus import consensus
from gpgm_core.viewing.view import View

from ..support import finished_run, finished_study

SIZE = (800, 500)


def test_every_frame_has_its_own_curves_and_hovers(page, workspace, tmp_path):
    run = finished_run(workspace)
    figures = comparison.frames(run, View.of(changes=True), SIZE, [0, 1, 2])
    figures += comparison.frames(run, View.of(min_strength=5, program=(1, 1)), SIZE, [1])
    figures.append(consensus(finished_study(workspace), View(), SIZE))
    path = tmp_path / "a.html"
    path.write_bytes(player_page("a", figures, SIZE, 4))
    page.goto(path.as_uri())
    built = page.evaluate("JSON.stringify(figures.map(build))")
    expected = json.dumps([on_screen.standalone(figure, SIZE[0]) for figure in figures])
    assert json.loads(built) == json.loads(expected)
