"""Starting a worker, as a detached process that outlives the page and the server."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from gpgm_core.workspace.store import Workspace

_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {
        "creationflags": subprocess.CREATE_NO_WINDOW
        | subprocess.CREATE_NEW_PROCESS_GROUP
        | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    }


def launch(workspace: Workspace, *arguments: str) -> None:
    """Start ``jobs.worker`` on a workspace, from the same copy of gpgm that this process uses."""
    search_path = [str(Path(__file__).parents[2])]
    if inherited := os.environ.get("PYTHONPATH"):
        search_path.append(inherited)
    with (workspace.root / "jobs" / "worker.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gpgm_core.jobs.worker", workspace.root, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
            **_DETACHED,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
