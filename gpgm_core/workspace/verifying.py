"""Reading every file of a run or a study, to be sure that it is whole before it changes hands.

The compiled kernels check nothing. They rely on the prototype tree being a tree, and on edges that
lie within it.
"""

from gpgm_core.measures import MEASURES
from gpgm_core.settings import MAX_COLUMNS
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace.damage import DamagedError
from gpgm_core.workspace.data import load_data
from gpgm_core.workspace.files import reading
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study


def verify_run(run: Run) -> None:
    """Raise an error that names the first damaged file, if there is one."""
    run.data()
    with reading(run.folder / "outline.json"):
        if not (run.is_finished() and run.generations and _is_a_tree(run.prototype)):
            raise ValueError("not the outline of a finished run")
    for generation in run.generations:
        run.population(generation)
        for measure in MEASURES.values():
            run.record(measure, generation)
        run.checked_result(generation)


def has_sound_outline(run: Run) -> bool:
    """An outline from a later gpgm is not damage, so that error is passed on."""
    try:
        return _is_a_tree(run.prototype)
    except (DamagedError, FileNotFoundError):
        return False


def verify_study(study: Study) -> None:
    with reading(study.manifest_path):
        sources = [recipe.source for recipe in study.manifest.treatments.values()]
        all_bred = all(isinstance(source, Evolved) for source in sources)
        if not (study.is_finished() and all_bred):
            raise ValueError("not a finished study")
    if any(source.fitness_data for source in sources):
        load_data(study.folder)


def _is_a_tree(prototype: Prototype) -> bool:
    """Say whether the positions are connected, in depth-first order, and within the limits."""
    paths = [path for path in prototype.paths if path != FITNESS]
    tree_parents = {path[:-1] for path in paths}
    connected = sorted({(), *paths, *tree_parents})
    arguments = [argument for path in paths for argument in path]
    within_limits = all(0 <= argument < MAX_COLUMNS for argument in arguments)
    return paths == connected and len(paths) <= MAX_COLUMNS and within_limits
