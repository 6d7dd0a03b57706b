"""Applying a view to a run: its filters, and the positions and generations that it names."""

from gpgm_core.analysis.result import Result
from gpgm_core.errors import GpgmError
from gpgm_core.trees.paths import Pair
from gpgm_core.viewing import blocks
from gpgm_core.viewing.generations import aligned
from gpgm_core.viewing.ranges import without_gaps
from gpgm_core.viewing.twins import twins_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

MAX_STRIP = 12


def filtered(run: Run, result: Result, view: View) -> Result:
    """Return a result with only the edges that the view shows."""
    if not view.is_filtered:
        return result
    shown = [
        edge
        for edge in result.edges
        if view.is_strong(edge.strength, edge.beyond_shape)
        and run.prototype.edge_type(*edge.pair) not in view.hide
    ]
    if view.edges == "favoured":
        twins = twins_of(run, result.generation)
        shown = [edge for edge in shown if twins.is_favoured(edge.pair)]
    return result.model_copy(update={"edges": tuple(shown)})


def chosen(run: Run, result: Result, view: View) -> Result:
    """Return a result with the view's choice of edges, whatever its other filters hide."""
    return filtered(run, result, View().but(edges=view.edges))


def changes(run: Run, earlier: Result, now: Result, view: View) -> tuple[set[Pair], set[Pair]]:
    """Return the edges gained and lost.

    Each is shown in one generation, and is not among the chosen edges of the other.
    """
    gained = filtered(run, now, view).pairs - chosen(run, earlier, view).pairs
    lost = filtered(run, earlier, view).pairs - chosen(run, now, view).pairs
    return gained, lost


def history(run: Run, view: View) -> list[Result]:
    """Return every finished generation, filtered."""
    return [filtered(run, result, view) for result in run.results()]


def position_of(run: Run, number: int | None) -> int:
    if number is None or not 1 <= number <= len(run.prototype):
        raise GpgmError(f"Choose a position from 1 to {len(run.prototype)}.")
    return number - 1


def pair_of(run: Run, view: View) -> Pair:
    if len(set(view.edge)) != 2:
        raise GpgmError("Choose an edge, as two different positions.")
    first, second = sorted(position_of(run, number) for number in view.edge)
    return first, second


def program_of(run: Run, view: View) -> list[int]:
    """Return the state that the view's program has at each position."""
    generation, number = view.program
    run.result(generation)  # refuses a generation that is not finished
    rows = aligned(run, generation).rows
    if not 1 <= number <= len(rows):
        unit = run.outline.unit.capitalize()
        raise GpgmError(
            f"{unit} {generation} has programs 1 to {len(rows)}, and no program {number}."
        )
    return rows[number - 1].tolist()


def rival_of(run: Run, view: View) -> tuple[Run, Result]:
    """Return the run and the generation to compare with.

    By default that is another run's same generation, or the latest before it that it has. Within
    one run it is the first.
    """
    rival = run if view.versus is None else Workspace.of(run).run(view.versus)
    if view.versus_generation is not None:
        return rival, rival.result(view.versus_generation)
    current = run.result(view.generation).generation
    finished = rival.finished()
    reached = [generation for generation in finished if generation <= current]
    if reached and rival != run:
        return rival, rival.result(reached[-1])
    return rival, rival.result(min(finished, default=None))


def control_of(run: Run, name: str) -> Run:
    control = Workspace.of(run).run(name)
    if control.outline.unit != run.outline.unit:
        raise GpgmError(
            f"{control.title} has {control.progress_unit}, "
            f"so it cannot be the control of one with {run.progress_unit}."
        )
    return control


def strip_of(run: Run, view: View) -> list[int]:
    """Return the view's generations, or as in the paper the first, one at a third, and the last."""
    finished = run.finished()
    listed = without_gaps(view.generations, finished)
    if len(listed) > MAX_STRIP:
        raise GpgmError(f"A strip has at most {MAX_STRIP} {run.progress_unit}.")
    if listed:
        return listed
    third = (len(finished) - 1) // 3
    return sorted({finished[0], finished[third], finished[-1]})


def check(run: Run, view: View) -> None:
    """Refuse a view that names a generation, position, program, symbol or control not there."""
    run.result(view.generation)
    blocks.check(run, view)
    if view.position is not None:
        position_of(run, view.position)
    if view.edge:
        pair_of(run, view)
    if view.program:
        program_of(run, view)
    if view.control is not None:
        control_of(run, view.control)
