"""A study's tables and pictures."""

from collections.abc import Iterable
from dataclasses import replace

from gpgm_core.analysis import tables
from gpgm_core.analysis.generation import Result
from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError
from gpgm_core.figures import study as figures
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study


def numbers(study: Study, what: str, view: View) -> Columns:
    """Return a table, or the numbers behind a figure. ``summary`` and ``edges`` include unfinished runs."""
    if what == "differences":
        return figures.differences(study, view)
    if what not in ("summary", "edges"):
        drawn = [
            (each, figures.figure_of(study, what, each, (1200, 600)).table)
            for each in panel_views(study, what, view)
        ]
        return _stacked(
            {"type": " + ".join(each.combine)} | table if what == "edge-types" else table
            for each, table in drawn
        )

    known = sorted(
        {path for *_, run in study.finished for path in run.prototype.paths}
    )  # as in the figures
    number = {path: at for at, path in enumerate(known, 1)}

    def edges(prototype: Prototype, results: list[Result]) -> Columns:
        """Runs may have different trees. A position that only an unfinished one has comes after the others."""
        table = tables.edges(
            prototype, [selection.filtered(result, prototype, view) for result in results]
        )
        common = [number.setdefault(path, len(number) + 1) for path in prototype.paths]
        own = {f"run_{end}": table[end] for end in ("source", "target")}
        return (
            table
            | {end: [common[at - 1] for at in table[end]] for end in ("source", "target")}
            | own
        )

    def parts() -> Iterable[dict]:
        for treatment, seed, run in study.slots():
            if run and view.treatment in (None, treatment):
                results = [
                    result
                    for result in run.results()
                    if view.generation in (None, result.generation)
                ]
                table = (
                    tables.summary(results) if what == "summary" else edges(run.prototype, results)
                )
                yield {"treatment": treatment, "seed": seed} | table | {"run": run.name}

    if not (found := _stacked(parts())).get("run"):
        raise GpgmError("The study has no finished generation that fits these options.")
    return found


def panel_views(study: Study, what: str, view: View) -> list[View]:
    """Without a choice of one, there is a network for each treatment, and a ratio for each edge type."""
    if what == "network" and not view.treatment:
        return [view.model_copy(update={"treatment": label}) for label in figures.labels(study)]
    if what == "edge-types" and not view.combine:
        shown = [kind for kind in figures.kinds(study, view) if kind not in view.hide] or ["parent"]
        return [view.model_copy(update={"combine": (kind,)}) for kind in shown]
    return [view]


def picture(study: Study, what: str, view: View, extension: str) -> bytes:
    from gpgm_core.exports.sheets import (  # matplotlib loads only when it is needed
        CURVE,
        NETWORK,
        size_of,
    )
    from gpgm_core.figures.on_paper import Panel, drawing_area, to_file

    views = panel_views(study, what, view)
    across = min(len(views), 2)
    rows = -(-len(views) // across)
    single = CURVE if what != "network" else NETWORK if across == 1 else (800, 480)
    width, height = size_of(
        view, (single[0] * across, (single[1] if across == 1 else single[1] * 7 // 8) * rows)
    )
    size = width // across, height // rows
    if size[1] < 150:
        raise GpgmError(f"{len(views)} panels need a height of {150 * rows} or more.")
    drawn = [figures.figure_of(study, what, each, drawing_area(size)) for each in views]
    if len(drawn) == 1:
        drawn = [replace(drawn[0], title=f"{study.name}. {drawn[0].title}")]
    return to_file(
        [
            Panel(figure, at % across * size[0], at // across * size[1], size)
            for at, figure in enumerate(drawn)
        ],
        extension,
        title=view.title,
    )


def _stacked(parts: Iterable[dict]) -> Columns:
    """Join tables end to end. A value that is not a list fills its column."""
    joined: Columns = {}
    for part in parts:
        rows = max(len(column) for column in part.values() if isinstance(column, list))
        for name, column in part.items():
            joined.setdefault(name, []).extend(
                column if isinstance(column, list) else [column] * rows
            )
    return joined
