"""Local search over node orders: one variable at a time, the *mover*, goes to a better place.

Between moves, each variable has the best parent set that the order allows it. A move changes only
the mover's set and those of the variables that it passes, so all the places that it could go to
are scored in two sweeps outwards.
"""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import helper, inlined_helper, kernel
from gpgm_core.networks.ranking import BEFORE_ALL, Ranking, first_before, follow, latest
from gpgm_core.networks.subsets import NONE, SLOTS

_SLACK_TEMPERATURES = 6  # A place that loses more than this many temperatures is not considered.
_LEAST_LOG_ODDS = -12.0


class _State(NamedTuple):
    """A climb's order and network, and what each move of the present mover would do.

    Attributes:
        order: ``[place]``, the variable there.
        place: ``[variable]``, its place, as ranking.py describes.
        chosen: ``[variable]``, the row of its parent set.
        unsettled: ``[variable]``, whether a family around it has changed since it last tried to
            move. The entry at NONE takes the writes for padding.
        mover_rows: ``[place]``, the row of the mover's parent set if it went there.
        passed_rows: ``[place]``, the row that the variable there would have once it was passed.
        gains: ``[place]``, how much the network's score would rise if the mover went there.
        running_odds: ``[place]``, working space for drawing a place.
    """

    order: np.ndarray
    place: np.ndarray
    chosen: np.ndarray
    unsettled: np.ndarray
    mover_rows: np.ndarray
    passed_rows: np.ndarray
    gains: np.ndarray
    running_odds: np.ndarray


@kernel
def climb(
    ranking: Ranking,
    order: np.ndarray,
    temperatures: np.ndarray,
    luck: np.ndarray,
    seen: np.ndarray,
) -> np.ndarray:
    """Improve an order in place, and return ``[variable]``, the row of its parent set.

    First comes a sweep over the variables at each temperature, in which places are drawn with
    Boltzmann odds. Then variables take their best place until none gains.

    Args:
        ranking: The candidates.
        order: ``[place]``, the variable there.
        temperatures: ``[sweep]``, its temperature in score units. It may be empty.
        luck: ``[step]``, a uniform random number for each variable in each of those sweeps.
        seen: ``[row]``, a flag that the climb sets for each row that a move could have used. If it
            is empty, the climb saves time by skipping settled variables.
    """
    width = len(order)
    state = _State(
        order=order,
        place=np.empty(NONE + 1, np.int32),
        chosen=np.empty(width, np.int64),
        unsettled=np.empty(NONE + 1, np.bool_),
        mover_rows=np.empty(width, np.int64),
        passed_rows=np.empty(width, np.int64),
        gains=np.empty(width, np.int64),
        running_odds=np.empty(width),
    )
    follow(ranking, order, state.place, state.chosen)
    for variable in range(width):
        state.unsettled[variable] = True

    step = 0
    idle_steps = 0
    while idle_steps < width:
        sweep = step // width
        mover = step % width
        temperature = temperatures[sweep] if sweep < len(temperatures) else 0.0
        is_heated = temperature > 0
        idle_steps += 1
        if len(seen) > 0 or state.unsettled[mover]:
            state.unsettled[mover] = is_heated
            overtook = _overtake(ranking, state, mover)

            here = np.int64(state.place[mover])
            state.mover_rows[here] = state.chosen[mover]
            state.passed_rows[here] = state.chosen[mover]
            state.gains[here] = 0
            slack = int(_SLACK_TEMPERATURES * temperature)
            high = _try_later(ranking, state, mover, here, slack)
            low = _try_earlier(ranking, state, mover, here, slack)

            target = _best_place(state, here, low, high, seen)
            if is_heated:
                best_gain = state.gains[target]
                target = _draw_place(state, low, high, best_gain, temperature, luck[step])
            _move(ranking, state, mover, here, target)
            if overtook or is_heated or target != here:
                idle_steps = 0
        step += 1
    return state.chosen


@helper
def _overtake(ranking: Ranking, state: _State, mover: int) -> bool:
    """Give the mover its best parents outside its descendants, and say whether it lacked them.

    Those parents move ahead of the mover and its descendants, which costs nobody a parent. No
    single move can do that.
    """
    parents = ranking.parents
    starts = ranking.starts
    order = state.order
    place = state.place
    chosen = state.chosen
    if chosen[mover] == starts[mover]:
        return False
    width = len(order)
    here = np.int64(place[mover])

    # The mover and its descendants are marked by a place that is after all others.
    place[mover] = width
    for spot in range(here + 1, width):
        if latest(parents, chosen[order[spot]], place) == width:
            place[order[spot]] = width
    row = first_before(ranking, starts[mover], place, width)
    is_better = row < chosen[mover]
    end = here
    if is_better:
        end = np.int64(latest(parents, row, place)) + 1
        _put_marked_last(state, here, end)

    for spot in range(here, width):
        place[order[spot]] = spot
    for spot in range(here, end):
        variable = order[spot]
        chosen[variable] = first_before(ranking, starts[variable], place, spot)
    if end <= here:
        return False
    for variable in range(width):
        state.unsettled[variable] = True
    return True


@inlined_helper
def _put_marked_last(state: _State, start: int, end: int) -> None:
    """Move the marked variables in ``order[start:end]`` to its end, keeping their order."""
    order = state.order
    marked = state.mover_rows  # This array is free until the mover's places are scored.
    n_marked = 0
    for spot in range(start, end):
        variable = order[spot]
        if state.place[variable] == len(order):
            marked[n_marked] = variable
            n_marked += 1
        else:
            order[spot - n_marked] = variable
    for k in range(n_marked):
        order[end - n_marked + k] = marked[k]


@helper
def _try_later(ranking: Ranking, state: _State, mover: int, here: int, slack: int) -> int:
    """Score the later places, where the mover may gain and its children may lose.

    Returns the last place that could lose no more than ``slack``. The mover's entry in ``place``
    is wrong afterwards, until ``_move`` sets it.
    """
    parents = ranking.parents
    scores = ranking.scores
    place = state.place
    width = len(state.order)
    best_row = ranking.starts[mover]

    # From the last place backwards, the mover keeps a parent set until it passes a member.
    row = best_row
    spot = width - 1
    while spot > here:
        row = first_before(ranking, row, place, spot + 1)
        earliest = max(latest(parents, row, place), here + 1)
        while spot >= earliest:
            state.mover_rows[spot] = row
            spot -= 1

    # From here forwards, each child that the mover passes needs a parent set without it.
    place[mover] = width
    change = -scores[state.chosen[mover]]  # This lacks only the score of the mover's new set.
    for spot in range(here + 1, width):
        old_row = state.chosen[state.order[spot]]
        row = old_row
        if latest(parents, old_row, place) == width:
            row = first_before(ranking, old_row, place, spot)
            change += scores[row] - scores[old_row]
            if change + scores[best_row] < -slack:
                return spot - 1
        state.passed_rows[spot] = row
        state.gains[spot] = change + scores[state.mover_rows[spot]]
    return width - 1


@helper
def _try_earlier(ranking: Ranking, state: _State, mover: int, here: int, slack: int) -> int:
    """Score the earlier places, where the mover may lose and those that it passes may gain.

    Returns the first place that could lose no more than ``slack``. The mover's entry in ``place``
    is wrong afterwards, until ``_move`` sets it.
    """
    parents = ranking.parents
    scores = ranking.scores
    place = state.place
    place[mover] = BEFORE_ALL
    most_others_gain = _offer_as_parent(ranking, state, mover, here)

    old_row = state.chosen[mover]
    row = old_row
    last_parent = latest(parents, row, place)
    change = -scores[old_row]  # This lacks only the score of the mover's new set.
    for spot in range(here - 1, -1, -1):
        if last_parent >= spot:
            row = first_before(ranking, row, place, spot)
            last_parent = latest(parents, row, place)
            if scores[row] - scores[old_row] + most_others_gain < -slack:
                return spot + 1
        passed = state.order[spot]
        change += scores[state.passed_rows[spot]] - scores[state.chosen[passed]]
        state.mover_rows[spot] = row
        state.gains[spot] = change + scores[row]
    return 0


@inlined_helper
def _offer_as_parent(ranking: Ranking, state: _State, mover: int, here: int) -> int:
    """Fill ``passed_rows`` for the places before ``here``, and return the sum of their gains.

    The mover's entry in ``place`` must be BEFORE_ALL. Only the sets that contain the mover can be
    newly allowed.
    """
    total_gain = 0
    for spot in range(here):
        child = state.order[spot]
        old_row = state.chosen[child]
        state.passed_rows[spot] = old_row
        for k in range(ranking.spans[child, mover], ranking.spans[child, mover + 1]):
            row = np.int64(ranking.by_member[np.uint64(k)])
            if row >= old_row:
                break
            if latest(ranking.parents, row, state.place) < spot:
                state.passed_rows[spot] = row
                total_gain += ranking.scores[row] - ranking.scores[old_row]
                break
    return total_gain


@inlined_helper
def _best_place(state: _State, here: int, low: int, high: int, seen: np.ndarray) -> int:
    """Return the place from ``low`` to ``high`` that gains most, or ``here`` if none gains.

    Unless ``seen[row]`` is empty, it is set for the rows that these places use.
    """
    best = here
    for spot in range(low, high + 1):
        if state.gains[spot] > state.gains[best]:
            best = spot
        if len(seen) > 0:
            seen[state.mover_rows[spot]] = True
            seen[state.passed_rows[spot]] = True
    return best


@helper
def _draw_place(
    state: _State, low: int, high: int, best_gain: int, temperature: float, luck: float
) -> int:
    """Draw a place from ``low`` to ``high``, with Boltzmann odds on their gains.

    Neighbouring places often gain alike, and then share the work of finding their odds.
    """
    gains = state.gains
    running_odds = state.running_odds
    total_odds = 0.0
    odds = 0.0
    for spot in range(low, high + 1):
        if spot == low or gains[spot] != gains[spot - 1]:
            log_odds = (gains[spot] - best_gain) / temperature
            odds = math.exp(log_odds) if log_odds > _LEAST_LOG_ODDS else 0.0
        total_odds += odds
        running_odds[spot] = total_odds
    target = low
    while target < high and running_odds[target] <= luck * total_odds:
        target += 1
    return target


@helper
def _move(ranking: Ranking, state: _State, mover: int, here: int, target: int) -> None:
    """Move the mover to a place that has been scored. Those that it passes shift by one."""
    direction = 1 if target > here else -1
    for spot in range(here, target + direction, direction):
        if spot == target:
            variable = mover
            row = state.mover_rows[spot]
        else:
            variable = state.order[spot + direction]
            row = state.passed_rows[spot + direction]
        old_row = state.chosen[variable]
        if row != old_row:
            state.unsettled[variable] = True
            for slot in range(SLOTS):
                state.unsettled[ranking.parents[old_row, slot]] = True
                state.unsettled[ranking.parents[row, slot]] = True
        state.order[spot] = variable
        state.place[variable] = spot
        state.chosen[variable] = row
