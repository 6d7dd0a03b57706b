"""What building blocks, whole programs and genealogy cost.

``cost`` sets them beside the paper's run. Genealogy is recorded while breeding, so the release's
breeding is the peer for that. All else is computed when it is first asked for.
``scaling`` asks the same questions of runs with ten times the nodes.
"""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from measure import GPGM, ROOT, cost_of, python_in, release

from gpgm_core.workspace.population_files import to_bytes
from gpgm_core.workspace.store import Workspace

TRIALS = 3

BREEDING = """
import time
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution
{storing}
list(evolve(pagie_2d(), Evolution.of(population=10, generations=1)))
start = time.process_time()
for population in evolve(pagie_2d(), Evolution.of()):
    to_bytes(population)
print(time.process_time() - start)
"""

STORING = "from gpgm_core.workspace.population_files import to_bytes"
STORING_IN_RELEASE = "from gpgm_core.workspace.packing import pack as to_bytes"

QUESTIONS = """
import time
from gpgm_core import open_run

def ask(name):
    run = open_run(name, sys.argv[1])
    for what in ("leading-blocks", "blocks", "symbol-use", "program", "front"):
        run.table(what)
    for what in ("founders", "descent", "operators"):
        run.table(what)
    run.table("blocks", block="(* x ?)")

ask("tiny")  # loads the kernels
start = time.process_time()
ask(sys.argv[2])
print(time.process_time() - start)
"""


def least_seconds(tree: Path, code: str, *arguments: str) -> float:
    """Run code that prints its CPU time, each time in a new process, with nothing cached."""
    command = [*python_in(tree, code), *arguments]
    return min(float(subprocess.check_output(command)) for _ in range(TRIALS))


def cost(workspace: str) -> None:
    whole = cost_of(*GPGM, "run", "--name=paper", "--workspace", workspace).cpu
    with_births = least_seconds(ROOT, BREEDING.format(storing=STORING))
    without_births = least_seconds(release(), BREEDING.format(storing=STORING_IN_RELEASE))
    recording = with_births - without_births
    asking = least_seconds(ROOT, QUESTIONS, workspace, "paper")
    without = whole - recording
    print(f"The run takes {whole:.1f} CPU s, of which genealogy takes {recording:.2f}")
    print(f"Every question, once: {asking:.2f} CPU s")
    print(f"Together they add {(recording + asking) / without:.1%}")

    run = Workspace(workspace).run("paper")
    stored = sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())
    births = 0
    for generation in run.generations:
        bare = to_bytes(replace(run.population(generation), births=None))
        births += run.population_path(generation).stat().st_size - len(bare)
    print(f"The run takes {stored / 1e6:.2f} MB. Genealogy adds {births / (stored - births):.1%}")


def scaling(workspace: str) -> None:
    earlier = None
    for population in (1_000, 10_000, 100_000):
        name = f"of-{population}"
        settings = [f"--population={population}", "--generations=5", "--positions=3"]
        cost_of(*GPGM, "run", "--name", name, "--workspace", workspace, *settings)
        run = Workspace(workspace).run(name)
        nodes = sum(len(run.population(generation).nodes) for generation in run.generations)
        seconds = least_seconds(ROOT, QUESTIONS, workspace, name)
        line = f"{nodes:,} nodes: {seconds:.3f} CPU s"
        if earlier:
            earlier_nodes, earlier_seconds = earlier
            growth = 10 * (seconds / earlier_seconds) / (nodes / earlier_nodes)
            line += f". Ten times the nodes cost {growth:.1f} times the time"
        print(line)
        earlier = nodes, seconds


def main() -> None:
    parts = {"cost": cost, "scaling": scaling}
    with tempfile.TemporaryDirectory() as workspace:
        tiny = ["--name=tiny", "--population=200", "--generations=2"]
        cost_of(*GPGM, "run", "--workspace", workspace, *tiny)
        for name in sys.argv[1:] or parts:
            parts[name](workspace)


if __name__ == "__main__":
    main()
