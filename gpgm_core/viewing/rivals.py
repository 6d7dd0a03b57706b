"""Carrying a view over to the right side of a comparison.

A view numbers the left tree's positions. Another tree may give the same place another number, or
lack it, so positions are carried over by their paths.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gpgm_core.analysis import queries
from gpgm_core.errors import GpgmError
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing import generations, selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


class RivalView(NamedTuple):
    run: Run
    view: View
    remarks: list[str]  # on whatever differs from the left side


def rival_view(run: Run, view: View) -> RivalView:
    """Return the run on the right, with the view that shows the same of it as of the left."""
    rival, result = selection.rival_of(run, view)
    carried = view.but(generation=result.generation, program=(), position=None, edge=(), given=None)
    remarks = []

    try:
        carried = _with_selection(carried, run, view, rival.prototype)
    except GpgmError as error:
        remarks.append(f"Nothing is selected here. {error}")

    if view.given:
        try:
            evidence = queries.evidence_in(view.given, run.prototype)
            terms = [_term(run.prototype, rival.prototype, *fixed) for fixed in evidence.items()]
        except GpgmError as error:
            remarks.append(f"No query here. {error}")
        else:
            carried = carried.but(given=",".join(terms))
            if any(_place(run.prototype, rival.prototype, each) != each for each in evidence):
                remarks.append(f"the same places as {view.given} on the left")

    if view.stability:
        left_generation = run.result(view.generation).generation
        if generations.stability(run, left_generation) is None:
            carried = carried.but(stability=False)
            remarks.append("widths show strength, as on the left")
        elif generations.stability(rival, result.generation) is None:
            carried = carried.but(stability=False)
            remarks.append("not bootstrapped yet, so widths show strength, unlike on the left")
            remarks.append("to bootstrap it, show it on the left first")
    return RivalView(rival, carried, remarks)


def _with_selection(carried: View, run: Run, view: View, right: Prototype) -> View:
    if view.edge:
        return carried.but(edge=_numbers(run.prototype, right, selection.pair_of(run, view)))
    if view.position is not None:
        position = selection.position_of(run, view.position)
        return carried.but(position=_place(run.prototype, right, position) + 1)
    return carried


def _numbers(left: Prototype, right: Prototype, positions: Sequence[int]) -> tuple[int, ...]:
    return tuple(_place(left, right, position) + 1 for position in positions)


def _place(left: Prototype, right: Prototype, position: int) -> int:
    """Return the right tree's position at the place of one of the left's."""
    path = left.paths[position]
    if path in right.paths:
        return right.paths.index(path)
    lacking = "a fitness node" if path == FITNESS else f"the left's position {position + 1}"
    raise GpgmError(f"This tree lacks {lacking}.")


def _term(left: Prototype, right: Prototype, position: int, state: int) -> str:
    """Spell a fixed state of the left tree as evidence about the right one."""
    place = _place(left, right, position)
    symbol = left.states[position][state]
    if left.paths[position] == FITNESS and left.classes != right.classes:
        raise GpgmError(f"This run has {right.classes} fitness classes, not {left.classes}.")
    if symbol not in right.states[place]:
        label = left.labels[position][state]
        raise GpgmError(f"This tree has no {label} at the left's position {position + 1}.")
    return queries.term_for(right, place, right.states[place].index(symbol))
