"""Programs with operators between their arguments. The parser neither evaluates nor recurses."""

import re
from typing import Any

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.calls import QUOTED

_LEVELS = (
    "or || | nor",
    "xor",
    "and && & nand",
    "not",
    "== != < > <= >=",
    "+ -",
    "* / // % mod",
    "! ~",
    "^ **",
)
OPERATORS = {name: level for level, names in enumerate(_LEVELS, 1) for name in names.split()}
_PREFIXES = {name: OPERATORS[name] for name in ("not", "!", "~")} | {"-": OPERATORS["!"]}
_POWER, _BRACKET = OPERATORS["^"], 0

_KEYWORD = r"(?:n?or|xor|n?and|not|mod)(?![\w.\[])"
_LETTER = r"(?:\[[^\[\]]*+\]|[^\s(),+\-*/%^<>=!&|~])"
_NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eEf][-+]?\d++)?"
_NAME = rf"{_LETTER}++(?:\(|(?: ++(?!{_KEYWORD}){_LETTER}++(?!\())*+(?: \([^(),]*+\))?)"
_MATHEMATICS = re.compile(
    rf"{QUOTED}|{_NUMBER}|{_KEYWORD}(?!\()|{_NAME}|\*\*|//|[<>=!]=|&&|\|\||\S"
)
_SPACED = re.compile(r"[^\s(),]++\(?|\S")


def parse_infix(text: str, spaced: bool = False) -> list[tuple[str, int]]:
    """Return a program's (name, arity) pairs in prefix order. A minus sign belongs to the number that follows it.

    With ``spaced``, as in ECJ's C style, only spaces and brackets end a name, and any name can be an operator.

    >>> parse_infix("-x + sin(y) * (-2)")
    [('+', 2), ('-', 1), ('x', 0), ('*', 2), ('sin', 1), ('y', 0), ('-2', 0)]
    """
    trees: list[Any] = []  # each a tuple of a name and its arguments
    waiting: list[
        tuple[int, str, int]
    ] = []  # an operator's level, name and arity; or a bracket's first argument

    def apply(least: int) -> None:
        while waiting and waiting[-1][0] >= least:
            _, name, arity = waiting.pop()
            trees[-arity:] = [(name, *trees[-arity:])]

    expecting, last = True, ""
    for token in (_SPACED if spaced else _MATHEMATICS).findall(text):
        if token == "," or token == ")":
            if expecting and not (token == ")" and last[1:].endswith("(")):
                raise GpgmError(f"an argument is missing before a {token!r}")
            apply(1)
            if not waiting or (token == "," and not waiting[-1][1]):
                raise GpgmError(
                    "a ')' closes nothing" if token == ")" else "a ',' stands outside every call"
                )
            if not (expecting := token == ","):
                _, function, first = waiting.pop()
                if function:
                    trees[first:] = [(function, *trees[first:])]
        elif not expecting:
            if token not in OPERATORS and not (
                spaced and re.fullmatch(r"[^\W\d][-\w.]*[?!]?", token)
            ):
                raise GpgmError(f"an operator is missing before {excerpt(token)}")
            level = OPERATORS.get(token, 1)
            apply(level + (level == _POWER))
            waiting.append((level, token, 2))
            expecting = True
        elif token[-1] == "(":
            waiting.append((_BRACKET, token[:-1], len(trees)))
        elif token in _PREFIXES:
            waiting.append((_PREFIXES[token], token, 1))
        elif token in OPERATORS or token == "=":
            raise GpgmError(f"an argument is missing before {token!r}")
        else:
            signed = last == "-" and waiting[-1][2] == 1 and token[0] in "0123456789."
            trees.append((waiting.pop()[1] + token if signed else token,))
            expecting = False
        last = token
    if not last:
        raise GpgmError("the program is empty")
    if unclosed := sum(level == _BRACKET for level, *_ in waiting):
        raise GpgmError(f"the program is cut off, with {unclosed} '(' left open")
    if expecting:
        raise GpgmError(f"the program is cut off after {excerpt(last)}")
    apply(1)
    program = []
    while trees:
        tree = trees.pop()
        program.append((tree[0], len(tree) - 1))
        trees += tree[:0:-1]
    return program
