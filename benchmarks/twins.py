"""What twins find where the answer is known, and what that costs: ``twins.py [PART ...]``.

favoured  false alarms and power, over ten seeds of each scenario and size (about half an hour)
inert     inert positions against an interpreter's, on the reference DEAP runs
cost      the share of the paper's run that the measures take
"""

import json
import sys
import tempfile
import time
from collections import Counter

import scenarios
from measure import SHARED, require_shared

from gpgm_core import StoredRun
from gpgm_core.analysis.generation import Analyser
from gpgm_core.analysis.measure import Inputs
from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.jobs.queue import Queue
from gpgm_core.measures import ROUTINE
from gpgm_core.measures.twins import compare_twins
from gpgm_core.settings import Learning
from gpgm_core.workspace.measuring import window_of
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

SIZES = (500, 2000, 10_000)
SEEDS = range(10)


def tally(scenario: scenarios.Scenario, size: int, seed: int) -> Counter[str]:
    populations, results = scenarios.run(scenario, size, seed)
    analyser = Analyser(scenarios.PROTOTYPE, Learning(), seed)
    planted = set(scenario.planted)
    counts: Counter[str] = Counter()
    for result in results:
        twins = compare_twins(Inputs(analyser, populations[: result.generation + 1], result))
        favoured = {pair for pair in result.pairs if twins.is_favoured(pair)}
        counts["generations"] += 1
        counts["beyond shape"] += result.beyond_shape
        counts["held"] += len(planted & result.pairs)
        counts["found"] += len(planted & favoured)
        counts["others"] += len(favoured - planted)
    return counts


def favoured() -> None:
    for size in SIZES:
        for name, scenario in scenarios.SCENARIOS.items():
            counts = sum((tally(scenario, size, seed) for seed in SEEDS), Counter())
            others = counts["others"]
            if scenario.planted:
                outcome = (
                    f"{counts['found']} of the {counts['held']} planted edges that networks hold, "
                    f"and {others / counts['generations']:.2f} others a generation"
                )
            else:
                outcome = f"{others} ({others / counts['beyond shape']:.2%})"
            print(f"{size:,} {name}: of {counts['beyond shape']:,} beyond shape, {outcome}")


def finish(run: Run) -> None:
    Queue(Workspace.of(run)).execute(run, 1, lambda _: None)


def inert() -> None:
    """The truth files have generation 25's positions that a tenth of the programs occupy."""
    require_shared()
    for name in ("improving", "stalled", "drift"):
        truth = json.loads((SHARED / f"deap-runs/{name}.truth.json").read_bytes())["inert_at_25"]
        with tempfile.TemporaryDirectory() as folder:
            files = [SHARED / f"deap-runs/{name}.tsv.gz"]
            run = create_imported(Workspace(folder), name, files, {})
            finish(run)
            positions = StoredRun(run).table("positions", generation=25)
            summary = StoredRun(run).table("summary")
        shares = dict(zip(positions["path"], positions["inert"], strict=True))
        judged = {path: share for path, share in shares.items() if share is not None}
        checked = judged.keys() & truth.keys()
        agreeing = sum((judged[path] > 0.5) == (truth[path] > 0.5) for path in checked)
        print(
            f"{name}: {len(judged)} positions judged, and {agreeing} agree of the {len(checked)} "
            f"with a truth. {summary['inert'][-1]:.0%} of nodes inert. Over all generations, "
            f"{sum(summary['favoured'])} of {sum(summary['beyond_shape'])} edges favoured"
        )


def cost() -> None:
    """A run takes its measures as it goes, so they are timed by taking and saving them again."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        finish(create_evolved(workspace, "compiling", {"population": 500, "generations": 5}))
        run = create_evolved(workspace, "paper", {})
        start = time.process_time()
        finish(run)
        whole = time.process_time() - start

        start = time.process_time()
        for result in run.results():
            for measure in ROUTINE:
                window = window_of(run, measure, result.generation)
                record = measure.compute(Inputs(run.analyser, window, result))
                run.save_record(measure, result.generation, record)
        measures = time.process_time() - start
    added = measures / (whole - measures)
    print(f"The run takes {whole:.1f} CPU s. Its measures take {measures:.1f}, adding {added:.0%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (favoured, inert, cost)}
    for part_name in sys.argv[1:] or parts:
        parts[part_name]()
