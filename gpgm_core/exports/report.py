"""A study as one HTML page that needs nothing else."""

import json
from collections.abc import Callable
from html import escape

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.exports import studies
from gpgm_core.figures import study as figures
from gpgm_core.figures.on_screen import FONT
from gpgm_core.viewing.view import MEASURES, View
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.study import Study, StudyManifest

_STYLE = f"""body {{ max-width: 1200px; margin: 24px auto; padding: 0 16px; color: #1f2933; font: 15px/1.5 {FONT} }}
svg {{ max-width: 100%; height: auto }} .half svg {{ width: min(100%, 590px) }}
pre {{ padding: 12px; background: #f4f6f8; overflow: auto }}
table {{ border-collapse: collapse }}
th, td {{ padding: 2px 12px; border-bottom: 1px solid #dde2e8; text-align: left }}"""
_CAUTION = (
    "An edge is a statistical dependency between two positions. Tree shape and clones make edges too, and a "
    "population of clones has the most of all, though none carries information. Bands are 95% confidence intervals "
    "across runs, for each step by itself."
)
_TESTS = (
    "A12 is the chance that a run of the first treatment exceeds a run of the second, so 0.5 is no difference. "
    "The test is Mann and Whitney's, and p_holm corrects it for the pairs in its table."
)


def report(study: Study, view: View, progress: Callable[[float], object]) -> bytes:
    view = view.model_copy(
        update={"width": None, "height": None, "title": None, "treatment": None, "combine": ()}
    )
    runs, design, slots = figures.ensemble(study, view), study.manifest, study.slots()
    names, pictures = [*figures.CURVES, "network"], {}
    for done, what in enumerate(names):
        progress(done / len(names))
        svg = studies.picture(study, what, view, "svg").decode()
        pictures[what] = svg[svg.index("<svg") :]
    options = ", ".join(
        f"{key} {value}" for key, value in view.model_dump(exclude_defaults=True).items()
    )
    listed = [
        (
            label,
            seed,
            run.name,
            run.manifest.recipe.describe(),
            ", ".join(map(" ".join, run.manifest.versions.items())),
        )
        for label, seed, run in slots
        if run
    ]
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(study.name)}</title>',
        f"<style>{_STYLE}</style>",
        f"<h1>{escape(study.name)}</h1><p>{design.describe()}.",
        f"{len(runs.members)} of {len(slots)} runs are finished, and shown.",
        f"Options: {escape(options)}." * bool(options)
        + f"</p><p>{_CAUTION}</p><h2>Measures</h2><div class=half>",
        *(svg for what, svg in pictures.items() if what not in ("edge-types", "network")),
        f"</div><h2>Edge types</h2>{pictures['edge-types']}<h2>Consensus networks</h2>{pictures['network']}",
        f"<h2>Differences at {figures.step_name(runs, view)}</h2><p>{_TESTS}</p>",
    ]
    alike = len({member.higher_is_better for member in runs.members}) == 1
    for measure in dict.fromkeys(
        [view.measure, "edges", "beyond_shape", *["best_fitness"] * alike]
    ):
        table = figures.differences(study, view.model_copy(update={"measure": measure}))
        parts += [f"<h3>{MEASURES.get(measure, (measure,))[0]}</h3>", _table(table)]
    if design.treatments:
        parts += [
            "<h2>To repeat it</h2><p>Save this as study.toml, and run <code>gpgm study study.toml</code>.</p>"
        ]
        parts += [f"<pre>{escape(_as_toml(design), quote=False)}</pre>"]
    parts += [
        "<h2>Runs and versions</h2>",
        _table(columns_of(("treatment", "seed", "run", "settings", "versions"), listed)),
    ]
    return "\n".join(parts).encode()


def _table(columns: Columns) -> str:
    def row(tag: str, cells: object) -> str:
        texts = (f"{cell:.4g}" if isinstance(cell, float) else escape(str(cell)) for cell in cells)  # type: ignore[attr-defined]
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts)

    return "\n".join(
        [
            "<table>",
            row("th", columns),
            *(row("td", cells) for cells in zip(*columns.values(), strict=True)),
            "</table>",
        ]
    )


def _as_toml(design: StudyManifest) -> str:
    """Return a file that repeats the treatments, with every setting spelled out."""
    lines = [
        f"name = {json.dumps(design.name, ensure_ascii=False)}",
        f"runs = {len(design.seeds)}",
        f"seed = {min(design.seeds)}",
    ]
    if design.seeds[-1] - design.seeds[0] >= len(design.seeds):
        lines.append(f"# The seeds were {', '.join(map(str, design.seeds))}.")
    for index, (label, recipe) in enumerate(design.treatments.items()):
        assert isinstance(recipe.source, Evolved)
        values = recipe.values()
        if data := recipe.source.data:
            lines += [
                f"data = {json.dumps(data.file, ensure_ascii=False)}",
                f"target = {json.dumps(data.target, ensure_ascii=False)}",
            ] * (not index)
        lines += ["", f"[treatments.{json.dumps(label, ensure_ascii=False)}]"]
        lines += [f"{key} = {json.dumps(value)}" for key, value in values.items()]
    return "\n".join(lines) + "\n"
