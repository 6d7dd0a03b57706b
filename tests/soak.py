"""Kill gpgm at random moments, and check that the result is the same and no process is left.

``python -m tests.soak`` does so 50 times. The test suite does it a few times.
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gpgm_core.creating.runs import create_evolved
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace.store import Workspace

from .support import GPGM, SMALL, new_study, serving, stored_files, wait_for, workers_of

VICTIMS = ("command", "worker", "server")
JOBS = {
    "run": lambda workspace: create_evolved(workspace, "job", SMALL | {"generations": 40}),
    "study": lambda workspace: new_study(workspace, "job", generations=10),
    "sampling": lambda workspace: create_sampling(
        workspace, "job", None, {"iterations": 400_000, "plain": True}
    ),
}


def outcome(kind, job):
    if kind == "study":
        return [stored_files(run) for *_, run in job.now().slots()]
    return stored_files(job.now()) if kind == "run" else job.summary()


def uninterrupted(kind, folder):
    workspace = Workspace(folder)
    Queue(workspace).execute(job := JOBS[kind](workspace), 1, lambda _: None)
    return outcome(kind, job)


def kill(process):
    """Kill one process, and wait for its helpers to notice."""
    with suppress(psutil.NoSuchProcess):
        helpers = process.children(recursive=True)
        process.kill()
        wait_for(lambda: not any(map(is_alive, helpers)), 30)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def interrupted(kind, victim, folder, rng):
    """Return the job's result, and whether the kill came before its end."""
    workspace = Workspace(folder)
    queue, job = Queue(workspace), JOBS[kind](workspace)
    moment = rng.uniform(0, 0.7) * job.progress()[1]

    def wait_for_the_moment():
        wait_for(lambda: job.now().progress()[0] >= moment)
        time.sleep(rng.uniform(0, 0.05))

    if victim == "command":
        command = [*GPGM, "resume", "job", "--workers=2", f"--workspace={folder}"]
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            wait_for_the_moment()
            kill(process)
    elif victim == "worker":
        queue.submit(job, 2)
        wait_for_the_moment()
        for worker in workers_of(workspace):
            kill(worker)
    else:
        with serving(
            workspace
        ):  # starts the job, as it looks interrupted, and is killed on leaving
            wait_for_the_moment()
    early = not job.now().is_finished()
    if victim != "server":
        wait_for(lambda: queue.status(job).state in ("interrupted", "finished"))
        queue.execute(job, 1, lambda _: None)
    wait_for(lambda: queue.status(job).state == "finished" and not workers_of(workspace))
    return outcome(kind, job), early


def main(rounds, folder):
    rng, hits = random.Random(0), 0
    expected = {kind: uninterrupted(kind, folder / kind) for kind in JOBS}
    for number in range(rounds):
        kind, victim = list(JOBS)[number % 3], VICTIMS[number // 3 % 3]
        found, early = interrupted(kind, victim, folder / str(number), rng)
        assert found == expected[kind], f"round {number}: killing the {victim} changed the {kind}"
        hits += early
    print(f"All {rounds} ended with the uninterrupted result.")
    print(f"{hits} of the kills came before the job's end.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 50, Path(scratch))
