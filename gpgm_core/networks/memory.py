"""How much memory this process may still take.

A container or a SLURM job is killed at its own limit, however much the machine has free.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_MEMBERSHIPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_MEGABYTE = 2**20


class _Layout(NamedTuple):
    """Where one version of Linux's control groups keeps its figures."""

    folder: str
    limit_file: str
    usage_file: str
    file_cache_keys: tuple[str, str]  # in memory.stat


_VERSION_1 = _Layout(
    folder="memory",
    limit_file="memory.limit_in_bytes",
    usage_file="memory.usage_in_bytes",
    file_cache_keys=("total_active_file", "total_inactive_file"),
)
_VERSION_2 = _Layout(
    folder="",
    limit_file="memory.max",
    usage_file="memory.current",
    file_cache_keys=("active_file", "inactive_file"),
)


def free_memory() -> int:
    """Return the bytes that are free under the tightest limit that applies."""
    rooms = [psutil.virtual_memory().available]
    for folder, layout in _control_groups():
        with suppress(OSError, ValueError):  # a group with no limit has no file, or says "max"
            rooms.append(_room_in_group(folder, layout))
    allocation = _slurm_allocation()
    if allocation:
        rooms.append(allocation - psutil.Process().memory_info().rss)
    return max(0, min(rooms))


def _control_groups() -> Iterator[tuple[Path, _Layout]]:
    """Yield the folder of this process's group, and of each group above it.

    A container may see its own group as the topmost, and none of the folders below that.
    """
    try:
        memberships = os.fsdecode(_MEMBERSHIPS.read_bytes())
    except OSError:  # only Linux has control groups
        return
    for line in memberships.splitlines():
        _number, controllers, path = line.split(":", maxsplit=2)
        if not controllers:
            layout = _VERSION_2
        elif "memory" in controllers.split(","):
            layout = _VERSION_1
        else:
            continue
        own_group = Path(path.lstrip("/"))
        for group in (own_group, *own_group.parents):
            yield _GROUPS / layout.folder / group, layout


def _room_in_group(folder: Path, layout: _Layout) -> int:
    limit = int((folder / layout.limit_file).read_bytes())
    usage = int((folder / layout.usage_file).read_bytes())
    return limit - usage + _file_cache(folder, layout)


def _file_cache(folder: Path, layout: _Layout) -> int:
    """Return the bytes of cached files, which count as used but are given up on demand."""
    lines = (folder / "memory.stat").read_text(encoding="ascii").splitlines()
    figures = dict(line.split() for line in lines)
    return sum(int(figures.get(key, 0)) for key in layout.file_cache_keys)


def _slurm_allocation() -> int:
    """Return the bytes that SLURM gave this job on this node, or 0 if it set no limit.

    Some clusters enforce this by watching the job, and not through a control group.
    """
    per_node = _slurm_number("SLURM_MEM_PER_NODE")
    if per_node:
        return per_node * _MEGABYTE
    per_core = _slurm_number("SLURM_MEM_PER_CPU")
    cores = _slurm_number("SLURM_CPUS_ON_NODE")
    return per_core * cores * _MEGABYTE


def _slurm_number(variable: str) -> int:
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() else 0
