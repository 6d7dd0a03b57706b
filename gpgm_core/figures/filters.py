"""Naming a view's filters in full, for a figure that leaves the page and its controls."""

from gpgm_core.viewing.view import View

CHOICES = {
    "informative": "only informative edges",
    "beyond-shape": "only edges beyond shape",
    "favoured": "only favoured edges",
}


def filters_caption(view: View, heading: str = "Filters") -> str:
    """Return a sentence on the edges that a figure leaves out, or none if it has them all.

    >>> filters_caption(View.of(hide="parent,sibling", min_strength=0.05))
    'Filters: only edges of at least 0.05 bit; hidden types: parent, sibling.'
    """
    filters = []
    if view.edge_choice != "all":
        filters.append(CHOICES[view.edge_choice])
    if view.min_strength:
        filters.append(f"only edges of at least {view.min_strength:g} bit")
    if view.hide:
        filters.append(f"hidden types: {', '.join(view.hide)}")
    return f"{heading}: {'; '.join(filters)}." if filters else ""
