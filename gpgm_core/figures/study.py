"""A study's figures: each measure by treatment, and each treatment's consensus network."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from gpgm_core.analysis import statistics
from gpgm_core.analysis.ensemble import Ensemble, Member
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import (
    DASHES,
    INK,
    MUTED,
    PALETTE,
    Axis,
    Figure,
    Line,
    Mark,
    Shapes,
    Size,
    Spot,
    Spots,
    Stroke,
)
from gpgm_core.figures.network import STROKES
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.trees.edge_types import EDGE_TYPES, edge_type, possible_pairs
from gpgm_core.trees.paths import FITNESS
from gpgm_core.viewing.view import MEASURES, View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

_WIDTHS = {0.9: 3.4, 0.7: 2.3, 0.5: 1.4, 0.0: 0.7}  # by least share of the runs


def ensemble(study: Study, view: View) -> Ensemble:
    """Return the study's finished runs, as the view aligns and filters them."""
    if not (slots := study.finished):
        raise GpgmError(f"Study {excerpt(study.name)} has no finished run yet.")
    return _ensemble(
        slots,
        View(
            align=view.align,
            hide=view.hide,
            min_strength=view.min_strength,
            beyond_shape=view.beyond_shape,
        ),
    )


@lru_cache(maxsize=8)
def _ensemble(slots: tuple[tuple[str, int, Run], ...], view: View) -> Ensemble:
    def shown(edges: np.ndarray) -> np.ndarray:
        return np.array([kind not in view.hide for kind in EDGE_TYPES])[
            edges["type"]
        ] & view.is_strong(edges["strength"], edges["beyond_shape"])

    members = [
        Member(
            label,
            seed,
            run.name,
            run.series(),
            run.prototype.paths,
            run.outline.higher_is_better,
            run.outline.unit,
        )
        for label, seed, run in slots
    ]
    return Ensemble(members, view.align, shown)


def labels(study: Study) -> list[str]:
    return [*study.manifest.treatments, *study.manifest.groups]


def _treatment(study: Study, label: str) -> str:
    if label not in labels(study):
        raise GpgmError(
            f"The study has no treatment {excerpt(label)}. It has {', '.join(map(repr, labels(study)))}."
        )
    return label


def step_name(runs: Ensemble, view: View) -> str:
    index = runs.index(view.generation)
    return (
        f"{view.align.replace('-', ' ')} {runs.levels[index]:.3g}"
        if runs.levels
        else f"{runs.members[0].unit} {runs.steps[index]}"
    )


def curve(measure: str, study: Study, view: View) -> Figure:
    runs = ensemble(study, view)
    title, unit = MEASURES.get(measure, (f"{measure[0].upper()}{measure[1:]} edges", "Ratio"))
    if measure == "edges" and view.is_filtered:
        title += " (filtered)"
    first, last = runs.steps[0], runs.steps[-1]
    margin = max(0.01 * (last - first), 0.5 * (first == last))
    ticks = [(step, f"{runs.levels[step]:.3g}") for step in runs.steps[::10] if runs.levels]
    name = (
        f"{view.align.replace('-', ' ').capitalize()} reached"
        if runs.levels
        else runs.members[0].unit.capitalize()
    )
    x = Axis(name, (first - margin, last + margin), whole=True, ticks=ticks)
    keys: Columns = (
        {"level": runs.steps, "fitness": runs.levels} if runs.levels else {"generation": runs.steps}
    )
    return _by_treatment(study, view, runs, runs.values(measure), keys, title, x, unit)


def edge_types(study: Study, view: View) -> Figure:
    """The ratio of the combined types, or else of parent edges."""
    return curve(
        " + ".join(view.combine or ("parent",)), study, view.model_copy(update={"hide": ()})
    )


def kinds(study: Study, view: View) -> list[str]:
    """Return the edge types that the study's trees can have."""
    possible = possible_pairs(ensemble(study, view).paths)
    return [kind for kind in EDGE_TYPES if possible[kind]]


def node_degrees(study: Study, view: View) -> Figure:
    runs = ensemble(study, view)
    keys: Columns = {
        "position": list(range(1, len(runs.paths) + 1)),
        "depth": list(map(len, runs.paths)),
    }
    x = Axis("Position, depth-first", (0.3, len(runs.paths) + 0.7), whole=True)
    return _by_treatment(
        study, view, runs, runs.degrees(), keys, "Edges per position", x, "Edges, over the run"
    )


def _by_treatment(
    study: Study,
    view: View,
    runs: Ensemble,
    values: np.ndarray,
    keys: Columns,
    title: str,
    x: Axis,
    unit: str,
) -> Figure:
    """Plot ``values[run, step]`` against the first of ``keys``."""
    steps, names = (
        next(iter(keys.values())),
        runs.by_treatment(np.array([member.name for member in runs.members])),
    )
    log = unit == "Fitness" and view.is_log(values[np.isfinite(values)].tolist())
    floor = np.nanmin(values, initial=np.inf) / 2 if log else -np.inf if unit == "Fitness" else 0
    behind: list[Mark] = []
    lines, legend, rows, spots, top = [], [], [], [], 0.0
    for treatment, own in runs.by_treatment(values).items():
        if _treatment(study, view.treatment or treatment) != treatment:
            continue
        place = labels(study).index(treatment)
        stroke = Stroke(PALETTE[place % len(PALETTE)], dash=list(DASHES)[place % len(DASHES)])
        band = statistics.band(own, view.average)
        at = np.flatnonzero(np.isfinite(band.high))
        outline = [*band.high[at], *np.maximum(band.low[at], floor)[::-1]]
        behind.append(
            Shapes(
                [steps[i] for i in (*at, *at[::-1])], _plain(np.array(outline)), stroke.colour, 0.2
            )
        )
        lines.append(Line(steps, _plain(band.centre), stroke, treatment))
        fewest = band.runs[band.runs > 0].min(initial=len(own))
        legend.append(
            (
                f"{treatment} ({f'{fewest} to ' * int(fewest < len(own))}{counted(len(own), 'run')})",
                stroke,
            )
        )
        rows += [
            (treatment, *row)
            for row in zip(*keys.values(), band.runs.tolist(), *map(_plain, band[1:]), strict=True)
        ]
        top = np.nanmax(
            [
                top,
                *band.centre,
                *np.minimum(
                    band.high, 2 * np.nanmax(own, initial=0)
                ),  # two runs can give a huge interval
                *own.ravel()[: own.size * view.singles],
            ]
        )
        if view.singles:
            joined = _plain(np.column_stack([own, np.full(len(own), np.nan)]).ravel())
            behind.append(
                Line([*steps, None] * len(own), joined, Stroke(stroke.colour, 0.7, opacity=0.45))
            )
            for name, ys in zip(names[treatment].tolist(), map(_plain, own), strict=True):
                spots += [
                    Spot(step, y, name, f"run {name}")
                    for step, y in zip(steps, ys, strict=True)
                    if y is not None
                ]
    y = Axis(unit, None if unit == "Fitness" else (0, 1.05 * top or 1), log=log)
    table = columns_of(("treatment", *keys, "runs", view.average, "low", "high"), rows)
    note = "" if np.isfinite(values).any() else "These runs have no such values."
    return Figure(
        f"{title}, {view.average} (95% CI)",
        x,
        y,
        [*behind, *lines, *[Spots(spots)] * view.singles],
        legend,
        table,
        note=note,
    )


def _plain(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def consensus(study: Study, view: View, size: Size) -> Figure:
    """A treatment's edges, direction aside, each as wide as the share of its runs that have it."""
    runs, treatment = ensemble(study, view), _treatment(study, view.treatment or labels(study)[0])
    index, paths = runs.index(view.generation), runs.paths
    counts, total = runs.consensus(treatment, index)
    converged = int(
        (
            runs.by_treatment(runs.values("distinct")[:, index]).get(treatment, np.empty(0)) == 1
        ).sum()
    )
    edges = [
        (a, b, edge_type(paths[a], paths[b]), count)
        for (a, b), count in sorted(counts.items())
        if count >= view.min_share * total - 1e-9
    ]
    links = [
        Link(
            a,
            b,
            STROKES[kind]._replace(
                width=next(width for least, width in _WIDTHS.items() if count / total >= least)
            ),
            hover=f"{a + 1} – {b + 1}: {kind}, in {count} of {total} runs",
        )
        for a, b, kind, count in sorted(
            edges, key=lambda edge: (edge[2] != "unclassified", edge[3])
        )
    ]
    nodes = [
        Node(
            "fit" if path == FITNESS else str(at),
            f"Position {at}, depth {len(path)}",
            "#ffffff",
            Stroke(MUTED, 1),
            INK,
        )
        for at, path in enumerate(paths, 1)
    ]
    widths = [
        (f"in ≥ {max(least, view.min_share):.0%} of runs", Stroke(MUTED, width))
        for least, width in _WIDTHS.items()
    ]
    rows = (
        (treatment, runs.steps[index], a + 1, b + 1, kind, count, count / total)
        for a, b, kind, count in edges
    )
    return Figure(
        f"{treatment}, {step_name(runs, view)}: {len(edges)} edges from {counted(total, 'run')}"
        + f", {converged} converged" * bool(converged)
        + " (filtered)" * view.is_filtered,
        *draw_tree(geometry(paths, size), links, nodes, view.zoom),
        list(dict(reversed(widths)).items())[::-1],
        columns_of(
            (
                "treatment",
                "level" if runs.levels else "generation",
                "first",
                "second",
                "type",
                "runs",
                "share",
            ),
            rows,
        ),
        [(kind, STROKES[kind]) for kind in kinds(study, view) if kind not in view.hide],
    )


def differences(study: Study, view: View) -> Columns:
    """Compare the treatments in the view's measure, at its step."""
    runs = ensemble(study, view)
    if "fitness" in view.measure and len({member.higher_is_better for member in runs.members}) > 1:
        raise GpgmError(
            "Higher fitness is better in some of these runs, and lower in others, so it cannot be compared."
        )
    return statistics.pairwise_tests(
        runs.by_treatment(runs.values(view.measure)[:, runs.index(view.generation)])
    )


CURVES: dict[str, Callable[[Study, View], Figure]] = {
    "edge-quantity": partial(curve, "edges"),
    "fitness": partial(curve, "best_fitness"),
    "beyond-shape": partial(curve, "beyond_shape"),
    "node-degrees": node_degrees,
    "median-fitness": partial(curve, "median_fitness"),
    "program-size": partial(curve, "mean_size"),
    "distinct-programs": partial(curve, "distinct"),
    "edge-types": edge_types,
}


def figure_of(study: Study, what: str, view: View, size: Size) -> Figure:
    if what != "network" and what not in CURVES:
        raise GpgmError(
            f"A study has no figure called {excerpt(what)}. Choose from network, {', '.join(CURVES)}."
        )
    return consensus(study, view, size) if what == "network" else CURVES[what](study, view)
