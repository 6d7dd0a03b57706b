"""A study as one HTML page that needs nothing else."""

import json
from collections.abc import Callable, Iterable
from html import escape

from gpgm_core.analysis.ensemble import Ensemble
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.exports.study_sheets import picture
from gpgm_core.figures.marks import INK
from gpgm_core.figures.on_screen import FONT
from gpgm_core.figures.study_curves import STUDY_CURVES
from gpgm_core.measures import COMPARED
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import kept, studies
from gpgm_core.viewing.view import View
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.study import Slot, Study, StudyManifest

_STYLE = (
    "body { max-width: 1200px; margin: 24px auto; padding: 0 16px; "
    f"color: {INK}; font: 15px/1.5 {FONT} }}\n"
    "svg { max-width: 100%; height: auto } .half svg { width: min(100%, 590px) }\n"
    "pre { padding: 12px; background: #f4f6f8; overflow: auto }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: 2px 12px; border-bottom: 1px solid #dde2e8; text-align: left }"
)
_CAUTION = (
    "An edge is a statistical dependency between two positions. Tree shape and clones make edges "
    "too, and so does shared ancestry, even beyond shape. Only a favoured edge has been shown to "
    "bear on fitness. Bands are 95% confidence intervals across runs, for each step by itself."
)
_ABOUT_TESTS = (
    "A12 is the chance that a run of the first treatment exceeds a run of the second, so 0.5 is no "
    "difference. The test is Mann and Whitney's, and p_holm corrects it for the pairs in its table."
)
# A report shows every treatment and edge type, under the usual titles and at the usual sizes.
_RESET_OPTIONS = {"width": None, "height": None, "title": None, "treatment": None, "combine": ()}
_FULL_WIDTH_FIGURES = ("edge-types", "network")


def report(study: Study, view: View, progress: Callable[[float], object]) -> bytes:
    """Return a page with a study's figures, tests and settings."""
    view = view.but(**_RESET_OPTIONS)
    ensemble = studies.ensemble(study, view)
    slots = study.slots()
    pictures = _pictures(study, view, progress)
    introduction = _introduction(study, view, finished=len(ensemble.members), total=len(slots))
    lines = [
        introduction + _figure_sections(pictures),
        *_differences_section(study, view, ensemble),
        *_repeating_section(study.manifest),
        *_runs_section(slots),
    ]
    return "\n".join(lines).encode()


def _pictures(study: Study, view: View, progress: Callable[[float], object]) -> dict[str, str]:
    """Return each figure as an SVG element, without the XML header that a file has."""
    figures = {name: (name, view) for name in (*STUDY_CURVES, "network")}
    for column in kept.names_of(study):
        for what in ("kept", "median-kept"):
            figures[f"{what} {column}"] = (what, view.but(column=column))

    pictures = {}
    for done, (name, (what, own_view)) in enumerate(figures.items()):
        progress(done / len(figures))
        svg = picture(study, what, own_view, "svg").decode()
        start = svg.index("<svg")
        pictures[name] = svg[start:]
    return pictures


def _introduction(study: Study, view: View, finished: int, total: int) -> str:
    name = escape(study.name)
    changed = view.model_dump(exclude_defaults=True)
    options = ", ".join(f"{key} {value}" for key, value in changed.items())
    about_options = f"Options: {escape(options)}." if options else ""
    lines = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{name}</title>',
        f"<style>{_STYLE}</style>",
        f"<h1>{name}</h1><p>{study.manifest.describe()}.",
        f"{finished} of {total} runs are finished, and shown.",
        f"{about_options}</p><p>{_CAUTION}</p>",
        *(f"<p>{escape(limit)}</p>" for limit in studies.twin_limits(study)),
    ]
    return "\n".join(lines)


def _figure_sections(pictures: dict[str, str]) -> str:
    curves = [svg for name, svg in pictures.items() if name not in _FULL_WIDTH_FIGURES]
    edge_types = f"<h2>Edge types</h2>{pictures['edge-types']}"
    networks = f"<h2>Consensus networks</h2>{pictures['network']}"
    measures = "\n".join(["<h2>Measures</h2><div class=half>", *curves, "</div>"])
    return measures + edge_types + networks


def _differences_section(study: Study, view: View, ensemble: Ensemble) -> list[str]:
    measures = [view.measure, "edges", "beyond_shape", "favoured"]
    # Fitness can be compared only if all the runs agree on which direction is better.
    directions = {member.higher_is_better for member in ensemble.members}
    if len(directions) == 1:
        measures.append("best_fitness")
    measures += [kept.KeptMeasure("best", column).name for column in kept.names_of(study)]

    lines = [f"<h2>Differences at {studies.step_name(ensemble, view)}</h2><p>{_ABOUT_TESTS}</p>"]
    for measure in dict.fromkeys(measures):
        title = COMPARED[measure].title if measure in COMPARED else measure
        of_kept = studies.kept_measure(study, measure)
        if of_kept:
            title = of_kept.title
        if measure == "edges" or measure in EDGE_TYPES:
            title = view.titled(title)
        measure_view = view.but(measure=measure)
        differences = studies.differences(study, measure_view)
        lines.append(f"<h3>{escape(title)}</h3>")
        lines += [f"<p>{escape(caution)}</p>" for caution in differences.cautions]
        lines.append(_table(differences.table))
    return lines


def _repeating_section(manifest: StudyManifest) -> list[str]:
    """Say how to repeat the study. One that only groups existing runs has no such section."""
    if not manifest.treatments:
        return []
    return [
        "<h2>To repeat it</h2>"
        "<p>Save this as study.toml, and run <code>gpgm study study.toml</code>.</p>",
        f"<pre>{escape(_as_toml(manifest), quote=False)}</pre>",
    ]


def _runs_section(slots: list[Slot]) -> list[str]:
    rows = []
    for treatment, seed, run in slots:
        if not run:
            continue
        settings = run.manifest.recipe.describe()
        versions = [f"{package} {version}" for package, version in run.manifest.versions.items()]
        rows.append((treatment, seed, run.name, settings, ", ".join(versions)))
    table = columns_of(("treatment", "seed", "run", "settings", "versions"), rows)
    return ["<h2>Runs and versions</h2>", _table(table)]


def _table(columns: Columns) -> str:
    lines = ["<table>", _row("th", columns.keys())]
    for cells in zip(*columns.values(), strict=True):
        lines.append(_row("td", cells))
    lines.append("</table>")
    return "\n".join(lines)


def _row(tag: str, cells: Iterable[object]) -> str:
    row = "<tr>"
    for cell in cells:
        row += f"<{tag}>{_cell_text(cell)}</{tag}>"
    return row


def _cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return f"{cell:.4g}"
    return escape(str(cell))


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
