"""What the list of runs says of each entry."""

from typing import Any

from gpgm_core.jobs.queue import Job
from gpgm_core.settings import TREATMENTS
from gpgm_core.workspace.manifest import Evolved, Recipe
from gpgm_core.workspace.study import Study

from ..form_fields import FIELDS, as_shown

_MOST_LABELS = 6


def description_of(job: Job) -> str:
    """Name a job's problem, and whatever sets it apart from others of its kind."""
    if not isinstance(job, Study):
        return job.describe()
    labels = job.manifest.labels
    listed = "; ".join(labels[:_MOST_LABELS])
    if len(labels) > _MOST_LABELS:
        listed += f"; and {len(labels) - _MOST_LABELS} more"
    recipes = list(job.manifest.treatments.values())
    return ", ".join([f"{job.describe()} ({listed})", *shared_settings(recipes)])


def shared_settings(recipes: list[Recipe]) -> list[str]:
    """Return phrases for the problems of a study's treatments, and the settings that all share."""
    sources = [recipe.source for recipe in recipes if isinstance(recipe.source, Evolved)]
    if not sources:
        return []
    problems = dict.fromkeys(source.describe_problem() for source in sources)
    phrases = [" and ".join(problems)]
    all_values = [recipe.values() for recipe in recipes]
    for key, value in all_values[0].items():
        is_shared = all(values.get(key) == value for values in all_values)
        if is_shared and key != "problem" and _is_telling(key, value, sources[0]):
            phrases.append(f"{str(FIELDS[key].title).lower()} {as_shown(key, value)}")
    return phrases


def _is_telling(key: str, value: Any, source: Evolved) -> bool:
    if key == "treatment":  # The labels name it.
        return False
    preset = TREATMENTS[source.settings.treatment]
    usual = preset.get(key, FIELDS[key].default)
    return key == "population" or value != usual
