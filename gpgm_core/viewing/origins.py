"""Where a building block arose on a line of descent, and the line as a table."""

from collections.abc import Sequence
from enum import StrEnum

from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import counted
from gpgm_core.trees.births import UNKNOWN
from gpgm_core.trees.notations import written
from gpgm_core.trees.spelling import arguments_of, ends_of
from gpgm_core.viewing.blocks import matches_in
from gpgm_core.viewing.descent import Step, line_of, path_text, reaches_founder
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


class Fate(StrEnum):
    """What became of a block at one step."""

    ABSENT = "absent"
    IN_FOUNDER = "in the founder"
    ALREADY_THERE = "already there"
    INSERTED = "inserted whole"
    IN_CHANGE = "new within the change"
    FORMED = "formed at the joint"
    KEPT = "kept"
    LOST = "lost"


ARRIVALS = (Fate.IN_FOUNDER, Fate.ALREADY_THERE, Fate.INSERTED, Fate.IN_CHANGE, Fate.FORMED)


def fates_on(run: Run, view: View, line: Sequence[Step]) -> list[Fate]:
    """Return the fate of the view's block at each step."""
    matches = matches_in(run, view, [step.individual.program for step in line])
    at_start = Fate.IN_FOUNDER if reaches_founder(line) else Fate.ALREADY_THERE
    fates = [at_start if matches[0].any() else Fate.ABSENT]
    for step, before, now in zip(line[1:], matches[:-1], matches[1:], strict=True):
        if before.any():
            fates.append(Fate.KEPT if now.any() else Fate.LOST)
        elif step.change and now.any():
            end = step.change.node + len(step.change.inserted)
            if now[step.change.node : end].any():
                fates.append(Fate.INSERTED if _is_donated(step) else Fate.IN_CHANGE)
            else:
                fates.append(Fate.FORMED)
        else:
            fates.append(Fate.ABSENT)
    return fates


def _is_donated(step: Step) -> bool:
    """Say whether the second parent has the changed subtree. If not, it may be several changes."""
    if step.change is None or step.second_parent is None:
        return False
    inserted = step.change.inserted
    donor = step.second_parent.program
    spans = enumerate(ends_of(arguments_of(donor)))
    starts = [start for start, end in spans if end - start == len(inserted)]
    return any(donor[start : start + len(inserted)] == inserted for start in starts)


def about_block(run: Run, view: View, line: Sequence[Step]) -> str:
    """Say where the view's block first arose on a line, and what became of it."""
    fates = fates_on(run, view, line)
    arrivals = [index for index, fate in enumerate(fates) if fate in ARRIVALS]
    if not arrivals:
        return "No program on this line holds it."
    first = arrivals[0]
    sentences = [_about_arrival(run, view, line[first], fates[first])]

    steps_and_fates = zip(line, fates, strict=True)
    losses = [step.individual.generation for step, fate in steps_and_fates if fate is Fate.LOST]
    last_arrival = line[arrivals[-1]].individual.generation
    if not losses:
        sentences.append("This line never lost it.")
    elif len(losses) == 1 and len(arrivals) == 1:
        sentences.append(f"This line lost it in generation {losses[0]}, and did not regain it.")
    elif len(losses) == 1:
        sentences.append(
            f"This line lost it in generation {losses[0]}, and regained it in {last_arrival}."
        )
    elif len(losses) == len(arrivals):
        times = counted(len(losses), "time")
        sentences.append(f"This line lost it {times}, for good in generation {losses[-1]}.")
    else:
        times = counted(len(losses), "time")
        sentences.append(
            f"This line lost it {times}, and last regained it in generation {last_arrival}."
        )
    return " ".join(sentences)


def _about_arrival(run: Run, view: View, step: Step, fate: Fate) -> str:
    generation = step.individual.generation
    if fate is Fate.IN_FOUNDER:
        return f"It was already in this line's founder, in generation {generation}."
    if fate is Fate.ALREADY_THERE:
        return f"This line already had it in generation {generation}, where its record begins."

    sentence = f"On this line, it first arose in generation {generation}"
    if step.individual.operator:
        sentence += f" ({step.individual.operator})"
    if fate is Fate.INSERTED:
        sentence += ", whole within the inserted subtree."
    elif fate is Fate.IN_CHANGE:
        sentence += ", within the changed subtree, which may cover several smaller changes."
    else:
        sentence += ", formed at the joint between the changed subtree and the rest."
    return sentence + _about_second_parent(run, view, step, fate)


def _about_second_parent(run: Run, view: View, step: Step, fate: Fate) -> str:
    donor = step.second_parent
    if donor is None:
        is_unknown = step.individual.second_parent.individual == UNKNOWN
        return " No second parent was recorded." if is_unknown else ""
    subject = f" The second parent, {donor.title},"
    if not matches_in(run, view, [donor.program])[0].any():
        return f"{subject} did not hold it."
    if fate is Fate.INSERTED:
        return f"{subject} held it."
    if fate is Fate.IN_CHANGE:
        return f"{subject} held it, so it may have come from there."
    # A crossover may have exchanged more than the smallest subtree that differs.
    return f"{subject} held it too, so it may have come whole in a larger subtree."


def descent_table(run: Run, view: View) -> Columns:
    """A row for each individual on the line, oldest first."""
    line = line_of(run, view)
    rows = [_row(step, view.notation) for step in line]
    table: Columns = {name: [row[name] for row in rows] for name in rows[0]}
    if view.block is not None:
        table["block"] = [fate.value for fate in fates_on(run, view, line)]
    return table


def _row(step: Step, notation: str) -> dict[str, object]:
    individual, change, donor = step
    return {
        "generation": individual.generation,
        "fitness": individual.fitness,
        "program": written(individual.program, notation),
        "operator": individual.operator,
        "size": len(individual.program),
        "path": path_text(change.path) if change else None,
        "removed": written(change.removed, notation) if change else None,
        "inserted": written(change.inserted, notation) if change else None,
        "second_parent_generation": donor.generation if donor else None,
        "second_parent_number": donor.number if donor else None,
        "id": individual.id,
        "number": individual.number,
        "first_parent": _first_parent_text(step),
    }


def _first_parent_text(step: Step) -> str:
    if step.individual.first_parent.individual >= 0:
        return "known"
    return "none" if reaches_founder([step]) else "unknown"
