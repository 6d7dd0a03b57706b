"""What a run, a study or a sampling says of itself in its repr.

A repr is asked for at any moment, so these read only a few small files, compute nothing and never
raise.
"""

import os
from typing import NamedTuple

from gpgm_core.errors import counted, describe, shortened
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study

_LONGEST_LIST = 300  # letters
_MOST_RUNS_TO_READ = 500  # To find its own runs, a study reads all those in the workspace.


class Summary(NamedTuple):
    """``brief`` fits in a line, and ``facts`` fill a notebook's table."""

    name: str
    brief: str
    facts: dict[str, str]


def summary_of(stored: Stored) -> Summary:
    name = stored.id
    try:
        name = stored.name
        current = stored.now()
        if isinstance(current, Run):
            return _of_run(current)
        if isinstance(current, Study):
            return _of_study(current)
        return _of_sampling(current)
    except Exception as error:  # A notebook would show a traceback in place of the object.
        if not os.path.exists(stored.manifest_path):  # noqa: PTH110 (this one never raises)
            return Summary(name, "deleted", {"State": "deleted"})
        return Summary(name, "unreadable", {"State": "unreadable", "Cause": describe(error)})


def _of_run(run: Run) -> Summary:
    finished = run.finished()
    progress = _progress(len(finished), len(run.generations), run.outline.unit)
    if run.is_recording():
        progress += ", still being recorded"
    facts = {"Source": run.describe(), "Progress": progress}
    if finished:
        latest = run.result(finished[-1])
        found = f"{counted(len(latest.edges), 'edge')} on {counted(len(run.prototype), 'position')}"
        if latest.best_fitness is not None:
            found += f", best fitness {latest.best_fitness:.5g} ({run.outline.better} is better)"
        facts[run.outline.title(latest.generation)] = found
    return Summary(run.name, f"{progress}: {run.describe()}", facts)


def _of_study(study: Study) -> Summary:
    brief = study.manifest.describe()
    treatments = shortened(", ".join(study.manifest.labels), _LONGEST_LIST)
    facts = {"Design": brief, "Treatments": treatments}
    stored_runs = sum(1 for _ in (study.root / Run.shelf).glob("*"))
    if stored_runs <= _MOST_RUNS_TO_READ:
        slots = study.slots()
        finished = [slot for slot in slots if slot.run and slot.run.is_finished()]
        facts["Progress"] = _progress(len(finished), len(slots), "run")
        brief += f", {facts['Progress']}"
    return Summary(study.name, brief, facts)


def _of_sampling(sampling: Sampling) -> Summary:
    done, total = sampling.progress()
    progress = _progress(total if sampling.is_finished() else done, total, "iteration")
    facts = {"Samples": sampling.describe(), "Progress": progress}
    return Summary(sampling.name, f"{sampling.describe()}, {progress}", facts)


def _progress(done: int, total: int, unit: str) -> str:
    if done == total:
        return f"{counted(total, unit)} finished"
    return f"{done:,} of {counted(total, unit)} finished"
