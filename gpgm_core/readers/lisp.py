"""Programs in Lisp notation. The parser neither evaluates nor recurses."""

import re

from gpgm_core.errors import GpgmError
from gpgm_core.readers import parsing
from gpgm_core.readers.parsing import Program

_BETWEEN_BARS = r"\|[^|\s()][^|]*+(?<![\s(])\|(?![^\s()])"
_TOKENS = re.compile(rf"{_BETWEEN_BARS}|[()]|[^\s()]+")
_NEEDS_ITS_BARS = re.compile(r"\|.*[\s()].*\|")


def parse_lisp(text: str) -> Program:
    """Return a program's (name, arity) pairs in prefix order.

    ``(x)`` is the terminal ``x``. Bars quote a name that holds a space or a bracket.

    >>> parse_lisp("(+ x (sin y))")
    [('+', 2), ('x', 0), ('sin', 1), ('y', 0)]
    """
    names: list[str] = []
    arities: list[int] = []
    open_calls: list[int] = []  # The nodes whose ')' is still to come, with the innermost last.
    expects_function = False
    for token in _tokens(text):
        if token == "(" or token == ")":
            if expects_function:
                raise GpgmError("a function name should follow each '('")
            if token == "(":
                expects_function = True
            elif open_calls:
                open_calls.pop()
            else:
                raise parsing.stray(token)
            continue
        if open_calls:
            arities[open_calls[-1]] += 1
        elif names:
            raise parsing.text_after_the_end()
        if expects_function:
            open_calls.append(len(names))
            expects_function = False
        names.append(token)
        arities.append(0)

    if expects_function:
        raise parsing.left_open(len(open_calls) + 1)
    if open_calls:
        raise parsing.left_open(len(open_calls))
    if not names:
        raise parsing.empty_program()
    if "|" in text:
        names = [_unquoted(name) for name in names]
    return list(zip(names, arities, strict=True))


def _tokens(text: str) -> list[str]:
    """Return the brackets and the names. Where nothing is quoted, splitting is much faster."""
    if "|" in text:
        return _TOKENS.findall(text)
    return text.replace("(", " ( ").replace(")", " ) ").split()


def _unquoted(name: str) -> str:
    """Remove the bars that quote a name. Others, as in ``|x|``, are part of the name."""
    return name[1:-1] if _NEEDS_ITS_BARS.fullmatch(name) else name
