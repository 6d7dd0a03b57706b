"""The small tables with which gpgm's objects show themselves in a notebook."""

from collections.abc import Mapping
from html import escape

# These classes keep a notebook from typesetting whatever lies between two dollar signs.
_NOT_MATHS = "tex2jax_ignore mathjax_ignore"
_LEFT = 'style="text-align: left"'


def card(title: str, facts: Mapping[str, object]) -> str:
    """Return HTML for a title and a row for each fact. All of it is shown as plain text."""
    rows = [f'<tr><th colspan="2" {_LEFT}>{escape(title)}</th></tr>']
    for name, fact in facts.items():
        rows.append(f"<tr><th {_LEFT}>{escape(name)}</th><td {_LEFT}>{escape(str(fact))}</td></tr>")
    return f'<table class="{_NOT_MATHS}" style="margin-left: 0">{"".join(rows)}</table>'
