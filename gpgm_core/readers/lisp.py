"""Programs in Lisp notation. The parser neither evaluates nor recurses."""

import re

from gpgm_core.errors import GpgmError

_WITH_BARS = re.compile(r"\|[^|\s()][^|]*+(?<![\s(])\|(?![^\s()])|[()]|[^\s()]+")


def parse_lisp(text: str) -> list[tuple[str, int]]:
    """Return a program's (name, arity) pairs in prefix order. ``(x)`` is the terminal ``x``, and bars quote a name.

    >>> parse_lisp("(+ x (sin y))")
    [('+', 2), ('x', 0), ('sin', 1), ('y', 0)]
    """
    names: list[str] = []
    arities: list[int] = []
    unclosed: list[int] = []
    opening = False
    barred = "|" in text
    for token in (
        _WITH_BARS.findall(text) if barred else text.replace("(", " ( ").replace(")", " ) ").split()
    ):
        if token == "(" or token == ")":
            if opening:
                raise GpgmError("a function name should follow each '('")
            if token == "(":
                opening = True
            elif unclosed:
                unclosed.pop()
            else:
                raise GpgmError("a ')' closes nothing")
            continue
        if unclosed:
            arities[unclosed[-1]] += 1
        elif names:
            raise GpgmError("text follows the end of the program")
        if opening:
            unclosed.append(len(names))
            opening = False
        names.append(token[1:-1] if barred and re.fullmatch(r"\|.*[\s()].*\|", token) else token)
        arities.append(0)
    if unclosed or opening:
        raise GpgmError(f"the program is cut off, with {len(unclosed) + opening} '(' left open")
    if not names:
        raise GpgmError("the program is empty")
    return list(zip(names, arities, strict=True))
