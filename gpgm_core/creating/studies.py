"""Creating a study from a user's description. Asking again with the same name extends the one that exists."""

from fnmatch import fnmatchcase
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.creating.estimates import estimate, require_disk
from gpgm_core.creating.outlines import planned_outline
from gpgm_core.creating.runs import differences, evolved_recipe
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.settings import (
    PAPER_TREATMENTS,
    Alignment,
    Evolution,
    Focus,
    Learning,
    Repeats,
    keys,
    refuse_unknown,
)
from gpgm_core.workspace.data import save_data
from gpgm_core.workspace.manifest import Derived, Evolved, Recipe
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import MAX_NAME, Workspace, check_name
from gpgm_core.workspace.study import Study, StudyManifest

MAX_TREATMENTS, MAX_RUNS = 32, 5000
_SETTINGS = set(keys(Evolution, Alignment, Focus, Learning))
_SHARED = {"data", "target", "decimal", "seed"}  # one for the whole study


class CheckedStudy(NamedTuple):
    """A checked design, the study that it extends if any, and the table that its runs fit if any."""

    design: StudyManifest
    existing: Study | None
    columns: dict[str, np.ndarray] | None


def check_study(workspace: Workspace, request: StudyRequest) -> CheckedStudy:
    """Check a request whole, and store nothing."""
    settings = _spelled(request.settings)
    refuse_unknown(settings, _SETTINGS | _SHARED)
    groups = {
        check_name(label): _matching(workspace, patterns)
        for label, patterns in request.groups.items()
    }
    name = None if request.name is None else check_name(str(request.name))
    if name:
        workspace.require_free(name, but=Study)
    existing = workspace.find_study(name) if name else None
    if existing and not (
        request.sweep or request.treatments or {"treatment", "data"} & set(settings)
    ):
        asked = {
            label: recipe.values() | settings
            for label, recipe in existing.manifest.treatments.items()
        }
    else:
        asked = _treatments(request, settings)
    recipes, columns = _recipes(asked, settings.get("data"))
    if name is None:
        existing = workspace.find_study(name := _free_name(workspace, recipes, groups))
    before = existing.manifest if existing else StudyManifest(name=name)
    for label, recipe in recipes.items():
        stored, wanted = before.treatments.get(label, recipe).model_dump(), recipe.model_dump()
        wanted["source"]["data"] = wanted["source"]["data"] or stored["source"]["data"]
        if difference := next(differences(stored, wanted), None):
            advice = "To add seeds, give only --name and --runs. Otherwise choose another name."
            raise GpgmError(
                f"A study called {excerpt(name)} exists, and its {excerpt(label)} has {difference}. {advice}"
            )
    treatments, groups = before.treatments | recipes | before.treatments, before.groups | groups
    seeds = before.seeds
    if treatments and not (seeds and request.runs is None and "seed" not in settings):
        first = Evolution.of(seed=settings.get("seed", min(seeds, default=0))).seed
        seeds = tuple(
            sorted({*seeds, *range(first, min(first + Repeats.of(runs=request.runs).runs, 2**32))})
        )
    ids = {run for runs in groups.values() for run in runs}
    if (
        len(
            {run.outline.unit for run in workspace.runs() if run.id in ids}
            | ({"generation"} if treatments else set())
        )
        > 1
    ):
        raise GpgmError(
            "Runs over generations cannot be compared with runs over fitness bands or windows."
        )
    if both := set(treatments) & set(groups):
        raise GpgmError(f"{excerpt(min(both))} is both a treatment and a group.")
    if len(grouped := [run for runs in groups.values() for run in runs]) > len(set(grouped)):
        raise GpgmError("A run may be in only one of a study's groups.")
    if len(treatments) + len(groups) > MAX_TREATMENTS or len(treatments) * len(seeds) > MAX_RUNS:
        raise GpgmError(f"A study may have {MAX_TREATMENTS} treatments and {MAX_RUNS:,} runs.")
    if (
        len(
            {
                recipe.source.data
                for recipe in treatments.values()
                if isinstance(recipe.source, Evolved)
            }
            - {None}
        )
        > 1
    ):
        raise GpgmError("A study's treatments should all fit the same table.")
    return CheckedStudy(
        before.model_copy(update={"treatments": treatments, "seeds": seeds, "groups": groups}),
        existing,
        columns,
    )


def create_study(workspace: Workspace, proposal: CheckedStudy) -> Study:
    """Store the design. Its runs are created as the study comes to them."""
    require_disk(workspace, estimate(proposal.manifest, proposal.existing)[1])
    study = proposal.existing or Study(workspace.new_folder("studies", proposal.manifest.name))
    if proposal.columns:
        save_data(study.folder, proposal.columns)
    if proposal.existing:
        study.save(proposal.manifest)
    else:
        workspace.claim(study.folder / "study.json", proposal.manifest)
    return study.now()


def _recipes(
    asked: dict[str, dict[str, Any]], table: Path | None
) -> tuple[dict[str, Recipe], dict[str, np.ndarray] | None]:
    recipes: dict[str, Recipe] = {}
    twins: dict[str, str] = {}
    columns = None
    for label, values in asked.items():
        try:
            recipes[label], columns = evolved_recipe(values | {"seed": 0}, table)
            planned_outline(recipes[label], columns)
        except GpgmError as error:
            raise GpgmError(f"In {excerpt(label)}: {error}") from None
        twin = twins.setdefault(repr(recipes[label].values() | {"treatment": None}), label)
        if twin != label:
            raise GpgmError(
                f"With these settings, {excerpt(twin)} and {excerpt(label)} are the same. "
                "Choose treatments with --sweep treatment=A,B."
            )
    return recipes, columns


def _free_name(
    workspace: Workspace, recipes: dict[str, Recipe], groups: dict[str, tuple[str, ...]]
) -> str:
    """Return the name of the study that has this design, or else a new one."""
    paper = {name: evolved_recipe({"treatment": name}, None)[0] for name in PAPER_TREATMENTS}
    stem = "paper" if recipes == paper and not groups else "study"
    return workspace.free_name(
        stem,
        lambda each: (
            isinstance(each, Study)
            and (each.manifest.treatments, each.manifest.groups) == (recipes, groups)
        ),
    )


def _spelled(values: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in values.items() if value is not None}


def _treatments(request: StudyRequest, settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    sweep, named = (
        _spelled(request.sweep),
        {label: _spelled(values) for label, values in request.treatments.items()},
    )
    for values in (sweep, *named.values()):
        if fixed := set(values) & _SHARED:
            raise GpgmError(
                f"The {min(fixed)} is the same for a whole study. For more seeds, give more runs."
            )
        refuse_unknown(values, _SETTINGS)
    if not sweep and not named:
        if request.groups and not settings:
            return {}
        sweep = {
            "treatment": [settings["treatment"]]
            if "treatment" in settings
            else list(PAPER_TREATMENTS)
        }
    if not 0 < prod(map(len, sweep.values())) * max(len(named), 1) <= MAX_TREATMENTS:
        raise GpgmError(f"A sweep should give 1 to {MAX_TREATMENTS} treatments.")
    found = {}
    for (label, own), chosen in product(named.items() or [("", {})], product(*sweep.values())):
        swept = dict(zip(sweep, chosen, strict=True))
        parts = [
            label,
            *(
                str(value) if key == "treatment" else f"{key.replace('_', ' ')} {value}"
                for key, value in swept.items()
            ),
        ]
        found[check_name(", ".join(filter(None, parts))[:MAX_NAME])] = settings | own | swept
    return found


def _matching(workspace: Workspace, patterns: list[str]) -> tuple[str, ...]:
    runs, found = sorted(workspace.runs(), key=lambda run: (len(run.name), run.name)), []
    for pattern in map(str, patterns or [""]):
        matches = [run for run in runs if run.name == pattern] or [
            run for run in runs if fnmatchcase(run.name, pattern)
        ]
        if not matches:
            raise GpgmError(f"No run's name matches {excerpt(pattern)}.")
        originals = [run for run in matches if not isinstance(run.manifest.recipe.source, Derived)]
        found += originals or matches  # a view of a run is not one more run
    _refuse_repeats(found)
    return tuple(dict.fromkeys(run.id for run in found))


def _refuse_repeats(runs: list[Run]) -> None:
    """A seeded script that is run twice gives each run a twin, which would make any difference look significant."""
    seen: dict[object, Run] = {}
    for run in runs:
        ends = run.generations[:1] + run.generations[-1:]
        if all(map(run.has_population, ends)):
            recipe, programs = (
                run.manifest.recipe,
                (sha256(run.packed(end)).digest() for end in ends),
            )
            if (
                twin := seen.setdefault(
                    (*programs, repr(recipe.values()), recipe.learning_seed), run
                )
            ) != run:
                raise GpgmError(
                    f"{excerpt(twin.name)} and {excerpt(run.name)} hold the same programs, and would count twice. "
                    "Leave one out of the group, or remove it with gpgm delete."
                )
