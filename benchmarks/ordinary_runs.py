"""The CPU time of runs of ordinary sizes, with one worker, beside the release's.

Arguments choose among the cases ``import``, ``deep`` and ``wide``. Without any, all are measured.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import ROOT, SHARED, Cost, cost_of, gpgm_in, release, require_shared

DEEP_RUN = ("run", "--population=100", "--max-depth=17", "--constants=random")


class Case(NamedTuple):
    """A command, and the share of the release's CPU time that it should stay within."""

    title: str
    arguments: tuple[object, ...]
    target: float


CASES = {
    "import": Case(
        title="Importing 500 programs by 26 generations",
        arguments=("import", SHARED / "deap-runs" / "improving.tsv.gz"),
        target=0.6,
    ),
    "deep": Case(
        title="100 programs by 150 generations at depth 17",
        arguments=(*DEEP_RUN, "--generations=150"),
        target=0.35,
    ),
    "wide": Case(
        title="100 programs by 5 generations at 255 positions",
        arguments=(*DEEP_RUN, "--generations=5", "--positions=255"),
        target=0.5,
    ),
}


def cost_in(tree: Path, *arguments: object) -> Cost:
    """Run a command with the gpgm of a folder, in an empty workspace."""
    with tempfile.TemporaryDirectory() as workspace:
        return cost_of(*gpgm_in(tree), *arguments, "--workers=1", "--workspace", workspace)


def main() -> None:
    names = sys.argv[1:] or list(CASES)
    for name in names:
        if name not in CASES:
            sys.exit(f"There is no case {name!r}. Choose among {', '.join(CASES)}.")
    if "import" in names:
        require_shared()

    released = release()
    for tree in (ROOT, released):  # Compiling the kernels is not timed.
        cost_in(tree, *DEEP_RUN, "--generations=2")
    for name in names:
        case = CASES[name]
        now = cost_in(ROOT, *case.arguments)
        before = cost_in(released, *case.arguments)
        share = now.cpu / before.cpu
        print(case.title)
        print(f"  now: {now}")
        print(f"  release: {before}")
        print(f"  {share:.2f} of the release's CPU time (target: {case.target})", flush=True)


if __name__ == "__main__":
    main()
