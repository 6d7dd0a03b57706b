"""What a deletion takes with it, and what it does to the things that stay."""

from collections.abc import Sequence

from gpgm_core.errors import counted
from gpgm_core.workspace.files import is_readable
from gpgm_core.workspace.manifest import Derived, RunManifest
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study


def runs_deleted_with(workspace: Workspace, chosen: Sequence[Stored]) -> list[Run]:
    """Return the runs that the chosen studies made, apart from those that another one groups.

    A study that cannot be read takes no run with it, as it is deleted for its damage alone.
    """
    studies = workspace.studies()
    chosen_ids = {stored.id for stored in chosen} & {study.id for study in studies}
    staying = [study for study in studies if study.id not in chosen_ids]
    grouped = {run_id for study in staying for run_id in study.manifest.grouped}
    runs = workspace.runs()
    for stored, _, _ in workspace.unreadable():
        if isinstance(stored, Run) and is_readable(RunManifest.read, stored.manifest_path):
            runs.append(stored)
    return [run for run in runs if run.owner_id in chosen_ids and run.id not in grouped]


def deletion_warnings(workspace: Workspace, chosen: Sequence[Stored]) -> list[str]:
    """Return a message for each study or unfinished analysis that needs what is to be deleted."""
    doomed = {stored.id for stored in (*chosen, *runs_deleted_with(workspace, chosen))}
    warnings = []
    for study in workspace.studies():
        if study.id not in doomed:
            warnings += _losses_of(study, doomed)
    for run in workspace.runs():
        if run.id not in doomed and _still_to_pool(run) & doomed:
            warnings.append(
                f"{run.title} has yet to pool these programs, and cannot be finished without them."
            )
    return warnings


def _losses_of(study: Study, doomed: set[str]) -> list[str]:
    slots = study.slots()
    losses = []
    for label in study.manifest.labels:
        runs = [slot.run for slot in slots if slot.treatment == label and slot.run]
        lost = sum(run.id in doomed for run in runs)
        if not lost:
            continue
        if lost == len(runs):
            losses.append(f"{study.title} is left with no run in {label!r}.")
        else:
            losses.append(f"{study.title} loses {counted(lost, 'run')} from {label!r}.")
    return losses


def _still_to_pool(run: Run) -> set[str]:
    """Return the ids of the runs whose programs this one has not taken yet."""
    source = run.manifest.recipe.source
    if run.settled or not isinstance(source, Derived):
        return set()
    return {*source.origins, *source.cut_by}
