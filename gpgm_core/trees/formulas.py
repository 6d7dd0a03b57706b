"""A program as a typeset formula: a flat list of tokens, which LaTeX and the page both set."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gpgm_core.trees.arithmetic import operation_of
from gpgm_core.trees.population import Symbol, number_in
from gpgm_core.trees.spelling import Binding, arguments_of, separated, spelled


class Token(NamedTuple):
    """Some text, or the start or end of a group. The text of those two names the group."""

    kind: Literal["name", "number", "function", "sign", "start", "end"]
    text: str


# A web page prints these for the groups that it does not arrange, and for the signs.
FENCES_IN_HTML = {"brackets": ("(", ")"), "bars": ("|", "|")}
# A line may break at the space after an operator.
SIGNS_IN_HTML = {"+": " + ", "−": " − ", "·": "\u2009·\u2009", ",": ", ", "-": "−", "×": "×"}

_Pieces = list[Token | int]

_SIGNS = {"add": "+", "sub": "−", "mul": "·"}
_EXPONENTS = {"square": "2", "cube": "3"}
_BINDINGS = {
    "add": Binding.SUM,
    "sub": Binding.SUM,
    "mul": Binding.PRODUCT,
    "neg": Binding.SIGN,
    # A fraction or a root needs brackets only where a power does, as the base of a power.
    **dict.fromkeys(("pow", "square", "cube", "div", "inv", "aq", "sqrt"), Binding.POWER),
}
_INDEXED = re.compile(r"([^\W\d_]+)_?([0-9]+)")
_NEGATIVE = Token("sign", "-")
_ONE = Token("number", "1")


def formula_of(program: Sequence[Symbol]) -> list[Token]:
    """Return a program's tokens. A function that is not arithmetic is set as a call."""
    return spelled(_Setter(program).pieces_of)


class _Setter:
    def __init__(self, program: Sequence[Symbol]) -> None:
        self._program = program
        self._arguments = arguments_of(program)

    def pieces_of(self, node: int) -> _Pieces:
        symbol = self._program[node]
        if not symbol.arity:
            return _terminal(symbol.name)
        operation = operation_of(symbol)
        first, *others = self._arguments[node]
        match operation:
            case "add" | "sub" | "mul":
                binding = _BINDINGS[operation]
                operands = [self._operand(first, binding)]
                operands += [self._later_operand(other, binding + 1) for other in others]
                return separated(operands, Token("sign", _SIGNS[operation]))
            case "neg":
                return [_NEGATIVE, *self._operand(first, Binding.POWER)]
            case "div":
                return _fraction([first], [*others])
            case "inv":
                return _fraction([_ONE], [first])
            case "aq":
                square = self._power(others[0], Token("number", "2"))
                return _fraction([first], _group("root", [_ONE, Token("sign", "+"), *square]))
            case "pow":
                return self._power(first, others[0])
            case "square" | "cube":
                return self._power(first, Token("number", _EXPONENTS[operation]))
            case "sqrt":
                return _group("root", [first])
            case "abs":
                return _group("bars", [first])
        listed = separated(([argument] for argument in (first, *others)), Token("sign", ","))
        return [Token("function", operation or symbol.name), *_group("brackets", listed)]

    def _power(self, base: int, exponent: Token | int) -> _Pieces:
        return [*self._operand(base, Binding.WHOLE), *_group("exponent", [exponent])]

    def _operand(self, node: int, least: int) -> _Pieces:
        if _binding(self._program[node]) < least:
            return _group("brackets", [node])
        return [node]

    def _later_operand(self, node: int, least: int) -> _Pieces:
        """Also bracket what starts with a minus sign, so that two signs never meet."""
        leftmost = node
        while operation_of(self._program[leftmost]) == "mul":
            leftmost += 1
        symbol = self._program[leftmost]
        is_negative = symbol.name.startswith("-") and not symbol.arity
        if is_negative or operation_of(symbol) == "neg":
            return _group("brackets", [node])
        return self._operand(node, least)


def _binding(symbol: Symbol) -> Binding:
    if symbol.arity:
        return _BINDINGS.get(operation_of(symbol) or "", Binding.WHOLE)
    if number_in(symbol.name) is None:
        return Binding.WHOLE
    if _split_number(symbol.name)[1]:
        return Binding.PRODUCT
    return Binding.SIGN if symbol.name.startswith("-") else Binding.WHOLE


def _group(name: str, pieces: _Pieces) -> _Pieces:
    return [Token("start", name), *pieces, Token("end", name)]


def _fraction(above: _Pieces, below: _Pieces) -> _Pieces:
    return _group("fraction", [*_group("numerator", above), *_group("denominator", below)])


def _terminal(name: str) -> _Pieces:
    if number_in(name) is not None:
        return _number(name)
    indexed = _INDEXED.fullmatch(name)
    if indexed:
        return [Token("name", indexed[1]), *_group("subscript", [Token("number", indexed[2])])]
    return [Token("name", name)]


def _split_number(name: str) -> tuple[str, str]:
    """Return a number's digits, and its power of ten if it has one."""
    digits, _, exponent = name.lower().replace("f", "e").partition("e")
    return digits, re.sub(r"^\+?(-?)0*(?=\d)", r"\1", exponent)


def _number(name: str) -> _Pieces:
    digits, exponent = _split_number(name)
    if not exponent:
        return _signed(digits)
    power = [Token("number", "10"), *_group("exponent", _signed(exponent))]
    return [*_signed(digits), Token("sign", "×"), *power]


def _signed(digits: str) -> _Pieces:
    unsigned = Token("number", digits.lstrip("+-"))
    return [_NEGATIVE, unsigned] if digits.startswith("-") else [unsigned]
