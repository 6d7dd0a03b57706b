"""Set gpgm up in ``.venv`` beside this file, then use it. Needs nothing but Python 3.11 or later.

python3 start.py [--port N ...]     open the dashboard
python3 start.py test [pytest's arguments]
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def install(extras: str) -> None:
    """Install the checkout, unless that was done since its requirements last changed."""
    needs = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = (
        ENVIRONMENT / f"gpgm-{hashlib.sha256(needs + f'{extras}{ROOT}'.encode()).hexdigest()[:16]}"
    )
    if stamp.exists() and PYTHON.exists():
        return
    print(
        f"Installing gpgm and its libraries into {ENVIRONMENT}. This takes a minute, once.",
        flush=True,
    )
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if (
        not sys.dont_write_bytecode
    ):  # compiling each module on first use gets the dashboard up sooner
        pip.append("--no-compile")
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed. Pip's message above says why.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"gpgm needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call(
            [str(PYTHON), "-m", "pytest", "--numprocesses=2", "--dist=worksteal", *arguments[1:]],
            cwd=ROOT,
        )
    install("")
    return subprocess.call([str(PYTHON), str(ROOT / "app.py"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
