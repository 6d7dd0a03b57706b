"""What a generation's network says about the other positions, once some are fixed."""

import re
from collections.abc import Mapping

import numpy as np

from gpgm_core.analysis.aligned import AlignedPopulation
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.networks.inference import Answer
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype

FEW_DRAWS = 200


def evidence_in(text: str, prototype: Prototype) -> dict[int, int]:
    """Read ``2=+,33=x,fitness=best`` as states by position, and refuse what no program could be."""
    given: dict[int, int] = {}
    for part in re.split(r"[,;]\s*(?=(?:\d+|fitness)\s*=)", text.strip()):
        name, _, label = (piece.strip() for piece in part.partition("="))
        if name == "fitness" and FITNESS not in prototype.paths:
            raise GpgmError(
                "This run has no fitness node. Analyse it again with --fitness-classes 4."
            )
        if name != "fitness" and not (
            name.isdecimal() and len(name) < 4 and 1 <= int(name) <= len(prototype)
        ):
            raise GpgmError(
                f"Evidence should be like 2=+,3=x, with positions from 1 to {len(prototype)} (got {excerpt(part)})."
            )
        position = len(prototype) - 1 if name == "fitness" else int(name) - 1
        if label not in (labels := prototype.labels[position]):
            states = ", ".join(labels[:30])
            raise GpgmError(
                f"That is impossible: position {position + 1} can hold {states}, but not {excerpt(label)}."
            )
        if given.setdefault(position, labels.index(label)) != labels.index(label):
            raise GpgmError(f"That is impossible: position {position + 1} is given two symbols.")
    if not _feasible(prototype, given):
        said = " with ".join(
            f"{prototype.labels[at][state]} at {at + 1}" for at, state in given.items()
        )
        raise GpgmError(f"That is impossible: no program can have {said}.")
    return given


def _feasible(prototype: Prototype, given: Mapping[int, int]) -> bool:
    """From the leaves up, find whether each position can be occupied, and whether it can be empty."""
    occupied, empty = (
        [True] * (len(prototype) + 1),
        [True] * (len(prototype) + 1),
    )  # the last is for child -1
    for at, children in reversed(list(enumerate(prototype.children.tolist()))):
        states = [prototype.states[at][given[at]]] if at in given else prototype.states[at]
        arities = {state.arity for state in states if state}
        occupied[at] = any(
            all(occupied[child] if k < arity else empty[child] for k, child in enumerate(children))
            for arity in arities
        )
        empty[at] = None in states and all(empty[child] for child in children)
    return occupied[0]


def matching(sample: AlignedPopulation, given: Mapping[int, int]) -> int:
    """Count the individuals that fit the evidence. A state that none has is refused: only the prior would answer."""
    fits = sample.rows[:, list(given)] == np.array(list(given.values()))
    for (position, state), found in zip(given.items(), fits.any(axis=0), strict=True):
        if not found:
            label = sample.prototype.labels[position][state]
            raise GpgmError(
                f"That is impossible here: no program of this generation has {label} at {position + 1}."
            )
    return int(sample.population.copies @ fits.all(axis=1))


def how(*answers: Answer) -> str:
    """Say whether answers are exact."""
    if (draws := min((answer.draws for answer in answers if answer.draws), default=None)) is None:
        return "exact"
    return f"sampled, worth {draws:,} draws" + ": too few to trust" * (draws < FEW_DRAWS)
