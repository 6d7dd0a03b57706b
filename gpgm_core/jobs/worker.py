"""The background process: ``python -m gpgm_core.jobs.worker WORKSPACE``. It ends when the queue is empty."""

import os
import sys

from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace.store import Workspace

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    Queue(Workspace(sys.argv[1])).drain()
