import os
import shutil
import subprocess
import sys
import urllib.request

from gpgm_core.creating.runs import create_evolved

from .support import ROOT, SMALL, flags, serving, wait_for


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

    command = [shutil.which("gpgm", path=site / "bin")]
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    subprocess.run([*command, "run", "--workers=1", *flags(SMALL)], check=True, **outside)
    assert list(site.glob("gpgm_core/networks/__pycache__/*.nbi")), (
        "the installed kernels were not the ones used"
    )
    waiting = create_evolved(workspace, "waiting", SMALL)
    with serving(workspace, command, **outside) as address:
        for asset in (ROOT / "assets").iterdir():
            with urllib.request.urlopen(f"{address}assets/{asset.name}") as response:
                assert response.read() == asset.read_bytes()
        wait_for(lambda: len(waiting.finished()) == 6)
