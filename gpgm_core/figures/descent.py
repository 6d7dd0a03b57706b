"""The figures of founders, of a line of descent and of the operators' offspring."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gpgm_core.errors import counted, shortened
from gpgm_core.figures.lines import ASIDE, generation_axis
from gpgm_core.figures.log_scale import on_chosen_scale
from gpgm_core.figures.marks import (
    AREA_PALETTE,
    BLUE,
    INK,
    LIGHT_GREY,
    REMARK,
    WHITE,
    Axis,
    Disc,
    Discs,
    Figure,
    Key,
    Label,
    Labels,
    Line,
    Mark,
    Size,
    Spot,
    Spots,
    Stack,
    Stroke,
)
from gpgm_core.trees.notations import written
from gpgm_core.viewing import descent, offspring, origins
from gpgm_core.viewing.descent import Step
from gpgm_core.viewing.founders import UNTRACED, Census, Founding, founding_of
from gpgm_core.viewing.origins import Fate
from gpgm_core.viewing.sentences import percent
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_COLOURS = AREA_PALETTE[:-1]  # The last is the grey of what is pooled.
_UNTRACED_COLOUR = "#eceff2"
_ARRIVAL_COLOUR = "#007d5b"
_LOSS_COLOUR = "#b85000"
_COUNT_HEIGHT = 1.09  # The numbers of living founders stand above the shares.
_PIXELS_PER_COUNT = 85
_MOST_SPOT_COLUMNS = 40
_SPOT_SPACING = 0.12  # as a share of the generation
_LONGEST_NAME = 30
_LONGEST_SUBTREE = 60
_CHANGE_DISC = 8
_BLOCK_DISC = 15


def founders_figure(run: Run, _view: View, size: Size) -> Figure:
    founding = founding_of(run)
    censuses = founding.censuses
    best = descent.best_place(run)
    of_best = UNTRACED
    if best and best.generation in censuses:
        of_best = int(censuses[best.generation].founder_of[best.individual])
    leading = _leading_founders(founding, of_best)

    layers = []
    for index, colour in zip(leading, _COLOURS, strict=False):
        name = f"founder {shortened(founding.founders[index].name, _LONGEST_NAME)}"
        if index == of_best:
            name += ", of the best program"
        layers.append((name, colour, [census.share(index) for census in censuses.values()]))
    spots = _founder_spots(founding, leading, [shares for _, _, shares in layers])

    others = [_share_without(leading, census) for census in censuses.values()]
    if any(others):
        layers.append(("other founders", LIGHT_GREY, others))
    untraced = [census.untraced / census.size for census in censuses.values()]
    if any(untraced):
        layers.append(("unknown founder", _UNTRACED_COLOUR, untraced))

    legend: list[Key] = [(name, colour) for name, colour, _ in layers]
    legend.append(("boxes: founders alive", REMARK))
    table = {
        "generation": list(censuses),
        "alive": [len(census.alive) for census in censuses.values()],
    }
    ticks = [(share, f"{share:.0%}") for share in (0, 0.25, 0.5, 0.75, 1)]
    return Figure(
        title="Founders, by first parents",
        x=generation_axis(run, least_margin=0.025 * (run.generations[-1] - run.generations[0])),
        y=Axis("Share of the generation", (0, 1.18), ticks=ticks),
        marks=[_stack(list(censuses), layers), spots, _alive_labels(run, censuses, size)],
        legend=legend,
        table=table | {name: shares for name, _, shares in layers},
    )


def _leading_founders(founding: Founding, of_best: int) -> list[int]:
    """Return the best program's founder, and then those with the largest summed shares."""
    weights = np.zeros(len(founding.founders))
    for census in founding.censuses.values():
        weights[census.alive] += census.counts / census.size
    if of_best != UNTRACED:
        weights[of_best] = math.inf
    heaviest = np.argsort(-weights, kind="stable")[: len(_COLOURS)]
    return [index for index in heaviest.tolist() if weights[index]]


def _share_without(leading: list[int], census: Census) -> float:
    return int(census.counts[~np.isin(census.alive, leading)].sum()) / census.size


def _stack(generations: list[int], layers: list[tuple[str, str, list[float]]]) -> Stack:
    if len(generations) > 1:
        return Stack(generations, layers)
    widened = [generations[0] - 0.5, generations[0] + 0.5]  # An area needs a width.
    return Stack(widened, [(name, colour, 2 * shares) for name, colour, shares in layers])


def _founder_spots(founding: Founding, leading: list[int], shares: list[list[float]]) -> Spots:
    """Return spots all over each layer, which open its founder's program."""
    generations = list(founding.censuses)
    stride = math.ceil(len(generations) / _MOST_SPOT_COLUMNS)
    spots = []
    for column in range(0, len(generations), stride):
        floor = 0.0
        for index, layer in zip(leading, shares, strict=True):
            founder = founding.founders[index]
            share = layer[column]
            if share and founder.number:
                hover = f"Founder {founder.name}: {percent(share)}\nClick to open its program"
                target = f"program={founder.generation},{founder.number}"
                count = math.ceil(share / _SPOT_SPACING)
                for height in floor + share * (np.arange(count) + 0.5) / count:
                    spots.append(Spot(generations[column], float(height), hover, target))
            floor += share
    return Spots(spots)


def _alive_labels(run: Run, censuses: dict[int, Census], size: Size) -> Labels:
    """Label as many generations as fit, from the last backwards, and always the first."""
    span = run.generations[-1] - run.generations[0]
    gap = span * _PIXELS_PER_COUNT / size[0]
    first = min(censuses)
    labelled = [first]
    previous = math.inf
    for generation in reversed(censuses):
        if generation != first and min(previous - generation, generation - first) >= gap:
            labelled.append(generation)
            previous = generation

    labels = []
    for generation in labelled:
        alive = len(censuses[generation].alive)
        hover = f"{counted(alive, 'founder')} alive in generation {generation}"
        labels.append(Label(generation, _COUNT_HEIGHT, f"{alive:,}", WHITE, hover))
    return Labels(labels)


def descent_figure(run: Run, view: View, _size: Size) -> Figure:
    """Fitness along a line. Where the line has none, its programs' sizes are drawn instead."""
    line = descent.line_of(run, view)
    generations = [step.individual.generation for step in line]
    heights = [_finite(step.individual.fitness) for step in line]
    lines = []
    if any(height is not None for height in heights):
        best = [_finite(step.individual.best_fitness) for step in line]
        lines.append(Line(generations, best, ASIDE, "best of the generation"))
        known = [value for value in (*heights, *best) if value is not None]
        y = Axis("Fitness", log=view.is_log(known))
    else:
        heights = [len(step.individual.program) for step in line]
        known = [height for height in heights if height]
        y = Axis("Nodes (fitness is unknown)")
    lines.append(Line(generations, heights, Stroke(BLUE), "this line"))

    places = heights
    if view.scale == "log" and max(known) > 0:
        places = [height if height and height > 0 else None for height in heights]
    discs, keys = _step_discs(run, view, line, places)
    figure = Figure(
        title=f"Line of descent of {line[-1].individual.title}",
        x=generation_axis(run, least_margin=0.5),
        y=y,
        marks=[*lines, *discs],
        legend=[*((curve.name, curve.stroke) for curve in reversed(lines)), *keys],
        table={"generation": generations} | {curve.name: list(curve.y) for curve in lines},
    )
    return on_chosen_scale(figure, view)


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _step_discs(
    run: Run, view: View, line: Sequence[Step], heights: Sequence[float | None]
) -> tuple[list[Mark], list[Key]]:
    """Mark the line's start and its changes, and more boldly where the block came or went."""
    fates = [Fate.ABSENT] * len(line)
    if view.block is not None:
        fates = origins.fates_on(run, view, line)
    block = shortened(view.block or "", _LONGEST_NAME)
    ring = Stroke(WHITE, 1)
    small = []
    large = []
    keys: dict[str, str] = {}
    for step, fate, height in zip(line, fates, heights, strict=True):
        if height is None or not (step.change or step is line[0]):
            continue
        target = _target(step, line)
        spot = Spot(step.individual.generation, height, _hover(step, fate, view), target)
        if fate in origins.ARRIVALS:
            large.append(Disc(spot, "+", _ARRIVAL_COLOUR, ring, WHITE))
            keys[f"{block} appears on this line"] = _ARRIVAL_COLOUR
        elif fate is Fate.LOST:
            large.append(Disc(spot, "−", _LOSS_COLOUR, ring, WHITE))
            keys[f"{block} is lost from this line"] = _LOSS_COLOUR
        elif step.change:
            small.append(Disc(spot, "", BLUE, ring))
            keys["a change"] = BLUE
        else:
            small.append(Disc(spot, "", INK, ring))
            keys["founder" if descent.reaches_founder(line) else "parent unknown"] = INK
    if view.block is not None and not set(fates) & set(origins.ARRIVALS):
        keys[f"{block} is not on this line"] = WHITE

    groups = [Discs(small, _CHANGE_DISC), Discs(large, _BLOCK_DISC)]
    marks: list[Mark] = [group for group in groups if group.discs]
    marks.append(Spots([disc.spot for disc in (*small, *large)]))
    return marks, list(keys.items())


def _target(step: Step, line: Sequence[Step]) -> str:
    """Return the options that open an ancestor, while the page keeps to the same line."""
    if step.individual.option is None:
        return ""
    return f"program={step.individual.option}&line={line[-1].individual.option}"


def _hover(step: Step, fate: Fate, view: View) -> str:
    individual = step.individual
    rows = [individual.title.capitalize()]
    if individual.fitness is not None:
        rows.append(f"Fitness {individual.fitness:.5g}")
    if step.change:
        notation = "infix" if view.notation == "latex" else view.notation
        removed = shortened(written(step.change.removed, notation), _LONGEST_SUBTREE)
        inserted = shortened(written(step.change.inserted, notation), _LONGEST_SUBTREE)
        rows.append(f"{individual.operator or 'Change'}: {removed}\n→ {inserted}")
    if fate is not Fate.ABSENT:
        rows.append(f"Block: {fate}")
    return "\n".join(rows)


def operators_figure(run: Run, _view: View, _size: Size) -> Figure:
    """Each operator's shares of better and worse offspring. The legend has the whole run's."""
    broods = offspring.broods_of(run)
    totals = offspring.totals(broods)
    operators = [name for name, counts in totals.items() if counts["better"] or counts["worse"]]
    neutral = [name for name in totals if offspring.share_of("equal", totals[name]) == 1]
    generations = [generation for generation, brood in broods.items() if brood.outcomes]
    lines = []
    legend: list[Key] = []
    for operator, colour in zip(operators, _COLOURS, strict=False):
        name = shortened(operator, _LONGEST_NAME)
        counts = [broods[number].outcomes.get(operator, Counter()) for number in generations]
        strokes = {"better": Stroke(colour), "worse": Stroke(colour, 1.5, "dash")}
        for outcome, stroke in strokes.items():
            shares = [offspring.share_of(outcome, count) for count in counts]
            lines.append(Line(generations, shares, stroke, f"{name}, {outcome}"))
        legend.append((f"{name}: {_overall(totals[operator])}", Stroke(colour)))

    note = ""
    if operators:
        legend.append(("solid: better; dashed: worse", REMARK))
    elif neutral:
        note = "No offspring differs from its parent in fitness."
    elif any(counts["unknown_fitness"] for counts in totals.values()):
        note = "Record each individual's fitness to compare offspring with parents."
    else:
        note = "No individual has a known parent."
    for operator in neutral[: len(_COLOURS)]:
        legend.append((f"{shortened(operator, _LONGEST_NAME)}: all equal", REMARK))
    undrawn = len(operators[len(_COLOURS) :]) + len(neutral[len(_COLOURS) :])
    if undrawn:
        legend.append((f"{undrawn} more are in the CSV file", REMARK))
    if any(brood.unsteady for brood in broods.values()):
        legend.append(("fitness is noisy, or its cases change", REMARK))
    return Figure(
        title="Offspring against their first parent",
        x=generation_axis(run),
        y=Axis("Share of offspring", (-0.02, 1.02)),
        marks=lines,
        legend=legend,
        table={"generation": generations} | {line.name: list(line.y) for line in lines},
        note=note,
    )


def _overall(counts: Counter[str]) -> str:
    phrases = []
    for outcome in offspring.COMPARED:
        share = offspring.share_of(outcome, counts)
        if share:
            phrases.append(f"{percent(share)} {outcome}")
    return ", ".join(phrases)
