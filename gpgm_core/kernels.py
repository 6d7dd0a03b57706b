"""How functions are compiled, and how compiled code is kept up to date.

Numba is slow to import, so it is imported only when a function is decorated.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return compiled(no_cfunc_wrapper=True)(function)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like ``kernel``, with these of Numba's options.

    If no folder for the cache can be written to, each process compiles the function for itself.
    """
    from numba import njit

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError as error:
            if "no locator available" not in str(error):
                raise
        _warn_once_of_no_cache()
        return njit(nogil=True, **options)(function)

    return decorate


@cache
def _warn_once_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "gpgm has no writable folder for its compiled code, so it is slow to start. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function into the kernels that call it. It may not create or return an array.

    A helper counts no references to its arrays, which makes it quick to call. It has no compiled
    entry point for Python, which makes it quick to compile.
    """
    from numba.extending import register_jitable

    return register_jitable(_nrt=False, no_cfunc_wrapper=True)(function)


def inlined_helper(function: Callable[..., Any]) -> Any:
    """Compile a helper for a hot loop, so that calling it costs nothing.

    LLVM does the inlining, because Numba's own ``inline="always"`` is slower to compile.
    """
    from numba.extending import register_jitable

    return register_jitable(_nrt=False, no_cfunc_wrapper=True, forceinline=True)(function)


def forget_stale(package_file: str) -> None:
    """Delete the kernels that were compiled before any file of a package last changed.

    Numba compiles a kernel again when its own file changes, but not when the file of a function
    that it calls does.
    """
    folder = Path(package_file).parent
    with suppress(OSError):
        last_change = max(source.stat().st_mtime for source in folder.glob("*.py"))
        for cache_index in folder.glob("__pycache__/*.nbi"):
            if cache_index.stat().st_mtime < last_change:
                cache_index.unlink()
