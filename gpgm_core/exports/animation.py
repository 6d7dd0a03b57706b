"""A run's networks, or a treatment's consensus networks, as a film or an offline player."""

from collections.abc import Callable, Iterator
from functools import partial

from gpgm_core.errors import GpgmError
from gpgm_core.exports import films
from gpgm_core.exports.grids import single_panel
from gpgm_core.exports.player import player_page
from gpgm_core.exports.sheets import NETWORK, size_of
from gpgm_core.figures import comparison, on_paper, on_screen
from gpgm_core.figures.adjusting import adjusted
from gpgm_core.figures.consensus import consensus
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.on_paper import Panel
from gpgm_core.figures.paper_frame import PADDING
from gpgm_core.viewing.ranges import without_gaps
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
    width, height = map(round, size_of(view, NETWORK))

    def figures(area: Size) -> Iterator[Figure]:
        for done, generation in enumerate(generations):
            report(done / len(generations))
            yield adjusted(_frame(subject, view, generation, area), view)

    if extension == "html":
        size = width, height
        drawn = figures(on_screen.drawing_area(size))
        return player_page(subject.name, drawn, size, view.speed, view.font_size)

    panel = _panel_for_all(subject, view, generations, (width, height))
    height = round(panel.size[1])
    frames = figures((width - 2 * PADDING, height - round(sum(panel.margins))))
    dots = 1 if extension == "gif" else 2
    pictures = on_paper.pictures(frames, (width, height), dots, panel.fonts, panel.margins)
    encode = films.gif if extension == "gif" else films.mp4
    return encode(pictures, view.speed)


def _panel_for_all(subject: Run | Study, view: View, generations: list[int], size: Size) -> Panel:
    """Return the panel of the sampled frame with the most text. The tree then keeps still."""
    sampled = {generations[0], generations[len(generations) // 2], generations[-1]}
    panels = []
    for generation in sorted(sampled):
        drawing = partial(_frame, subject, view, generation)
        panels += single_panel(drawing, view.but(title=None), size)
    return max(panels, key=lambda panel: sum(panel.margins))


def _generations(subject: Run | Study, view: View) -> list[int]:
    """Return the generations that the view asks for, or else all of them."""
    # Both branches refuse a subject that has nothing to show yet.
    if isinstance(subject, Study):
        available = ensemble(subject, view).steps
    else:
        available = subject.finished() or [subject.result().generation]
    generations = without_gaps(view.generations, available) or available
    if len(generations) > MAX_FRAMES:
        raise GpgmError(
            f"An animation has at most {MAX_FRAMES:,} frames. Choose some with --generations."
        )
    return list(generations)


def _frame(subject: Run | Study, view: View, generation: int, area: Size) -> Figure:
    if isinstance(subject, Study):
        frame_view = view.but(generation=generation)
        return consensus(subject, frame_view, area)
    return comparison.frames(subject, view, area, [generation])[0]
