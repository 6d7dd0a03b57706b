"""Programs in call style, as DEAP and gplearn print them. The parser neither evaluates nor recurses."""

import re

from gpgm_core.errors import GpgmError

QUOTED = r"'[^']*+'|\"[^\"]*+\""
# A name runs to the next bracket or comma, but takes in [lists], and a unit that follows a space.
_TOKENS = re.compile(
    rf"((?:{QUOTED}|\[[^\[\]]*+\]|[^(),\s])(?:[^(),\[]++|\[[^\[\]]*+\]|\[|(?<= )\([^(),]*+\))*+\(?|[(),])"
)


def parse_calls(text: str) -> list[tuple[str, int]]:
    """Return a program's (name, arity) pairs in prefix order. ``f()`` is the terminal ``f``.

    >>> parse_calls("add(sepal length (cm), neg(-1e-05))")
    [('add', 2), ('sepal length (cm)', 0), ('neg', 1), ('-1e-05', 0)]
    """
    names: list[str] = []
    arities: list[int] = []
    unclosed: list[int] = []
    expecting = True
    for token in _TOKENS.findall(text):
        if token == "," or token == ")":
            if not unclosed:
                raise GpgmError(
                    "a ')' closes nothing" if token == ")" else "a ',' stands outside every call"
                )
            if expecting and (token == "," or arities[unclosed[-1]]):
                raise GpgmError(f"an argument is missing before a {token!r}")
            if not (expecting := token == ","):
                unclosed.pop()
            continue
        if token == "(":
            raise GpgmError("a function name should come before each '('")
        if not expecting:
            raise GpgmError(
                "a ',' is missing" if unclosed else "text follows the end of the program"
            )
        if unclosed:
            arities[unclosed[-1]] += 1
        if expecting := token[-1] == "(":
            unclosed.append(len(names))
        names.append(token[: -1 if expecting else None].rstrip())
        arities.append(0)
    if unclosed:
        raise GpgmError(f"the program is cut off, with {len(unclosed)} '(' left open")
    if not names:
        raise GpgmError("the program is empty")
    return list(zip(names, arities, strict=True))
