"""What ten times the runs, or ten times the generations, costs in CPU time. Needs Unix.

The runs are tiny, so that the work of keeping them shows beside the work of learning them.
"""

import resource
import shutil
import tempfile
from collections.abc import Callable
from functools import partial

from gpgm_core.creating.runs import create_evolved
from gpgm_core.creating.studies import StudyRequest, check_study, create_study
from gpgm_core.figures import curves
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

TINY = {"population": 10, "generations": 1, "max_depth": 1, "positions": 3}


def cpu_seconds() -> float:
    """Return the CPU time of this process, and of its children that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def cost(work: Callable[[], object], repeats: int = 1) -> float:
    start = cpu_seconds()
    for _ in range(repeats):
        work()
    return (cpu_seconds() - start) / repeats


def finish(job: Job) -> None:
    Queue(Workspace.of(job)).execute(job, 1, lambda _: None)


def study(workspace: Workspace, runs: int) -> float:
    request = StudyRequest("study", runs, TINY, {"treatment": ["crossover"]})
    created = create_study(workspace, check_study(workspace, request))
    return cost(partial(finish, created))


def finding(workspace: Workspace, runs: int) -> float:
    for number in range(runs):
        create_evolved(workspace, f"run {number}", TINY)
    workspace.run("run 0")
    return cost(partial(workspace.run, "run 0"), repeats=200)


def computing(workspace: Workspace, generations: int) -> float:
    run = create_evolved(workspace, "run", TINY | {"generations": generations - 1})
    return cost(partial(finish, run))


def long_run(workspace: Workspace, generations: int) -> Run:
    """Return a run that has the same network in every generation, which is quick to make."""
    short = create_evolved(workspace, "short", TINY)
    finish(short)
    result = short.result(0)
    run = create_evolved(workspace, "long", TINY | {"generations": generations - 1})
    for generation in run.generations:
        renumbered = result.model_copy(update={"generation": generation})
        run.network_path(generation).write_text(renumbered.model_dump_json())
    return run


def curve(workspace: Workspace, generations: int) -> float:
    draw = partial(curves.fitness, long_run(workspace, generations), View())
    draw()
    return cost(draw, repeats=10)


def in_new_workspace(measure: Callable[[Workspace, int], float], size: int) -> float:
    folder = tempfile.mkdtemp()
    try:
        return measure(Workspace(folder), size)
    finally:
        shutil.rmtree(folder)


def main() -> None:
    in_new_workspace(study, 2)  # loads the kernels
    in_new_workspace(computing, 2)
    cases = [
        ("Finding a run by name", finding, 30, "runs"),
        ("Drawing a curve again", curve, 500, "generations"),
        ("Computing a study", study, 30, "runs"),
        ("Computing a run", computing, 50, "generations"),
    ]
    for title, measure, size, unit in cases:
        small = in_new_workspace(measure, size)
        large = in_new_workspace(measure, 10 * size)
        print(
            f"{title}, {size:,} and {10 * size:,} {unit}: "
            f"{small:.3g} and {large:.3g} CPU s, {large / small:.1f} times",
            flush=True,
        )


if __name__ == "__main__":
    main()
