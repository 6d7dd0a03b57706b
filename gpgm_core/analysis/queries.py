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

_MOST_POSITION_DIGITS = 3
_MOST_LISTED_STATES = 30
# A symbol may hold a comma or a semicolon, so one only separates where a position follows it.
_SEPARATOR = re.compile(r"[,;]\s*(?=(?:\d+|fitness)\s*=)")
# If a symbol itself holds what would separate, as "a,3=b" does, a backslash is put before the 3.
_BEFORE_POSITION = r"(?=\\*(?:\d+|fitness)\s*=)"
_NEEDS_ESCAPE = re.compile(r"([,;]\s*)" + _BEFORE_POSITION)
_ESCAPED = re.compile(r"([,;]\s*)\\" + _BEFORE_POSITION)


def evidence_in(text: str, prototype: Prototype) -> dict[int, int]:
    """Read ``2=+,33=x,fitness=best`` as states by position. Refuse what no program could be."""
    given: dict[int, int] = {}
    for part in terms_in(text):
        name = part.partition("=")[0]
        position = _position_named(name.strip(), prototype)
        if position is None:
            raise GpgmError(
                f"Evidence should be like 2=+,3=x, with positions from 1 to {len(prototype)} "
                f"(got {excerpt(part)})."
            )
        state = _state_labelled(_label_in(part), position, prototype)
        if position in given and given[position] != state:
            raise GpgmError(f"That is impossible: position {position + 1} is given two symbols.")
        given[position] = state
    if not _is_feasible(prototype, given):
        parts = [_state_text(prototype, position, state) for position, state in given.items()]
        raise GpgmError(f"That is impossible: no program can have {' with '.join(parts)}.")
    return given


def terms_in(text: str | None) -> list[str]:
    """Split evidence into terms such as ``2=+``, whether or not they make sense."""
    return _SEPARATOR.split(text.strip()) if text else []


def term_for(prototype: Prototype, position: int, state: int) -> str:
    return term_of(str(position + 1), prototype.labels[position][state])


def term_of(position_name: str, label: str) -> str:
    """Return the term that fixes a position, whatever letters the label has."""
    escaped = _NEEDS_ESCAPE.sub(r"\1\\", label)
    return f"{position_name}={escaped}"


def _label_in(term: str) -> str:
    escaped = term.partition("=")[2].strip()
    return _ESCAPED.sub(r"\1", escaped)


def labels_given(text: str | None, prototype: Prototype, position: int) -> list[str]:
    """Return what evidence says of one position, even if the evidence is impossible."""
    terms = [term for term in terms_in(text) if _is_about(term, prototype, position)]
    return [_label_in(term) for term in terms]


def toggled(text: str | None, prototype: Prototype, position: int, state: int) -> str:
    """Return evidence with a state fixed or, if it was, freed. Other positions' terms all stay."""
    terms = [term for term in terms_in(text) if not _is_about(term, prototype, position)]
    if prototype.labels[position][state] not in labels_given(text, prototype, position):
        terms.append(term_for(prototype, position, state))
    return ",".join(terms)


def _is_about(term: str, prototype: Prototype, position: int) -> bool:
    name = term.partition("=")[0].strip()
    if name == "fitness":
        return prototype.paths[position] == FITNESS
    return _position_named(name, prototype) == position


def _position_named(name: str, prototype: Prototype) -> int | None:
    """Return the position that a user's number or "fitness" names, or None if it names none."""
    if name == "fitness":
        if FITNESS not in prototype.paths:
            raise GpgmError(
                "This run has no fitness node. Analyse it again with --fitness-classes 4."
            )
        return prototype.paths.index(FITNESS)
    if not name.isdecimal() or len(name) > _MOST_POSITION_DIGITS:
        return None
    position = int(name) - 1
    return position if 0 <= position < len(prototype) else None


def _state_labelled(label: str, position: int, prototype: Prototype) -> int:
    """Return the number of the state that has this label at a position, or refuse the label."""
    labels = prototype.labels[position]
    if label not in labels:
        listed = ", ".join(labels[:_MOST_LISTED_STATES])
        raise GpgmError(
            f"That is impossible: position {position + 1} can hold {listed}, "
            f"but not {excerpt(label)}."
        )
    return labels.index(label)


def _state_text(prototype: Prototype, position: int, state: int) -> str:
    """Name a state and its position for a message, as in "x at 3"."""
    return f"{prototype.labels[position][state]} at {position + 1}"


def _is_feasible(prototype: Prototype, given: Mapping[int, int]) -> bool:
    """Say whether any program has these states.

    From the leaves up, find whether each position can be occupied and whether it can be empty.
    """
    # Both lists have one more entry, for child -1: what is outside the tree can always be either.
    can_be_occupied = [True] * (len(prototype) + 1)
    can_be_empty = [True] * (len(prototype) + 1)

    def allows_arity(children: list[int], arity: int) -> bool:
        has_arguments = all(can_be_occupied[child] for child in children[:arity])
        has_no_more = all(can_be_empty[child] for child in children[arity:])
        return has_arguments and has_no_more

    for position in reversed(range(len(prototype))):
        children = prototype.children[position].tolist()
        states = prototype.states[position]
        if position in given:
            states = (states[given[position]],)
        arities = {state.arity for state in states if state is not None}
        can_be_occupied[position] = any(allows_arity(children, arity) for arity in arities)
        can_be_empty[position] = None in states and allows_arity(children, 0)
    return can_be_occupied[0]


def matching(aligned: AlignedPopulation, given: Mapping[int, int]) -> int:
    """Count the individuals that fit the evidence.

    A state that no individual has is refused, because only the prior would answer for it.
    """
    fits_all = np.ones(len(aligned.rows), bool)
    for position, state in given.items():
        fits = aligned.rows[:, position] == state
        if not fits.any():
            missing = _state_text(aligned.prototype, position, state)
            raise GpgmError(f"That is impossible: no program here has {missing}.")
        fits_all &= fits
    return int(aligned.population.copies[fits_all].sum())


def how(*answers: Answer) -> str:
    """Say whether answers are exact or, if not, how many draws the weakest is worth."""
    draw_counts = [answer.draws for answer in answers if answer.draws]
    if not draw_counts:
        return "exact"
    fewest = min(draw_counts)
    text = f"sampled, worth {fewest:,} draws"
    if fewest < FEW_DRAWS:
        text += ": too few to trust"
    return text
