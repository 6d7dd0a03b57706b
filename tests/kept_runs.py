"""Small runs that keep further numbers for each individual."""

import math
import random

from gpgm_core.creating.recipes import recipe_of
from gpgm_core.creating.runs import create_recorded
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.workspace import digests, kept_columns
from gpgm_core.workspace.manifest import Recorded

from .support import population_of

MARKUP = "=<b>$x$</b>, %{y}"
PROGRAMS = ["(+ x y)", "(+ y x)", "(* x (+ x y))", "(* x x)", "(+ x (* y y))", "x"]


def individuals(seed, generation, names):
    """Return rows of a program, its fitness and these columns, of which some are not finite."""
    rng = random.Random(f"{seed} {generation}")
    rows = []
    for _ in range(30):
        row = {"text": rng.choice(PROGRAMS), "fitness": rng.random() / (1 + generation)}
        row |= {name: (seed + rng.random()) / 4**generation for name in names}
        rows.append(row)
    rows[0]["fitness"] = math.nan
    for name in names:
        rows[1][name] = math.nan
        rows[2][name] = math.inf
    return rows


def population(rows):
    programs = population_of(*(row["text"] for row in rows))
    names = [name for name in rows[0] if name != "text"]
    return programs.with_columns({name: [row[name] for row in rows] for name in names})


def kept_run(workspace, name, generations, higher_is_better=False, **settings):
    """Store and finish a run, from the rows of each generation by its number."""
    recipe = recipe_of(Recorded(library="test", token=name), settings)
    first, *later = generations
    start = population(generations[first])
    run, lock = create_recorded(workspace, name, recipe, start, higher_is_better, first)
    for generation in later:
        run.save_population(generation, population(generations[generation]))
    lock.release()
    Queue(workspace).execute(run, 1, lambda _: None)
    return run.now()


def kept_study(workspace, columns_of_runs):
    """Group runs by the first letter of their names. Return each one's rows, by generation."""
    rows = {}
    for seed, (name, columns) in enumerate(columns_of_runs.items()):
        rows[name] = {number: individuals(seed, number, columns) for number in range(3)}
        kept_run(workspace, name, rows[name])
    groups = {name[0]: [f"{name[0]}*"] for name in rows}
    study = create_study(workspace, check_study(workspace, StudyRequest("study", groups=groups)))
    Queue(workspace).execute(study, 1, lambda _: None)
    return rows


def add_kept_column(run):
    """Give a stored run of our own GP a kept column, and forget that it had none."""
    for generation in run.generations:
        stored = run.population(generation)
        run.save_population(generation, stored.with_columns({"test": 2 * stored.fitness}))
    (run.folder / "series-kept.npz").unlink(missing_ok=True)
    digests.kept.cache_clear()
    kept_columns._names_in.cache_clear()
