"""Negative generations, which count back from the last finished one as Python's indices do.

No stored generation has a negative number of its own, because every reader refuses one.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from gpgm_core.errors import GpgmError, counted
from gpgm_core.viewing.studies import ensemble
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study


def generation_of(run: Run, generation: Any) -> int:
    """Return the number of the finished generation that a user means. None means the last."""
    if generation is None:
        return run.result().generation
    if not isinstance(generation, Integral):
        raise GpgmError(f"A generation should be a whole number (got {generation!r}).")
    number = _number_in(run, View(), int(generation))
    return run.result(number).generation


def without_negative_generations(subject: Stored, view: View) -> View:
    """Return the view, with each negative generation replaced by the one that it stands for."""
    if not isinstance(subject, Run | Study):
        return view

    changes: dict[str, Any] = {}
    if view.generation is not None:
        changes["generation"] = _number_in(subject, view, view.generation)
    if min(view.generations, default=0) < 0:
        steps = _finished_steps(subject, view)
        changes["generations"] = tuple(_among(steps, each, subject) for each in view.generations)
    if isinstance(subject, Run) and view.program:
        generation, number = view.program
        changes["program"] = _number_in(subject, view, generation), number
    if isinstance(subject, Run) and (view.versus_generation or 0) < 0:
        rival = subject if view.versus is None else Workspace.of(subject).run(view.versus)
        changes["versus_generation"] = generation_of(rival, view.versus_generation)
    return view.but(**changes)


def _number_in(subject: Run | Study, view: View, generation: int) -> int:
    if generation >= 0:
        return generation
    return _among(_finished_steps(subject, view), generation, subject)


def _among(steps: Sequence[int], generation: int, subject: Run | Study) -> int:
    if generation >= 0:
        return generation
    if -generation > len(steps):
        raise GpgmError(
            f"{subject.title} cannot go back to {generation}: "
            f"it has only {counted(len(steps), 'finished generation')}."
        )
    return steps[generation]


def _finished_steps(subject: Run | Study, view: View) -> Sequence[int]:
    """Return the generations that can be shown or, for a study aligned by fitness, the levels."""
    if isinstance(subject, Run):
        subject.result()  # This refuses a run with no finished generation.
        return subject.finished()
    if view.align != "generation":
        return ensemble(subject, view).steps

    slots = subject.finished or subject.slots()  # Some of a study's tables show unfinished runs.
    chosen = [slot for slot in slots if slot.treatment == view.treatment] or slots
    return sorted({number for slot in chosen if slot.run for number in slot.run.finished()})
