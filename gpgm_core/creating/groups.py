"""Finding the stored runs that one of a study's groups names."""

from fnmatch import fnmatchcase
from hashlib import sha256

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.workspace.manifest import Derived
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace


def matching_ids(
    workspace: Workspace, patterns: list[str], earlier_ids: tuple[str, ...] = ()
) -> tuple[str, ...]:
    """Return the ids of a group's earlier runs, and then of those that match these patterns.

    Each comes once, and an earlier run that has been deleted is dropped.
    """
    # Shorter names come first, so that seed2 is before seed10.
    runs = sorted(workspace.runs(), key=lambda run: (len(run.name), run.name))
    run_by_id = {run.id: run for run in runs}
    group = [run_by_id[run_id] for run_id in earlier_ids if run_id in run_by_id]
    for pattern in patterns or [""]:  # an empty group is refused, as no name is empty
        group += _matching(runs, str(pattern))
    _refuse_repeats(group)
    return tuple(dict.fromkeys(run.id for run in group))


def _matching(runs: list[Run], pattern: str) -> list[Run]:
    """Return the run with exactly this name, or else those that match it as a shell pattern."""
    matches = [run for run in runs if run.name == pattern]
    if not matches:
        matches = [run for run in runs if fnmatchcase(run.name, pattern)]
    if not matches:
        raise GpgmError(f"No run's name matches {excerpt(pattern)}.")

    # A second analysis of a run is not one more run, so it counts only if nothing else matches.
    originals = [run for run in matches if not isinstance(run.manifest.recipe.source, Derived)]
    return originals or matches


def _refuse_repeats(runs: list[Run]) -> None:
    """Refuse two runs with the same programs and settings.

    A seeded script that is run twice stores each run twice, and counting both would make any
    difference look significant.
    """
    run_by_fingerprint: dict[object, Run] = {}
    for run in runs:
        fingerprint = _fingerprint(run)
        if fingerprint is None:
            continue
        earlier = run_by_fingerprint.setdefault(fingerprint, run)
        if earlier != run:
            raise GpgmError(
                f"{excerpt(earlier.name)} and {excerpt(run.name)} hold the same programs, "
                "and would count twice. Leave one out of the group, or remove it with gpgm delete."
            )


def _fingerprint(run: Run) -> object | None:
    """Identify a run by its settings and its first and last populations, if those are stored."""
    ends = run.generations[:1] + run.generations[-1:]
    if not all(run.has_population(generation) for generation in ends):
        return None
    files = [run.population_path(generation) for generation in ends]
    digests = tuple(sha256(file.read_bytes()).digest() for file in files)
    recipe = run.manifest.recipe
    return digests, repr(recipe.values()), recipe.learning_seed
