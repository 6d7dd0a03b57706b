"""The background process: ``python -m gpgm_core.jobs.worker WORKSPACE [TASK]``.

It performs one task or, given none, works until the queue is empty.
"""

import gc
import os
import sys

from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace.store import Workspace

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    root, *task_keys = sys.argv[1:]
    workspace = Workspace(root)
    if task_keys:
        from gpgm_core.jobs.tasks import Tasks  # slow to load, because it brings every export

        Tasks(workspace).perform(task_keys[0])
    else:
        Queue(workspace).drain()
    gc.freeze()  # spares half a second of collecting Numba's objects on the way out
