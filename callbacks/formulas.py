"""A program as a typeset formula, in plain elements that assets/program.css arranges."""

from collections.abc import Sequence
from typing import Any

from dash import html

from gpgm_core.figures.program import short_number
from gpgm_core.trees.arithmetic import has_arithmetic
from gpgm_core.trees.formulas import FENCES_IN_HTML, SIGNS_IN_HTML, Token, formula_of
from gpgm_core.trees.population import Symbol
from gpgm_core.trees.spelling import arguments_of, depths_of

MAX_NODES = 500
MAX_DEPTH = 30  # Dash recurses over nested elements.


def is_too_large(program: Sequence[Symbol]) -> bool:
    return len(program) > MAX_NODES or max(depths_of(arguments_of(program))) > MAX_DEPTH


def typeset(program: Sequence[Symbol]) -> html.Div | None:
    """Return a program's formula, unless it has no arithmetic or is too large."""
    if is_too_large(program) or not has_arithmetic(program):
        return None
    groups: list[list[Any]] = [[]]  # These are still open, with the innermost last.
    for token in formula_of(program):
        if token.text in FENCES_IN_HTML and token.kind in ("start", "end"):
            opening, closing = FENCES_IN_HTML[token.text]
            _append(groups[-1], opening if token.kind == "start" else closing)
        elif token.kind == "start":
            groups.append([])
        elif token.kind == "end":
            contents = groups.pop()
            groups[-1].append(html.Span(contents, className=token.text))
        else:
            _append(groups[-1], _piece(token))
    return html.Div(groups[0], className="formula")


def _piece(token: Token) -> Any:
    if token.kind == "sign":
        return SIGNS_IN_HTML[token.text]
    if token.kind == "name":
        return html.Var(token.text)
    if token.kind == "number" and short_number(token.text) != token.text:
        return html.Span(short_number(token.text), title=token.text)
    return token.text


def _append(group: list[Any], piece: Any) -> None:
    """Join neighbouring texts, which makes the page's work lighter."""
    if group and isinstance(piece, str) and isinstance(group[-1], str):
        group[-1] += piece
    else:
        group.append(piece)
