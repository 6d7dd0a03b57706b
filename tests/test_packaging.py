import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from gpgm_core.creating.runs import create_evolved

from .support import ROOT, SMALL, finished_run, flags, serving, wait_for

pytestmark = pytest.mark.processes


@pytest.mark.long
def test_an_installed_copy_runs_jobs_and_serves_its_assets(tmp_path, workspace):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source],
        check=True,
    )
    shutil.rmtree(source)
    assert {path.name for path in site.iterdir() if "." not in path.name} == {
        "bin",
        "gpgm_app",
        "gpgm_core",
    }

    # Compiling every kernel again would show nothing more, so the copy gets the checkout's.
    finished_run(workspace)
    for compiled in ROOT.glob("gpgm_core/*/__pycache__/*.nb[ic]"):
        target = site / compiled.relative_to(ROOT)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(compiled, target)

    command = [shutil.which("gpgm", path=site / "bin")]
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    output = subprocess.check_output(
        [*command, "run", "--workers=1", *flags(SMALL)],
        cwd=tmp_path,
        env=outside["env"] | {"NUMBA_DEBUG_CACHE": "1"},
        text=True,
    )
    used = re.findall(r"\[cache\] data (?:loaded from|saved to) '(.*)'", output)
    packages = {Path(kernel).parents[1] for kernel in used}
    assert site / "gpgm_core" / "networks" in packages
    assert {package.parents[1] for package in packages} == {site}
    waiting = create_evolved(workspace, "waiting", SMALL)
    with serving(workspace, command, **outside) as address:
        for asset in (ROOT / "assets").iterdir():
            with urllib.request.urlopen(f"{address}assets/{asset.name}") as response:
                assert response.read() == asset.read_bytes()
        wait_for(lambda: len(waiting.finished()) == 6)
