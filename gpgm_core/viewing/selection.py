"""Applying a view to a run: its filters, and the positions and program that it names."""

from functools import lru_cache

from gpgm_core.analysis.aligned import AlignedPopulation
from gpgm_core.analysis.generation import Result
from gpgm_core.errors import GpgmError
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

Pairs = set[tuple[int, int]]

MAX_STRIP = 12


def filtered(result: Result, prototype: Prototype, view: View) -> Result:
    """Return a result with only the edges that the view shows."""
    if not view.is_filtered:
        return result
    strong = (edge for edge in result.edges if view.is_strong(edge.strength, edge.beyond_shape))
    edges = tuple(edge for edge in strong if prototype.edge_type(*edge.pair) not in view.hide)
    return result.model_copy(update={"edges": edges})


def changes(earlier: Result, now: Result, prototype: Prototype, view: View) -> tuple[Pairs, Pairs]:
    """Return the edges gained and lost: shown in one generation, and absent from the whole of the other."""
    return filtered(now, prototype, view).pairs - earlier.pairs, filtered(
        earlier, prototype, view
    ).pairs - now.pairs


def history(run: Run, view: View) -> list[Result]:
    """Return every finished generation, filtered."""
    return [filtered(result, run.prototype, view) for result in run.results()]


@lru_cache(maxsize=4)
def aligned(run: Run, generation: int) -> AlignedPopulation:
    return AlignedPopulation(
        run.analyser.focused(run.population(generation)),
        run.prototype,
        run.outline.higher_is_better,
    )


@lru_cache(maxsize=4)
def model(run: Run, generation: int) -> Model:
    found = aligned(run, generation)
    table = Table.of(found.rows, list(map(len, run.prototype.states)), found.population.copies)
    return Model(
        table,
        [edge[:2] for edge in run.result(generation).edges],
        run.analyser.learning.sample_size,
    )


def stability(run: Run, generation: int) -> dict[tuple[int, int], float] | None:
    """Return the share of bootstrap resamples that had each edge, if that has been computed."""
    if (table := run.check("stability", generation)) is None:
        return None
    return {
        (a - 1, b - 1): share
        for a, b, share in zip(table["first"], table["second"], table["stability"], strict=True)
    }


def position_of(run: Run, number: int | None) -> int:
    if number is None or not 1 <= number <= len(run.prototype):
        raise GpgmError(f"Choose a position from 1 to {len(run.prototype)}.")
    return number - 1


def pair_of(run: Run, view: View) -> tuple[int, int]:
    if len(set(view.edge)) != 2:
        raise GpgmError("Choose an edge, as two different positions.")
    first, second = sorted(position_of(run, number) for number in view.edge)
    return first, second


def program_of(run: Run, view: View) -> list[int]:
    """Return the state that the view's program has at each position."""
    generation, number = view.program
    rows = aligned(run, run.result(generation).generation).rows
    if not 1 <= number <= len(rows):
        raise GpgmError(
            f"Generation {generation} has programs 1 to {len(rows)}, and no program {number}."
        )
    return rows[number - 1].tolist()


def rival_of(run: Run, view: View) -> tuple[Run, Result]:
    """Return the run and the generation to compare with."""
    other = run if view.versus is None else Workspace.of(run).run(view.versus)
    if view.versus_generation is not None:
        return other, other.result(view.versus_generation)
    finished, current = other.finished(), run.result(view.generation).generation
    reached = [generation for generation in finished if generation <= current and other != run]
    return other, other.result(max(reached, default=finished[0] if finished else None))


def strip_of(run: Run, view: View) -> list[int]:
    """Return the view's generations, or the first, the last and one a third of the way, as in the paper."""
    finished = run.finished()
    if len(view.generations) > MAX_STRIP:
        raise GpgmError(f"A strip has at most {MAX_STRIP} generations.")
    return list(view.generations) or sorted(
        {finished[0], finished[(len(finished) - 1) // 3], finished[-1]}
    )


def check(run: Run, view: View) -> None:
    """Refuse a view that names a generation, position or program that is not there."""
    run.result(view.generation)
    if view.position is not None:
        position_of(run, view.position)
    if view.edge:
        pair_of(run, view)
    if view.program:
        program_of(run, view)
