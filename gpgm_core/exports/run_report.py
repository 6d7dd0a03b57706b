"""A run as one HTML page, for a reader who has neither Python nor the workspace."""

from html import escape

import numpy as np

from gpgm_core.analysis.measure import Report
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import counted, shortened
from gpgm_core.exhibits.catalogue import EXHIBITS
from gpgm_core.exports import report_formulas, report_parts, sheets
from gpgm_core.exports.animation import animate
from gpgm_core.exports.readable import Rounded
from gpgm_core.exports.used_options import USES
from gpgm_core.figures.blocks import NONE_SPREAD
from gpgm_core.settings import Alignment, Evolution, Focus, Learning
from gpgm_core.trees.notations import written
from gpgm_core.version import __version__
from gpgm_core.viewing import blocks, descent, founders, genealogy, kept, origins, programs
from gpgm_core.viewing.findings import main_findings, remarks
from gpgm_core.viewing.ranges import without_gaps
from gpgm_core.viewing.selection import control_of
from gpgm_core.viewing.sentences import brief_percent
from gpgm_core.viewing.view import View
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run

_ANIMATION_HEIGHT = 560  # in pixels
_PLAYER_CONTROLS_HEIGHT = 80
_MOST_FRAMES = 60  # This keeps the report of a long run small.
_MOST_CHANGES = 25
_BLOCKS_TRACED = 4
_LONGEST_SUBTREE = 80  # in characters

_CURVES = {
    "fitness": "The best and the median fitness.",
    "program-size": "The mean number of nodes in a program.",
    "distinct-programs": "How many different programs and fitness values there are.",
    "edge-quantity": "The network's edges, and those that the shape of trees does not explain.",
    "favoured": "The edges that are shown to bear on fitness, and those with too little evidence.",
    "inert": "The share of the nodes that probably have no effect.",
}
_NEEDING_FITNESS = ("fitness", "favoured", "inert")

_MEANINGS = {
    name: field.description
    for group in (Evolution, Alignment, Focus, Learning)
    for name, field in group.model_fields.items()
} | {"learning_seed": "The seed of the search for each network."}

_ABOUT_BLOCKS = (
    "A block is a subtree, wherever it sits in a program. These are the blocks that spread most. "
    "Spreading is no proof of use: chance spreads blocks too, and so does sitting beside good code."
)
_ONE_RUN = "This is one run. Another seed may give other blocks, edges and formulas."


def report(run: Run, view: View, progress: Report) -> bytes:
    """Return a page on all of a run's finished generations."""
    run.result()  # refuses a run that has nothing to show yet
    options = {name: getattr(view, name) for name in USES["run"]["report"].numbers}
    view = View(notation="infix").but(**options)
    introduction = _introduction(run, view)
    builders = {
        "Summary": _summary,
        "The network": _network,
        "Curves": _curves,
        "Leading blocks": _blocks,
        "The best program": _best_program,
        "Descent": _descent,
        "How to read this": _how_to_read,
        "Settings and versions": _settings,
    }
    sections = {}
    for done, (title, build) in enumerate(builders.items()):
        progress(done / len(builders))
        sections[title] = build(run, view)
    return report_parts.page(run.name, introduction, sections)


def _has_fitness(run: Run) -> bool:
    return programs.best_entry(run) is not None


def _svg(run: Run, what: str, view: View, width: int = report_parts.CURVE_WIDTH) -> bytes:
    sized = view.but(width=width)
    if what in EXHIBITS["run"]:
        return sheets.exhibit_picture(run, EXHIBITS["run"][what], sized, "svg")
    return sheets.picture(run, what, sized, "svg")


def _introduction(run: Run, view: View) -> list[str]:
    unit = run.outline.unit
    sentences = [
        f"This is gpgm's report on a run ({run.manifest.recipe.describe()}).",
        f"It covers {counted(len(run.finished()), unit)}, "
        f"with {counted(run.result().individuals, 'individual')} analysed in the last.",
    ]
    if _has_fitness(run):
        sentences.append(f"{run.outline.better.capitalize()} fitness is better.")
    if not run.is_finished():
        sentences.append("The run was not finished when this was written.")
    if view.control is not None:
        control = control_of(run, view.control)
        sentences.append(
            f"Dotted curves are those of a control run, {control.name} "
            f"({control.manifest.recipe.describe()})."
        )
    return [
        report_parts.paragraph(" ".join(sentences)),
        *map(report_parts.note, run.outline.warnings),
    ]


def _summary(run: Run, view: View) -> list[str]:
    last = run.result()
    findings = [
        f"<strong>{escape(finding.headline)}</strong>{escape(finding.detail)}"
        for finding in main_findings(run, view)
    ]
    footnote = [f"As of {run.outline.unit} {last.generation}.", *remarks(run, last)]
    footnote.append("The section “How to read this” explains the terms, and their limits.")
    return [report_parts.bullets(findings), report_parts.note(" ".join(footnote))]


def _network(run: Run, view: View) -> list[str]:
    unit = run.outline.unit
    about = (
        "Each disc is a position in the programs' trees, with its commonest symbol. An edge joins "
        "two positions that depend on each other, which by itself does not show that anything was "
        "learned."
    )
    frames = tuple(without_gaps(view.generations, run.finished())) or _spaced(run.finished())
    if len(frames) < len(run.finished()):
        about += f" The animation has {len(frames)} of the {counted(len(run.finished()), unit)}."
    width = report_parts.FULL_WIDTH
    player_view = view.but(generations=frames, width=width, height=_ANIMATION_HEIGHT)
    player = animate(run, player_view, "html", lambda _share: None)
    still = report_parts.figure(_svg(run, "network", view.but(generation=frames[-1]), width))
    frame_size = width, _ANIMATION_HEIGHT + _PLAYER_CONTROLS_HEIGHT
    title = f"The network of each {unit}"
    return [
        report_parts.paragraph(about),
        report_parts.embedded(player, frame_size, title, on_paper=still),
    ]


def _spaced(generations: list[int]) -> tuple[int, ...]:
    """Choose evenly among the generations, from the first to the last."""
    count = min(len(generations), _MOST_FRAMES)
    places = np.linspace(0, len(generations) - 1, count)
    return tuple(generations[round(place)] for place in places)


def _curves(run: Run, view: View) -> list[str]:
    parts = []
    captions = _CURVES
    if not _has_fitness(run):
        captions = {what: text for what, text in _CURVES.items() if what not in _NEEDING_FITNESS}
        lack = "This run has no fitness, so no curve shows fitness, favoured edges or inert code."
        parts.append(report_parts.paragraph(lack))
    figures = [report_parts.figure(_svg(run, what, view), text) for what, text in captions.items()]
    for column in kept.names_of(run):
        caption = f"The best individual's {column}, and the median."
        figures.append(report_parts.figure(_svg(run, "kept", view.but(column=column)), caption))
    return [*parts, report_parts.grid(figures)]


def _blocks(run: Run, view: View) -> list[str]:
    listing = blocks.listing(run, view)
    if not listing["block"]:
        return [report_parts.paragraph(f"A block is a subtree, wherever it sits. {NONE_SPREAD}")]
    unit = run.outline.unit
    table: Columns = {
        "Block": [shortened(text, _LONGEST_SUBTREE) for text in listing["block"]],
        "Share at the end": _percents(listing["share"]),
        "Highest share": _percents(listing["peak_share"]),
        "First seen": listing["first_generation"],
        "Reached half": listing["half_generation"],
    }
    about_table = (
        f"A share is that of the individuals which hold the block. “First seen” and “Reached half” "
        f"are {unit}s."
    )
    if any(share is not None for share in listing["inert"]):
        table["Inert copies"] = _percents(listing["inert"])
        table["Untested copies"] = _percents(listing["unknown"])
        about_table += (
            " Inert copies probably have no effect on fitness. Untested copies have no twin, "
            "so they may be inert too."
        )
    curves = report_parts.figure(_svg(run, "blocks", view), f"Each block's share, by {unit}.")
    return [
        report_parts.paragraph(_ABOUT_BLOCKS),
        report_parts.table(table),
        report_parts.note(about_table),
        curves,
    ]


def _percents(shares: list[float | None]) -> list[Rounded | None]:
    return [None if share is None else Rounded(brief_percent(share)) for share in shares]


def _best_program(run: Run, view: View) -> list[str]:
    best = programs.best_entry(run)
    if best is None:
        return [report_parts.paragraph("No program has a finite fitness, so none is the best.")]
    about = (
        f"The best of {programs.scope_of(run)} is program {best.number} of {run.outline.unit} "
        f"{best.generation}: {best.facts}."
    )
    exact = report_parts.code(written(best.symbols, "infix"))
    about_front = "The programs that no other beats in both size and fitness."
    return [
        report_parts.paragraph(about),
        report_formulas.formula(best.symbols),
        *report_formulas.about_formulas([best.symbols]),
        f'<details class="on-screen"><summary>Its exact text</summary>{exact}</details>',
        report_parts.figure(_svg(run, "front", view), about_front),
    ]


def _descent(run: Run, view: View) -> list[str]:
    if not genealogy.has_genealogy(run):
        lack = "No parents were recorded for this run's programs, so their descent is unknown."
        return [report_parts.paragraph(lack)]
    about_founders = founders.about_founders(run)
    figures = [
        report_parts.figure(_svg(run, "founders", view), "Each founder's share of the population.")
    ]
    if not _has_fitness(run):
        lack = "Without fitness, there is no best program whose descent could be followed."
        return [report_parts.paragraph(f"{lack} {about_founders}"), *figures]

    line = descent.line_of(run, view)
    figures.insert(
        0, report_parts.figure(_svg(run, "descent", view), "The best program's ancestors.")
    )
    about = f"{descent.about_line(run, line)} The line follows each first parent. {about_founders}"
    return [
        report_parts.paragraph(about),
        report_parts.grid(figures),
        *_origins(run, view, line),
        *_changes(line),
    ]


def _origins(run: Run, view: View, line: list[descent.Step]) -> list[str]:
    items = []
    for block in blocks.leading_blocks(run, view)[:_BLOCKS_TRACED]:
        text = blocks.text_of(run, block, view)
        origin = origins.about_block(run, view.but(block=text), line)
        items.append(f"{report_parts.code(shortened(text, _LONGEST_SUBTREE))}: {escape(origin)}")
    if not items:
        return []
    return [report_parts.subheading("The leading blocks on this line"), report_parts.bullets(items)]


def _changes(line: list[descent.Step]) -> list[str]:
    rows = []
    for individual, change, _second_parent in line:
        if change:
            facts = individual.generation, individual.operator, individual.fitness
            removed = report_formulas.brief_text(change.removed, _LONGEST_SUBTREE)
            inserted = report_formulas.brief_text(change.inserted, _LONGEST_SUBTREE)
            rows.append((*facts, len(individual.program), removed, inserted))
    if not rows:
        return []
    title = "The changes on this line"
    if len(rows) > _MOST_CHANGES:
        title = f"The last {_MOST_CHANGES} of the {len(rows):,} changes on this line"
    names = ("generation", "operator", "fitness", "size", "removed", "inserted")
    table = columns_of(names, rows[-_MOST_CHANGES:])
    if not any(table["operator"]):
        del table["operator"]
    return [report_parts.subheading(title), report_parts.table(table)]


def _how_to_read(_run: Run, view: View) -> list[str]:
    about_control = (
        "Drift is change by chance alone. A control run with random selection shows how much of "
        "a result drift and ancestry can explain."
    )
    if view.control is None:
        about_control += " This report has no control run."
    return report_parts.how_to_read(about_control, _ONE_RUN)


def _settings(run: Run, view: View) -> list[str]:
    recipe = run.manifest.recipe
    values = recipe.values() | {"learning_seed": recipe.learning_seed}
    if isinstance(recipe.source, Evolved):
        values = {"seed": recipe.source.settings.seed} | values
    rows = [
        (name.replace("_", " "), str(value), _MEANINGS.get(name)) for name, value in values.items()
    ]
    versions = [f"{package} {version}" for package, version in run.manifest.versions.items()]
    about = f"The run was created on {run.manifest.created:%Y-%m-%d}, with {', '.join(versions)}."
    about += f" This report was written by gpgm {__version__}."
    # The report chose its notation itself, so that is not listed.
    given = view.but(notation=View().notation)
    return [
        report_parts.paragraph(about),
        report_parts.table(columns_of(("setting", "value", "meaning"), rows)),
        *report_parts.options_note(given),
    ]
