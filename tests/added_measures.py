"""A copy of gpgm to which measures have been added, each as one file and with no other change."""

import os
import re
import shutil
import sys

from .support import ROOT

_OVER_A_WINDOW = """
from gpgm_core.analysis.measure import Column, Measure, Record

class Growth(Record):
    growth: int
    links: int

def compute(inputs):
    first, last = inputs.window[0], inputs.window[-1]
    return Growth(growth=len(last.sizes) - len(first.sizes), links=len(inputs.result.edges))

columns = Column("growth", "Growth", "Programs", "growth"), Column("links", "Links", "", "links")
MEASURE = Measure(
    "growth", "growth", 101, Growth, compute, window=3, needs_network=True, columns=columns
)
"""
_ON_DEMAND = """
from gpgm_core.analysis.measure import Measure, Record

class Largest(Record):
    nodes: list[int]

def compute(inputs):
    return Largest(nodes=[inputs.population.sizes.max()])

MEASURE = Measure(
    "largest", "the largest program", 102, Largest, compute, on_demand=True, table=dict
)
"""


def gpgm_with_added_measures(folder):
    """Return the copy's command. The first measure is the example in the architecture page."""
    for name in ("gpgm_core", "callbacks", "assets"):
        shutil.copytree(ROOT / name, folder / name)  # with the compiled kernels and their dates
    shutil.copy(ROOT / "app.py", folder)
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.S)[1]
    for name, code in {"leaves": example, "growth": _OVER_A_WINDOW, "largest": _ON_DEMAND}.items():
        (folder / f"gpgm_core/measures/{name}.py").write_text(code, encoding="utf-8")
    start = f"import sys; sys.path.insert(0, {os.fspath(folder)!r}); import app; app.main()"
    return [sys.executable, "-c", start]
