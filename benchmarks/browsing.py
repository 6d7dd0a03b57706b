"""The server and the browser that the benchmarks of pages use."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import GPGM
from playwright.sync_api import Browser, sync_playwright

VIEWPORT = {"width": 1440, "height": 900}


@contextmanager
def serving(workspace: Path | None) -> Iterator[str]:
    """Serve a workspace, or else the default one, and yield its address."""
    command = [*GPGM, "serve", "--no-browser", "--port=0"]
    if workspace:
        command.append(f"--workspace={workspace}")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stdout.readline()  # "gpgm is at ADDRESS with ..."
            yield greeting.split()[3]
        finally:
            server.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
