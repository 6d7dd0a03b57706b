"""Importing ten times the programs, beside Python's csv and DEAP's parser on the smaller file.

The programs are random and nearly all distinct, with real constants, which is the costliest kind
to read. Only reading and storing is timed, in a process of its own. With the argument ``whole``,
learning the networks is too. With ``--release``, the release's code is timed on the same files.
``--generations`` gives the size of the smaller file.
"""

import argparse
import csv
import operator
import random
import tempfile
import time
from functools import partial
from pathlib import Path

from deap import gp
from measure import ROOT, Cost, cost_of, gpgm_in, python_in, release

POPULATION = 10_000
STORE = """import sys, pathlib
from {module} import create_imported
from gpgm_core.workspace.store import Workspace
create_imported(Workspace(sys.argv[1]), None, [pathlib.Path(sys.argv[2])], {{}})"""
MODULE = "gpgm_core.creating.runs"
MODULE_IN_RELEASE = "gpgm_core.jobs.create"

PRIMITIVES = gp.PrimitiveSet("main", 2)
for function, arity in ((operator.add, 2), (operator.mul, 2), (operator.sub, 2), (operator.neg, 1)):
    PRIMITIVES.addPrimitive(function, arity)
PRIMITIVES.addEphemeralConstant("drawn", partial(random.uniform, -1, 1))


def write(path: Path, generations: int) -> None:
    random.seed(0)
    parts = [str(gp.PrimitiveTree(gp.genHalfAndHalf(PRIMITIVES, 1, 4))) for _ in range(POPULATION)]
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["generation", "fitness", "program"])
        for generation in range(generations):
            rows.writerows(
                (generation, random.random(), f"add({part}, {random.choice(parts)})")
                for part in parts
            )


def time_deap(path: Path) -> float:
    """Return the CPU seconds in which csv and DEAP's parser read a file."""
    start = time.process_time()
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            # This evaluates text, but the text is our own.
            gp.PrimitiveTree.from_string(row["program"], PRIMITIVES)
    return time.process_time() - start


def cost_in(tree: Path, path: Path, whole: bool) -> Cost:
    """Import a file into an empty workspace, with the gpgm of this folder."""
    with tempfile.TemporaryDirectory() as workspace:
        if whole:
            return cost_of(*gpgm_in(tree), "import", path, "--workspace", workspace)
        code = STORE.format(module=MODULE if tree == ROOT else MODULE_IN_RELEASE)
        return cost_of(*python_in(tree, code), workspace, path)


def main(folder: Path, options: argparse.Namespace) -> None:
    small = options.generations
    large = 10 * small
    warm_up = folder / "warm-up.csv"
    write(warm_up, 1)
    # The first import compiles the kernels.
    cost_in(ROOT, warm_up, options.whole)
    if options.release:
        cost_in(release(), warm_up, options.whole)

    cpu_seconds = {}
    for generations in (small, large):
        path = folder / f"{generations}.csv"
        write(path, generations)
        cost = cost_in(ROOT, path, options.whole)
        cpu_seconds[generations] = cost.cpu
        megabytes = path.stat().st_size / 2**20
        print(f"{generations * POPULATION:,} programs, {megabytes:.0f} MB of text: {cost}")
        if options.release:
            released = cost_in(release(), path, options.whole)
            print(f"  The release: {released}. Now {cost.cpu / released.cpu:.2f} of its CPU time")

    growth = cpu_seconds[large] / cpu_seconds[small]
    print(f"Ten times the programs take {growth:.1f} times as long")
    share = cpu_seconds[small] / time_deap(folder / f"{small}.csv")
    print(f"{small * POPULATION:,} take {share:.2f} of the time of csv and DEAP's parser")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("whole", nargs="?", choices=["whole"])
    parser.add_argument("--release", action="store_true")
    parser.add_argument("--generations", type=int, default=40)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
