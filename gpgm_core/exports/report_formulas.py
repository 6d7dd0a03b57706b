"""A program in a report: as a typeset formula, which wraps to fit the page, or else as text."""

from collections.abc import Sequence
from html import escape

from gpgm_core.errors import shortened
from gpgm_core.exports import report_parts
from gpgm_core.figures.program import short_number
from gpgm_core.trees.arithmetic import about_protection, has_arithmetic
from gpgm_core.trees.formulas import FENCES_IN_HTML, SIGNS_IN_HTML, Token, formula_of
from gpgm_core.trees.notations import written
from gpgm_core.trees.population import Symbol

_MOST_NODES = 150  # Nobody would read a larger formula, and its fractions would not fit a page.
_LONGEST_TEXT = 3000  # in characters

_FENCES = FENCES_IN_HTML | {"root": ("√(", ")")}


def formula(program: Sequence[Symbol]) -> str:
    """Return a program with its long numbers rounded. A very long one is cut short."""
    if len(program) > _MOST_NODES or not has_arithmetic(program):
        return f"<p>{report_parts.code(brief_text(program, _LONGEST_TEXT))}</p>"
    return f'<div class="formula">{"".join(map(_set, formula_of(program)))}</div>'


def brief_text(program: Sequence[Symbol], letters: int) -> str:
    rounded = [symbol._replace(name=short_number(symbol.name)) for symbol in program]
    return shortened(written(rounded, "infix"), letters)


def about_formulas(programs: Sequence[Sequence[Symbol]]) -> list[str]:
    """Return notes on how the formulas of these programs may differ from what was computed."""
    symbols = [symbol for program in programs for symbol in program]
    sentences = []
    if any(short_number(symbol.name) != symbol.name for symbol in symbols):
        sentences.append("Long numbers are rounded.")
    sentences += about_protection(symbols)
    return [report_parts.note(" ".join(sentences))] if sentences else []


def _set(token: Token) -> str:
    kind, text = token
    if kind == "start":
        return _FENCES[text][0] if text in _FENCES else f'<span class="{text}">'
    if kind == "end":
        return _FENCES[text][1] if text in _FENCES else "</span>"
    if kind == "sign":
        return SIGNS_IN_HTML[text]
    if kind == "name":
        return f"<var>{escape(text)}</var>"
    return escape(short_number(text))
