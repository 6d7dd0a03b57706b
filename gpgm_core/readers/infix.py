"""Programs with operators between their arguments.

The parser neither evaluates nor recurses. It is Dijkstra's shunting yard: finished subtrees lie on
one stack, and the operators and brackets that still wait for an argument lie on another.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers import parsing
from gpgm_core.readers.parsing import NOT_FINITE, NUMBER, QUOTED, Program

# From the loosest binding to the tightest.
_PRECEDENCE = (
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
_BRACKET_LEVEL = 0
_LOOSEST_LEVEL = 1
_POWER_LEVEL = len(_PRECEDENCE)

_KEYWORD = r"(?:n?or|xor|n?and|not|mod)(?![\w.\[])"
_LETTER = r"(?:\[[^\[\]]*+\]|[^\s(),+\-*/%^<>=!&|~])"
_FURTHER_WORDS = rf"(?: ++(?!{_KEYWORD}){_LETTER}++(?!\())*+"
_UNIT = r"(?: \([^(),]*+\))?"
# In both kinds of token, a function's name ends with its opening bracket.
_NAME = rf"{_LETTER}++(?:\(|{_FURTHER_WORDS}{_UNIT})"
_TOKENS = re.compile(rf"{QUOTED}|{NUMBER}|{_KEYWORD}(?!\()|{_NAME}|\*\*|//|[<>=!]=|&&|\|\||\S")
_SPACED_TOKENS = re.compile(r"(?:\[[^\[\]()]*+\]|[^\s(),])++\(?|\S")
_CONSTANT = re.compile(rf"[\d.]|{NOT_FINITE}$")
_LISP_LIST = re.compile(r"\(\w++ [\w(]")
_POWERS = ("^", "**")
_OPERATOR_WORD = re.compile(r"[^\W\d][-\w.]*[?!]?")

_Tree = tuple[str, Any]
"""A name, and the sequence of trees that are its arguments."""


@dataclass(slots=True)
class _Pending:
    """An operator that waits for its last argument, or a '(' that waits for its ')'."""

    level: int
    name: str  # A bracket has its function's name, or none if it only groups.
    arity: int = 0  # Only for an operator.
    first_argument: int = 0  # Only for a call: where its arguments start among the trees.


def _binary_operators() -> dict[str, _Pending]:
    operators = {}
    for level, names in enumerate(_PRECEDENCE, _LOOSEST_LEVEL):
        for name in names.split():
            operators[name] = _Pending(level, name, arity=2)
    return operators


_BINARY = _binary_operators()
_MINUS_SIGN = _Pending(_BINARY["!"].level, "-", arity=1)
_PREFIXES = {name: _Pending(_BINARY[name].level, name, arity=1) for name in ("not", "!", "~")}
_PREFIXES["-"] = _MINUS_SIGN
_GROUP = _Pending(_BRACKET_LEVEL, "")
OPERATORS = frozenset(_BINARY)


def parse_infix(text: str, spaced: bool = False) -> Program:
    """Return a program's (name, arity) pairs in prefix order.

    A sign belongs to the number that follows it, unless that is raised to a power. Brackets side
    by side, as in ``(a)(b)``, are a product. With ``spaced``, as in ECJ's C style, only spaces and
    brackets end a name, and any name can be an operator.

    >>> parse_infix("-x + sin(y) * (-2)")
    [('+', 2), ('-', 1), ('x', 0), ('*', 2), ('sin', 1), ('y', 0), ('-2', 0)]
    """
    pattern = _SPACED_TOKENS if spaced else _TOKENS
    trees: list[_Tree] = []
    pending: list[_Pending] = []
    expects_argument = True
    previous = ""
    has_products = ")(" in text and not spaced and not _LISP_LIST.match(text)
    closed_group = False  # Whether the latest ')' ended a group, and not a call.
    tokens = pattern.findall(text)
    for token, following in pairwise([*tokens, ""]):
        if token == ")":
            if expects_argument and not _opens_call(previous):
                raise parsing.missing_argument(token)
            closed_group = _close_bracket(trees, pending) is _GROUP
            expects_argument = False
        elif token == ",":
            if expects_argument:
                raise parsing.missing_argument(token)
            _end_argument(trees, pending)
            expects_argument = True
        elif not expects_argument:
            if has_products and token == "(" and previous == ")" and closed_group:
                _push_binary_operator(trees, pending, "*", spaced)
                pending.append(_GROUP)
            else:
                _push_binary_operator(trees, pending, token, spaced)
            expects_argument = True
        elif token == "(":
            pending.append(_GROUP)
        elif token[-1] == "(":
            pending.append(_Pending(_BRACKET_LEVEL, token[:-1], first_argument=len(trees)))
        elif token in _PREFIXES:
            pending.append(_PREFIXES[token])
        elif token == "+" and not spaced and _CONSTANT.match(following):
            pass  # A plus sign does not change its number.
        elif token in OPERATORS or token == "=":
            raise GpgmError(f"an argument is missing before {token!r}")
        elif previous == "-" and pending[-1] is _MINUS_SIGN and _takes_sign(token, following):
            pending.pop()
            trees.append(("-" + token, ()))
            expects_argument = False
        else:
            trees.append((token, ()))
            expects_argument = False
        previous = token

    _check_complete(pending, previous, expects_argument)
    _apply_operators(trees, pending, _LOOSEST_LEVEL)
    return _in_prefix_order(trees[0])


def _takes_sign(token: str, following: str) -> bool:
    """Say whether a minus sign before a token is part of it: ``-2**x`` is ``-(2**x)``."""
    return following not in _POWERS and bool(_CONSTANT.match(token))


def _opens_call(token: str) -> bool:
    return token != "(" and token.endswith("(")


def _apply_operators(trees: list[_Tree], pending: list[_Pending], min_level: int) -> None:
    """Give the pending operators of at least this level their arguments, back to a bracket."""
    while pending and pending[-1].level >= min_level:
        operator = pending.pop()
        last = trees.pop()
        arguments = (trees.pop(), last) if operator.arity == 2 else (last,)
        trees.append((operator.name, arguments))


def _push_binary_operator(
    trees: list[_Tree], pending: list[_Pending], token: str, spaced: bool
) -> None:
    """Finish an operator's left argument, and let it wait for its right one."""
    if token in _BINARY:
        operator = _BINARY[token]
    elif spaced and _OPERATOR_WORD.fullmatch(token):
        operator = _Pending(_LOOSEST_LEVEL, token, arity=2)
    else:
        raise GpgmError(f"an operator is missing before {excerpt(token)}")
    # Nothing binds tighter than a power, and powers group from the right.
    if operator.level != _POWER_LEVEL:
        _apply_operators(trees, pending, operator.level)
    pending.append(operator)


def _end_argument(trees: list[_Tree], pending: list[_Pending]) -> None:
    """Finish the argument that a comma follows."""
    _apply_operators(trees, pending, _LOOSEST_LEVEL)
    if not pending or pending[-1] is _GROUP:
        raise parsing.stray(",")


def _close_bracket(trees: list[_Tree], pending: list[_Pending]) -> _Pending:
    """Finish the innermost group or call, and return its bracket."""
    _apply_operators(trees, pending, _LOOSEST_LEVEL)
    if not pending:
        raise parsing.stray(")")
    bracket = pending.pop()
    if bracket is not _GROUP:
        arguments = trees[bracket.first_argument :]
        del trees[bracket.first_argument :]
        trees.append((bracket.name, arguments))
    return bracket


def _check_complete(pending: list[_Pending], last_token: str, expects_argument: bool) -> None:
    if not last_token:
        raise parsing.empty_program()
    brackets = [waiting for waiting in pending if waiting.level == _BRACKET_LEVEL]
    if brackets:
        raise parsing.left_open(len(brackets))
    if expects_argument:
        raise GpgmError(f"the program is cut off after {excerpt(last_token)}")


def _in_prefix_order(root: _Tree) -> Program:
    program = []
    unvisited = [root]
    while unvisited:
        name, arguments = unvisited.pop()
        program.append((name, len(arguments)))
        if arguments:
            unvisited += arguments[::-1]
    return program
