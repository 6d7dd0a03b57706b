"""Background workers as threads, for the tests that are not about processes.

A worker's process takes about three seconds to load its libraries and kernels, which is longer than
most tests' jobs take. A test that is marked ``processes`` gets real ones.
"""

import threading
from contextlib import contextmanager

from gpgm_core.jobs.queue import Queue
from gpgm_core.jobs.tasks import Tasks

SECONDS_TO_STOP = 5


def work(workspace, *task_keys):
    if task_keys:
        Tasks(workspace).perform_quietly(*task_keys)
    else:
        Queue(workspace).drain()


@contextmanager
def thread_workers(monkeypatch):
    """Jobs also use one core unless they ask for more, which spares them helper processes."""
    started = []

    def launch(workspace, *task_keys):
        thread = threading.Thread(target=work, args=(workspace, *task_keys), daemon=True)
        thread.start()
        started.append((workspace, thread))

    monkeypatch.setattr("gpgm_core.jobs.queue.launch", launch)
    monkeypatch.setattr("gpgm_core.jobs.tasks.launch", launch)
    monkeypatch.setattr("gpgm_core.settings._usable_cores", lambda: 1)
    yield
    for workspace, thread in started:
        if thread.is_alive():
            queue = Queue(workspace)
            for job in workspace.everything():
                queue.cancel(job)
            thread.join(SECONDS_TO_STOP)
