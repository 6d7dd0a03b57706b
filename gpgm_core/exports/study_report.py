"""A study as one HTML page that needs nothing else."""

import json
from collections.abc import Callable
from html import escape

from gpgm_core.analysis.ensemble import Ensemble
from gpgm_core.analysis.tables import columns_of
from gpgm_core.cautions import caution
from gpgm_core.errors import GpgmError, counted
from gpgm_core.exports import report_formulas, report_parts
from gpgm_core.exports.outcome_tables import compact
from gpgm_core.exports.study_sheets import picture
from gpgm_core.exports.used_options import USES
from gpgm_core.figures.study_curves import STUDY_CURVES
from gpgm_core.measures import COMPARED
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import kept, studies
from gpgm_core.viewing.outcomes import Outcomes, about_outcomes, outcomes
from gpgm_core.viewing.view import View
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.study import Slot, Study, StudyManifest

_ABOUT_CURVES = (
    "Bands are 95% confidence intervals across runs, for each step by itself. An edge is a "
    "statistical dependency, which by itself does not show that anything was learned."
)
_ABOUT_TESTS = (
    "A12 is the chance that a run of the first treatment exceeds a run of the second, so 0.5 is no "
    "difference. The test is Mann and Whitney's. Holm's p corrects it for the pairs in its table."
)
_ABOUT_CONSENSUS = "Each network shows the edges that many of a treatment's runs have."
_SHARE_OF_CURVES = 0.5  # of the time that a report takes
_PROGRAMS_SHOWN = 3  # for each treatment


def report(study: Study, view: View, progress: Callable[[float], object]) -> bytes:
    """Return a page with a study's outcomes, best programs, figures, tests and settings."""
    view = View().but(**{name: getattr(view, name) for name in USES["study"]["report"].numbers})
    ensemble = studies.ensemble(study, view)
    slots = study.slots()
    outcome_sections = _outcome_sections(study, view)
    curves = _curves(study, view, progress)
    progress_in_words = f"{len(ensemble.members)} of {len(slots)} runs are finished, and shown."
    introduction = [
        report_parts.paragraph(f"This is gpgm's report on {study.describe()}. {progress_in_words}"),
        *report_parts.options_note(view),
    ]
    sections = {
        **outcome_sections,
        "Measures": [report_parts.paragraph(_ABOUT_CURVES), report_parts.grid(curves)],
        "Edge types": [
            report_parts.wide(report_parts.figure(picture(study, "edge-types", view, "svg")))
        ],
        "Consensus networks": [report_parts.paragraph(_ABOUT_CONSENSUS), *_networks(study, view)],
        f"Differences at {studies.step_name(ensemble, view)}": _differences(study, view, ensemble),
        "How to read this": report_parts.how_to_read(*studies.twin_limits(study)),
        **_repeating_section(study.manifest),
        "Runs and versions": _runs(slots),
    }
    return report_parts.page(study.name, introduction, sections)


def _outcome_sections(study: Study, view: View) -> dict[str, list[str]]:
    """These are about the whole runs, whichever step the tests of differences are at."""
    view = view.but(generation=None)
    if view.baseline is not None:
        studies.require_treatment(study, view.baseline)
    try:
        found = outcomes(study, view)
    except GpgmError as error:  # The runs have no fitness that can be compared.
        if view.target is not None or view.baseline is not None:
            caution(f"The report has no table of outcomes. {error}")
        return {"Outcomes": [report_parts.paragraph(str(error))]}
    parts = [
        *map(report_parts.paragraph, found.cautions),
        report_parts.table(compact(found, view)),
        report_parts.note(about_outcomes(found, view)),
    ]
    return {"Outcomes": parts, "Best programs": _best_programs(found)}


def _best_programs(found: Outcomes) -> list[str]:
    about = f"For each treatment, the best program of up to {counted(_PROGRAMS_SHOWN, 'run')}"
    parts = [report_parts.paragraph(f"{about}, the fittest first.")]
    shown = []
    for treatment, bests in found.bests.items():
        parts.append(report_parts.subheading(treatment))
        if not bests:
            parts.append(report_parts.paragraph("None of its finished runs has a finite fitness."))
        for run, entry in bests[:_PROGRAMS_SHOWN]:
            facts = f"{run.name}, {run.outline.unit} {entry.generation}: {entry.facts}"
            parts.append(report_parts.labelled(facts, report_formulas.formula(entry.symbols)))
            shown.append(entry.symbols)
    return [*parts, *report_formulas.about_formulas(shown)]


def _curves(study: Study, view: View, progress: Callable[[float], object]) -> list[str]:
    view = view.but(width=report_parts.CURVE_WIDTH)
    wanted = [(what, view) for what in STUDY_CURVES if what != "edge-types"]
    for column in kept.names_of(study):
        wanted += [(what, view.but(column=column)) for what in ("kept", "median-kept")]

    figures = []
    for done, (what, own_view) in enumerate(wanted):
        progress(_SHARE_OF_CURVES * done / len(wanted))
        figures.append(report_parts.figure(picture(study, what, own_view, "svg")))
    progress(_SHARE_OF_CURVES)
    return figures


def _networks(study: Study, view: View) -> list[str]:
    views = studies.panel_views(study, "network", view.but(width=report_parts.FULL_WIDTH))
    return [
        report_parts.wide(report_parts.figure(picture(study, "network", each, "svg")))
        for each in views
    ]


def _differences(study: Study, view: View, ensemble: Ensemble) -> list[str]:
    measures = [view.measure, "edges", "beyond_shape", "favoured"]
    # Fitness can be compared only if all the runs agree on which direction is better.
    directions = {member.higher_is_better for member in ensemble.members}
    if len(directions) == 1:
        measures.append("best_fitness")
    measures += [kept.KeptMeasure("best", column).name for column in kept.names_of(study)]

    parts = [report_parts.paragraph(_ABOUT_TESTS)]
    for measure in dict.fromkeys(measures):
        title = COMPARED[measure].title if measure in COMPARED else measure
        of_kept = studies.kept_measure(study, measure)
        if of_kept:
            title = of_kept.title
        if measure == "edges" or measure in EDGE_TYPES:
            title = view.titled(title)
        differences = studies.differences(study, view.but(measure=measure))
        parts.append(report_parts.subheading(title))
        parts += map(report_parts.paragraph, differences.cautions)
        if differences.table["first"]:
            parts.append(report_parts.table(differences.table))
        else:
            parts.append(
                report_parts.paragraph("A test needs two treatments that have this measure.")
            )
    return parts


def _repeating_section(manifest: StudyManifest) -> dict[str, list[str]]:
    """Say how to repeat the study. One that only groups existing runs has no such section."""
    if not manifest.treatments:
        return {}
    parts = [
        f"<p>Save this as study.toml, and run {report_parts.code('gpgm study study.toml')}.</p>",
        f"<pre>{escape(_as_toml(manifest), quote=False)}</pre>",
    ]
    return {"To repeat it": parts}


def _runs(slots: list[Slot]) -> list[str]:
    """List the runs. Versions that all of them share are given once."""
    rows = []
    for treatment, seed, run in slots:
        if not run:
            continue
        settings = run.manifest.recipe.describe()
        versions = [f"{package} {version}" for package, version in run.manifest.versions.items()]
        rows.append((treatment, str(seed), run.name, settings, ", ".join(versions)))
    table = columns_of(("treatment", "seed", "run", "settings", "versions"), rows)
    if len(set(table["versions"])) > 1:
        return [report_parts.table(table)]
    shared = table.pop("versions")[0]
    return [
        report_parts.paragraph(f"All the runs were made with {shared}."),
        report_parts.table(table),
    ]


def _as_toml(manifest: StudyManifest) -> str:
    """Return a file that repeats the treatments, with every setting spelled out."""
    seeds = manifest.seeds
    lines = [
        f"name = {_quoted(manifest.name)}",
        f"runs = {len(seeds)}",
        f"seed = {min(seeds)}",
    ]
    has_gaps = seeds[-1] - seeds[0] >= len(seeds)
    if has_gaps:
        listed = ", ".join(str(seed) for seed in seeds)
        lines.append(f"# The seeds were {listed}.")

    # The file names one table for all the treatments, so the first treatment speaks for them.
    source = next(iter(manifest.treatments.values())).source
    assert isinstance(source, Evolved)
    if source.data:
        lines.append(f"data = {_quoted(source.data.file)}")
        lines.append(f"target = {_quoted(source.data.target)}")

    for treatment, recipe in manifest.treatments.items():
        lines += ["", f"[treatments.{_quoted(treatment)}]"]
        for key, value in recipe.values().items():
            lines.append(f"{key} = {json.dumps(value)}")
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    """Return text as a TOML string, whose escapes are those of JSON."""
    return json.dumps(text, ensure_ascii=False)
