"""Numba compiles a kernel again when its own file changes, but not when one that it calls does."""

from contextlib import suppress
from pathlib import Path


def forget_stale(package: str) -> None:
    """Delete the kernels that were compiled before any file of this package last changed."""
    with suppress(OSError):
        changed = max(path.stat().st_mtime for path in Path(package).parent.glob("*.py"))
        for index in Path(package).parent.glob("__pycache__/*.nbi"):
            if index.stat().st_mtime < changed:
                index.unlink()
