"""Programs in call style, as DEAP and gplearn print them.

The parser neither evaluates nor recurses.
"""

import re

from gpgm_core.errors import GpgmError
from gpgm_core.readers import parsing
from gpgm_core.readers.parsing import QUOTED, Program

# A name runs to the next bracket or comma, but takes in [lists], and a unit that follows a space.
# A function's token ends with its opening bracket.
_LIST = r"\[[^\[\]]*+\]"
_UNIT = r"(?<= )\([^(),]*+\)"
_NAME_START = rf"(?:{QUOTED}|{_LIST}|[^(),\s])"
_NAME_REST = rf"(?:[^(),\[]++|{_LIST}|\[|{_UNIT})*+"
_TOKENS = re.compile(rf"{_NAME_START}{_NAME_REST}\(?|[(),]")


def parse_calls(text: str) -> Program:
    """Return a program's (name, arity) pairs in prefix order. ``f()`` is the terminal ``f``.

    >>> parse_calls("add(sepal length (cm), neg(-1e-05))")
    [('add', 2), ('sepal length (cm)', 0), ('neg', 1), ('-1e-05', 0)]
    """
    names: list[str] = []
    arities: list[int] = []
    open_calls: list[int] = []  # The nodes whose ')' is still to come, with the innermost last.
    expects_argument = True
    for token in _TOKENS.findall(text):
        if token == ",":
            if not open_calls:
                raise parsing.stray(token)
            if expects_argument:
                raise parsing.missing_argument(token)
            expects_argument = True
        elif token == ")":
            if not open_calls:
                raise parsing.stray(token)
            call = open_calls.pop()
            if expects_argument and arities[call] > 0:
                raise parsing.missing_argument(token)
            expects_argument = False
        elif token == "(":
            raise GpgmError("a function name should come before each '('")
        elif expects_argument:
            if open_calls:
                arities[open_calls[-1]] += 1
            if token[-1] == "(":
                open_calls.append(len(names))
                names.append(token[:-1].rstrip())
            else:
                names.append(token.rstrip())
                expects_argument = False
            arities.append(0)
        elif open_calls:
            raise GpgmError("a ',' is missing")
        else:
            raise parsing.text_after_the_end()
    if open_calls:
        raise parsing.left_open(len(open_calls))
    if not names:
        raise parsing.empty_program()
    return list(zip(names, arities, strict=True))
