"""What a position's panel and an edge's panel are both made of."""

from typing import Any, NamedTuple

from dash import html

from gpgm_core.analysis.result import Result

from ... import downloads
from ...components import heading

_MOST_STATES = 10
_SHADE = "0 114 178"  # red, green and blue
_DEEPEST_SHADE = 0.55  # the opacity for a share of 1


class Panel(NamedTuple):
    """A panel's title, and what stands above and below its curve."""

    title: str
    above: list[Any]
    below: list[Any]


def subheading(text: str, export: str) -> html.Div:
    return heading(html.H3(text), downloads.menu(export))


def shaded_cell(text: str, share: float) -> html.Td:
    """Return a cell of a table, whose background is the darker the greater the share is."""
    opacity = _DEEPEST_SHADE * share
    return html.Td(text, style={"background": f"rgb({_SHADE} / {opacity:.2f})"})


def shown_states(result: Result, position: int) -> list[int]:
    """Return the states that occur at a position, in their declared order.

    If they do not all fit in a table, only the commonest are kept.
    """
    counts = result.counts[position]
    commonest_first = sorted(_occurring_states(result, position), key=lambda state: -counts[state])
    return sorted(commonest_first[:_MOST_STATES])


def omission_note(result: Result, *positions: int) -> html.Small:
    """Return a note that is visible if some states of these positions are not shown."""
    most_states = max(len(_occurring_states(result, position)) for position in positions)
    note = f"Only the {_MOST_STATES} commonest symbols fit here. The export has them all. "
    return html.Small(note, hidden=most_states <= _MOST_STATES)


def _occurring_states(result: Result, position: int) -> list[int]:
    return [state for state, count in enumerate(result.counts[position]) if count > 0]
