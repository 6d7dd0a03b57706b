"""Importing ten times the programs, beside Python's csv and DEAP's parser on the smaller file.

The programs are random and nearly all distinct, with real constants, which is the costliest kind
to read. Only reading and storing is timed, in a process of its own. With the argument ``whole``,
learning the networks is too.
"""

import csv
import operator
import random
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from deap import gp
from measure import GPGM, cost_of

POPULATION = 10_000
STORE = """import sys, pathlib
from gpgm_core.creating.runs import create_imported
from gpgm_core.workspace.store import Workspace
create_imported(Workspace(sys.argv[1]), None, [pathlib.Path(sys.argv[2])], {})"""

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


def main(folder: Path) -> None:
    cpu_seconds = {}
    for generations in (1, 40, 400):  # the first compiles the kernels
        path = folder / f"{generations}.csv"
        write(path, generations)
        if sys.argv[1:] == ["whole"]:
            cost = cost_of(*GPGM, "import", path, "--workspace", folder)
        else:
            cost = cost_of(sys.executable, "-c", STORE, folder, path)
        cpu_seconds[generations] = cost.cpu
        megabytes = path.stat().st_size / 2**20
        print(f"{generations * POPULATION:,} programs, {megabytes:.0f} MB of text: {cost}")

    growth = cpu_seconds[400] / cpu_seconds[40]
    print(f"Ten times the programs take {growth:.1f} times as long")
    share = cpu_seconds[40] / time_deap(folder / "40.csv")
    print(f"400,000 take {share:.2f} of the time of csv and DEAP's parser")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
