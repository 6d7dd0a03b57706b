"""Telling which notation a file's programs are in."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from gpgm_core.errors import GpgmError
from gpgm_core.readers.calls import parse_calls
from gpgm_core.readers.infix import OPERATORS, parse_infix
from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.readers.numbers import without_numpy
from gpgm_core.trees.population import number_in

Program = list[tuple[str, int]]

MAX_DEPTH = 10_000
PARSERS: dict[str, Callable[[str], Program]] = {
    "lisp": parse_lisp,
    "call": parse_calls,
    "infix": parse_infix,
    "c": partial(parse_infix, spaced=True),
}
TITLES = {"lisp": "Lisp", "call": "call style", "infix": "infix", "c": "ECJ's C style"}

_ARITHMETIC = re.compile(
    r"[^\s,] (?:[-+*/%^<>]|and|or) |(?:^|[(,] ?)(?:-[a-zA-Z]|[\d.]++[-+*/^]++\w)"
)
_TIGHT = re.compile(r"[\w)](?:(?<![\d.][eE])\+|[*^])")
_UNIT = re.compile(r"(?<=\w) \([^(), ]*+\)")
_SUSPECT = re.compile(r"-[a-zA-Z]|\d[-+*/^]")
_ECJ_CONSTANT = re.compile(r"(?<!\w)\w++\[(?:[df]-?\d+\|([^|\]]+)|[il](-?\d+))\|\]")
_SPACED_CALL = re.compile(
    r"(?<![\w ])( ?)(a?sinh?|a?cosh?|a?tanh?|exp|r?log|sqrt|abs|neg|inv|add|sub|mul|div|min|max) +\("
)


def parse(text: str, syntax: str, forced: bool = False) -> Program:
    """Parse a program. Unless call style is forced, arithmetic inside a call is read as arithmetic, not as a name."""
    if text[:1] == "[" and re.search(r"[(<'\"]", text):
        raise GpgmError(
            "the program is a Python list; print str(individual), or str(individual[0]) for one of several trees"
        )
    if "|]" in text:
        text = _ECJ_CONSTANT.sub(lambda found: found[1] or found[2], text)
    if syntax in ("call", "infix"):
        text = without_numpy(_SPACED_CALL.sub(r"\1\2(", text) if " (" in text else text)
    program = None
    if syntax == "call" and not forced and _may_be_arithmetic(text) and _ARITHMETIC.search(text):
        with suppress(GpgmError):
            program = parse_infix(text)
    program = program or PARSERS[syntax](text)
    if len(program) > MAX_DEPTH:
        waiting = [0]
        for _, arity in program:
            if (depth := waiting.pop()) > MAX_DEPTH:
                raise GpgmError(
                    f"the program is nested more than {MAX_DEPTH:,} deep, which is the limit"
                )
            waiting += [depth + 1] * arity
    return program


def detect(sample: Sequence[str], choices: Sequence[str] = tuple(PARSERS)) -> str:
    """Return the first notation that suits nine in ten of these programs, or else the one that suits most."""
    compound = [text[:100_000] for text in sample if "(" in text or " " in text]
    sample = [text for text in sample if re.search(r"\w[-+*/^]", text)]
    if not compound:
        return "infix" if "infix" in choices and sample else "lisp"
    shares = {}
    for syntax in choices:
        if syntax != "call" or any(
            "," in text for text in compound
        ):  # else x-y is likelier a difference than a name
            shares[syntax] = sum(_suits(text, syntax) for text in compound) / len(compound)
            if shares[syntax] >= 0.9:
                return syntax
    if any(shares.values()):
        return max(shares, key=shares.__getitem__)
    return (
        "lisp" if re.match(r"\([^\s()]+ ", compound[0]) else "call"
    )  # for the wording of the error


def _may_be_arithmetic(text: str) -> bool:
    """A quick look, which clears nearly every program in call style."""
    return text.count(" ") != text.count(", ") or bool(_SUSPECT.search(text))


def _suits(text: str, syntax: str) -> bool:
    """``(x + y)`` is good Lisp, and ``x + y`` a possible name, but neither is meant."""
    try:
        program = parse(text, syntax, forced=True)
    except GpgmError as error:
        return "nested" in str(error)
    if syntax == "lisp":
        return not any(
            number_in(name) is not None if arity else name in OPERATORS for name, arity in program
        )
    if syntax != "call":
        return True
    outer = [
        name for name, arity in program if arity or len(program) == 1
    ]  # a leaf such as x^2 may be a feature
    return not _ARITHMETIC.search(text) and not any(
        _TIGHT.search(_UNIT.sub("", name)) for name in outer
    )
