"""Telling which notation a file's programs are in, and parsing them in it."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from gpgm_core.errors import GpgmError
from gpgm_core.readers.calls import parse_calls
from gpgm_core.readers.infix import OPERATORS, parse_infix
from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.readers.numbers import without_numpy
from gpgm_core.readers.parsing import NOT_FINITE, USUAL_FUNCTIONS, Program
from gpgm_core.trees.population import number_in

MAX_DEPTH = 10_000
PARSERS: dict[str, Callable[[str], Program]] = {
    "lisp": parse_lisp,
    "call": parse_calls,
    "infix": parse_infix,
    "c": partial(parse_infix, spaced=True),
}
TITLES = {"lisp": "Lisp", "call": "call style", "infix": "infix", "c": "ECJ's C style"}

_MAX_CHARACTERS_JUDGED = 100_000
_CONVINCING_SHARE = 0.9

_SPACED_OPERATOR = r"[^\s,] (?:[-+*/%^<>]|and|or) "
_ARGUMENT_START = r"(?:^|[(,] ?)"
_NEGATION = rf"-(?!{NOT_FINITE} ?(?:[,)]|$))[a-zA-Z]"
_NUMBER_AND_OPERATOR = r"(?:[\d.]++[-+*/^]++\w|-[\d.]++(?:\^|\*\*))"
# As in x[0], X[:, 1], x[i] and data['a'], but not a unit, as in dose[mg].
_SUBSCRIPT = r"""(?<=[\w\]])\[(?:[-\d:, ]++|[ijk]|'[^'\[\]]*+'|"[^"\[\]]*+")\]"""
_SUBSCRIPT_AND_OPERATOR = rf"{_SUBSCRIPT}[-+*/^%<>]|[\w)][+*/^]++[\w.]++{_SUBSCRIPT}"
_ARITHMETIC = re.compile(
    f"{_SPACED_OPERATOR}|{_ARGUMENT_START}(?:{_NEGATION}|{_NUMBER_AND_OPERATOR})"
)
_SUBSCRIPT_ARITHMETIC = re.compile(_SUBSCRIPT_AND_OPERATOR)
_HINT_OF_ARITHMETIC = re.compile(r"-[a-zA-Z]|\d[-+*/^]")
_OPERATOR_AFTER_BRACKET = re.compile(r"\)[-+*/^(]")
_VECTOR = re.compile(r"\[[-\d.]++(?:, ?[-\d.]++)++\]")
_VECTOR_AS_OPERAND = re.compile(rf"(?:^| ){_VECTOR.pattern} \S+ \S|\S \S+ {_VECTOR.pattern}$")
_LEFT_SIDE = re.compile(
    r"(?P<name>(?:d\w++/(?=d))?[^\W\d][\w.]*+(?:\[\w*+\]|\([\w, ]*+\))?'?)"
    r"(?P<sign> *+:?=(?!=)| ++~(?= )|~) *+(?=\S)"
    r"(?![\d.]++[ ,;]++\w++[=:(])"  # "gen=0 fit=4.5" is a line of a log.
)
_PYTHON_OPENING = re.compile(r"(?:return |lambda\b[\w, ]*+:) *+(?=\S)")
_UNSPACED_OPERATOR = re.compile(r"[\w)](?:(?<![\d.][eE])\+|[*^])")
_UNIT = re.compile(r"(?<=\w) \([^(), ]*+\)")
_ECJ_CONSTANT = re.compile(r"(?<!\w)\w++\[(?:[df]-?\d+\|([^|\]]+)|[il](-?\d+))\|\]")
_SPACED_CALL = re.compile(rf"(?<![\w ])( ?)({USUAL_FUNCTIONS}) +\(")


def parse(text: str, syntax: str, forced: bool = False) -> Program:
    """Parse a program.

    Unless call style is forced, arithmetic inside a call is read as arithmetic, not as a name.
    """
    text = _tidied(text, syntax)
    if syntax == "call" and not forced:
        program = _parse_calls_or_arithmetic(text)
    else:
        program = PARSERS[syntax](text)
    if len(program) > MAX_DEPTH:
        _check_depth(program)
    return program


def detect(texts: Sequence[str], choices: Sequence[str] = tuple(PARSERS)) -> str:
    """Return the first notation that suits nine in ten of these programs, or else the best."""
    compound = [text[:_MAX_CHARACTERS_JUDGED] for text in texts if "(" in text or " " in text]
    if not compound:
        has_operators = any(re.search(r"[\w\]][-+*/^]", text) for text in texts)
        return "infix" if has_operators and "infix" in choices else "lisp"

    has_commas = any("," in text for text in compound)
    shares = {}
    for syntax in choices:
        if syntax == "call" and not has_commas:
            # Without a comma anywhere, x-y is likelier to be a difference than a name.
            continue
        suited = [text for text in compound if _suits(text, syntax)]
        shares[syntax] = len(suited) / len(compound)
        if shares[syntax] >= _CONVINCING_SHARE:
            return syntax
    if any(shares.values()):
        return max(shares, key=lambda syntax: shares[syntax])

    # No notation suits any program, so the choice only decides the wording of the error.
    starts_like_lisp = re.match(r"\([^\s()]+ ", compound[0])
    return "lisp" if starts_like_lisp else "call"


def have_left_sides(texts: Sequence[str]) -> bool:
    """Say whether programs are written as equations, such as ``y = cos(u)``.

    They must name the same thing, numbers aside, for a log has lines such as ``size = 3`` too.
    A few like ``colour=red`` are features. Python's ``return`` and ``lambda x:`` count too.
    """
    openings = [text for text in texts if _PYTHON_OPENING.match(text)]
    if openings and len(openings) >= _CONVINCING_SHARE * len(texts):
        return True
    matches = [match for match in map(_LEFT_SIDE.match, texts) if match]
    names = {re.sub(r"\d+|\(.*", "", match["name"]) for match in matches}
    if len(names) != 1:
        return False
    are_spaced = all(match["sign"] != "=" for match in matches)
    return are_spaced or len(matches) >= _CONVINCING_SHARE * len(texts)


def right_side(text: str) -> str:
    """Return a program without its left-hand side, if it has one.

    >>> right_side("f(x) := x + 1"), right_side("x == 1")
    ('x + 1', 'x == 1')
    """
    match = _PYTHON_OPENING.match(text) or _LEFT_SIDE.match(text)
    return text[match.end() :] if match else text


def _parse_calls_or_arithmetic(text: str) -> Program:
    if _holds_arithmetic(text):
        try:
            return parse_infix(text)
        except GpgmError:
            return parse_calls(text)
    try:
        return parse_calls(text)
    except GpgmError:
        if not _OPERATOR_AFTER_BRACKET.search(text):
            raise
    return parse_infix(text)


def _tidied(text: str, syntax: str) -> str:
    """Unwrap ECJ's and NumPy's constants, and join the usual functions to their brackets."""
    if text.startswith("[") and not _VECTOR.match(text) and re.search(r"[(<'\"]", text):
        raise GpgmError(
            "the program is a Python list; print str(individual), "
            "or str(individual[0]) for one of several trees"
        )
    if "|]" in text:
        text = _ECJ_CONSTANT.sub(lambda match: match[1] or match[2], text)
    if syntax in ("call", "infix"):
        if " (" in text:
            text = _SPACED_CALL.sub(r"\1\2(", text)
        text = without_numpy(text)
    return text


def _holds_arithmetic(text: str) -> bool:
    """Look for arithmetic. Quick checks clear nearly every plain call."""
    if "[" in text and _SUBSCRIPT_ARITHMETIC.search(text):
        return True
    spaces_only_follow_commas = text.count(" ") == text.count(", ")
    if spaces_only_follow_commas and not _HINT_OF_ARITHMETIC.search(text):
        return False
    return bool(_ARITHMETIC.search(text))


def _check_depth(program: Program) -> None:
    depths_to_come = [0]
    for _, arity in program:
        depth = depths_to_come.pop()
        if depth > MAX_DEPTH:
            raise GpgmError(
                f"the program is nested more than {MAX_DEPTH:,} deep, which is the limit"
            )
        depths_to_come += [depth + 1] * arity


def _suits(text: str, syntax: str) -> bool:
    """Say whether a program parses in a notation, and is likely to be meant so."""
    try:
        program = parse(text, syntax, forced=True)
    except GpgmError as error:
        # A program that is only too deep is still in this notation.
        return "nested" in str(error)
    if syntax == "lisp":
        return _is_meant_as_lisp(program)
    if syntax != "c" and any(_VECTOR_AS_OPERAND.search(name) for name, _ in program):
        # ECJ's "[0,6] v8a mow" parses as one name too.
        return False
    if syntax == "call":
        return _is_meant_as_calls(text, program)
    return True


def _is_meant_as_lisp(program: Program) -> bool:
    """Refuse a number as a function, and an operator as a leaf: ``(x + y)`` parses as Lisp too."""
    for name, arity in program:
        if arity > 0 and number_in(name) is not None:
            return False
        if arity == 0 and name in OPERATORS:
            return False
    return True


def _is_meant_as_calls(text: str, program: Program) -> bool:
    """Refuse names that hold operators: ``x + y`` parses as one name too."""
    if _ARITHMETIC.search(text) or _SUBSCRIPT_ARITHMETIC.search(text):
        return False
    for name, arity in program:
        if arity == 0 and len(program) > 1:
            # An argument such as x^2 may be the name of a feature.
            continue
        without_unit = _UNIT.sub("", name)
        if _UNSPACED_OPERATOR.search(without_unit):
            return False
    return True
