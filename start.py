"""Set gpgm up in ``.venv`` beside this file, then use it. Needs nothing but Python 3.11 or later.

python3 start.py [--port N ...]     open the dashboard
python3 start.py test [pytest's arguments]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
INTERRUPTED = 130  # the exit status that shells give a command stopped by Ctrl-C


def stamp_path(extras: str) -> Path:
    """Return the file that marks an installation of this checkout, with its present needs."""
    digest = hashlib.sha256()
    for name in ("requirements.txt", "pyproject.toml"):
        digest.update((ROOT / name).read_bytes())
    digest.update(f"{extras}{ROOT}".encode())
    return ENVIRONMENT / f"gpgm-{digest.hexdigest()[:16]}"


def install(extras: str) -> None:
    """Install the checkout, unless that was done since its requirements last changed."""
    stamp = stamp_path(extras)
    if stamp.exists() and PYTHON.exists():
        return
    print(
        f"Installing gpgm and its libraries into {ENVIRONMENT}. This takes a minute, once.",
        flush=True,
    )
    has_pip = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    if not has_pip:
        venv.create(ENVIRONMENT, with_pip=True)

    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    # Where a library's newest version has no wheel, as llvmlite's on Intel Macs, take an older one.
    pip.append("--prefer-binary")
    if "PYTHONDONTWRITEBYTECODE" not in os.environ:
        # Compiling each module on first use is quicker than compiling them all now.
        pip.append("--no-compile")
    if subprocess.call(pip, cwd=ROOT) != 0:
        sys.exit("The installation failed. Pip's message above says why.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        version = sys.version.split()[0]
        sys.exit(f"gpgm needs Python 3.11 or later, and this is {version}.")
    if arguments[:1] == ["test"]:
        # The tests start many processes, and without bytecode each would compile its imports.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        install("[test]")
        pytest = [str(PYTHON), "-m", "pytest", "--numprocesses=2", "--dist=worksteal"]
        return subprocess.call(pytest + arguments[1:], cwd=ROOT)
    install("")
    dashboard = [str(PYTHON), str(ROOT / "app.py")]
    return subprocess.call(dashboard + arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
