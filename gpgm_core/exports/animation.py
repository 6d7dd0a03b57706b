"""A run's networks, or a treatment's consensus networks, as a film or an offline player."""

from collections.abc import Callable, Iterator

from gpgm_core.errors import GpgmError
from gpgm_core.exports import films
from gpgm_core.exports.player import player_page
from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures import comparison, on_paper, on_screen
from gpgm_core.figures.consensus import consensus
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.viewing.studies import ensemble
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

MAX_FRAMES = 1001


def animate(
    subject: Run | Study,
    view: View,
    extension: str,
    report: Callable[[float], object],
) -> bytes:
    """Return a GIF, an MP4 or an HTML page, and tell ``report`` the share that is done."""
    generations = _generations(subject, view)
    size = size_of(view, NETWORK)

    def figures(area: Size) -> Iterator[Figure]:
        for done, generation in enumerate(generations):
            report(done / len(generations))
            yield _frame(subject, view, generation, area)

    if extension == "html":
        return player_page(subject.name, figures(on_screen.drawing_area(size)), size, view.speed)
    frames = figures(on_paper.drawing_area(size))
    if extension == "gif":
        return films.gif(on_paper.pictures(frames, size, dots=1), view.speed)
    return films.mp4(on_paper.pictures(frames, size, dots=2), view.speed)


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
