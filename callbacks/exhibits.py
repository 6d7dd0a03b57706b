"""Cards for exhibits, whose plots and exports follow the options that each declares."""

from typing import Any

from dash import html

from gpgm_core.exhibits.catalogue import EXHIBITS

from . import downloads
from .components import figure_card, plot


def exhibit_plot(
    what: str, class_name: str, of: str = "run", name: str | None = None, **options: str
) -> html.Div:
    """Return a box that is drawn again only when an option that its exhibit uses changes.

    Args:
        class_name: Its classes in the style sheet. A "timed" plot gets the slider's cursor.
        name: The box's id, if that is not ``what``.
        options: What this plot adds to the page's view.
    """
    uses = EXHIBITS[of][what].uses
    followed = (of, *uses.numbers, *uses.picture)
    return plot(name or what, class_name, what, followed, **options)


def exhibit_card(
    what: str,
    class_name: str,
    *tools: Any,
    of: str = "run",
    name: str | None = None,
    **options: str,
) -> html.Section:
    """Return a card with an exhibit's plot, these tools and its export menu."""
    figure = exhibit_plot(what, class_name, of, name, **options)
    return figure_card(figure, *tools, downloads.menu(what, catalogue=of, **options))
