"""What pages say of a run, a study or a sampling: its problem, and whatever sets it apart.

Settings are named and spelled as their fields are. Commands and the Python API use ``describe``
instead, whose words programs may rely on.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

from gpgm_core.jobs.queue import Job
from gpgm_core.settings import TREATMENTS
from gpgm_core.workspace.manifest import (
    Derived,
    Evolved,
    Imported,
    Recipe,
    Source,
    first_and_more,
)
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.study import StudyManifest

from .form_fields import FIELDS, SPOKEN_KEYS, as_shown

Values = dict[str, Any]  # settings by name

_MOST_LISTED = 6
# A treatment's label ends with its swept settings, as in "crossover, max depth 2".
_SWEPT_SETTING = re.compile(rf"(?:^|, )({SPOKEN_KEYS}) ")


def description_of(job: Job) -> str:
    if isinstance(job, Run):
        return _description_of_run(job.manifest.recipe)
    if isinstance(job, Sampling):
        return _description_of_sampling(job)
    return f"a study: {description_of_study(job.manifest)}"


def description_of_study(manifest: StudyManifest) -> str:
    """Name the treatments and groups, the settings that all share, and those that are swept."""
    recipes = list(manifest.treatments.values())
    swept = _swept_values(manifest)
    names = [_unswept_name(label, swept) for label in manifest.treatments]
    names += [f"{label}: {len(run_ids)}" for label, run_ids in manifest.groups.items()]
    listed = _listed(names, "; ")

    phrases = [f"{manifest.describe()} ({listed})" if listed else manifest.describe()]
    if recipes:
        phrases.append(_listed([_problem_of(recipe.source) for recipe in recipes], " or "))
        phrases += _shared_phrases(recipes)
    for key, values in swept.items():
        if key != "problem":
            phrases.append(f"{_title(key)} {_listed(values, ' or ')}")
    return ", ".join(phrases)


def _description_of_run(recipe: Recipe) -> str:
    analysis = dict(recipe.focus) | dict(recipe.alignment) | dict(recipe.learning)
    phrases = [_problem_of(recipe.source), *_source_phrases(recipe.source), *_unusual(analysis)]
    return ", ".join(phrase for phrase in phrases if phrase)


def _source_phrases(source: Source) -> list[str]:
    if isinstance(source, Evolved):
        settings = source.settings
        others = _unusual(dict(settings), but=["problem", "treatment", "population", "seed"])
        population = _phrase("population", settings.population)
        return [settings.treatment, population, _phrase("seed", settings.seed), *others]
    if isinstance(source, Imported):
        files = first_and_more(source.files[0], len(source.files))
        return [f"imported from {files}", *_unusual(dict(source.reading))]
    if isinstance(source, Derived) and source.bands:
        runs = first_and_more(source.run, len(source.origins))
        return [f"the programs of {runs}", f"in {source.bands} fitness bands"]
    return [source.describe()]


def _description_of_sampling(sampling: Sampling) -> str:
    recipe = sampling.manifest.recipe
    values = dict(recipe.chains) | dict(recipe.prior) | dict(recipe.problem or {})
    others = _unusual(values, but=["problem", "proposal", "plain", "chains", "iterations"])
    return ", ".join([sampling.describe(), *others])


def _problem_of(source: Source) -> str:
    """Name what the programs solve. That is empty if gpgm does not know."""
    data = source.fitness_data
    if data:
        return f"fitting {data.target} in {data.file}"
    return source.fitness_problem.problem if source.fitness_problem else ""


def _shared_phrases(recipes: list[Recipe]) -> list[str]:
    """Return phrases for the population and the unusual settings that all treatments share."""
    phrases_of_each = []
    for recipe in recipes:
        values = recipe.values()
        others = _unusual(values, but=["problem", "treatment", "population"])
        phrases_of_each.append([_phrase("population", values["population"]), *others])
    first, *rest = phrases_of_each
    return [phrase for phrase in first if all(phrase in phrases for phrases in rest)]


def _swept_values(manifest: StudyManifest) -> dict[str, list[str]]:
    """Return the values of each setting that the labels name, and in which treatments differ."""
    all_values = [recipe.values() for recipe in manifest.treatments.values()]
    swept = {}
    for label in manifest.treatments:
        for spoken_key in _SWEPT_SETTING.findall(label):
            key = spoken_key.replace(" ", "_")
            shown = [as_shown(key, values.get(key)) for values in all_values]
            if len(set(shown)) > 1:
                swept[key] = shown
    return swept


def _unswept_name(label: str, swept: Collection[str]) -> str:
    """Return a treatment's label without its swept settings, which may leave nothing."""
    if not swept:
        return label
    name, *_settings = _SWEPT_SETTING.split(label)
    return name


def _listed(texts: Iterable[str], separator: str) -> str:
    """Join the distinct texts that are not empty, or the first few of them."""
    distinct = [text for text in dict.fromkeys(texts) if text]
    shown = distinct[:_MOST_LISTED]
    if len(distinct) > _MOST_LISTED:
        shown.append(f"{len(distinct) - _MOST_LISTED} more")
    return separator.join(shown)


def _unusual(values: Values, but: Collection[str] = ()) -> list[str]:
    """Return a phrase for each setting that differs from its default, or from its treatment's."""
    preset = TREATMENTS.get(values.get("treatment", ""), {})
    return [
        _phrase(key, value)
        for key, value in values.items()
        if key not in but and value != preset.get(key, FIELDS[key].default)
    ]


def _phrase(key: str, value: Any) -> str:
    """Word a setting, as in "depth limit 7". A switch that is on is named without its value."""
    if value is True:
        return _title(key)
    return f"{_title(key)} {as_shown(key, value)}"


def _title(key: str) -> str:
    return str(FIELDS[key].title).lower()
