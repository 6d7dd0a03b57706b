"""Writing a program in Lisp notation, call style, infix or LaTeX."""

import re
from collections.abc import Callable, Sequence

from gpgm_core.trees.arithmetic import operation_of
from gpgm_core.trees.latex import to_latex
from gpgm_core.trees.population import Symbol, number_in, to_lisp
from gpgm_core.trees.spelling import Binding, arguments_of, separated, spelled

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "^", "neg": "-"}
_BINDINGS = {
    "add": Binding.SUM,
    "sub": Binding.SUM,
    "mul": Binding.PRODUCT,
    "div": Binding.PRODUCT,
    "pow": Binding.POWER,
    "neg": Binding.SIGN,
}
_OTHER_OPERATORS = ("<", ">", "<=", ">=", "==", "!=", "&", "&&", "|", "||", "//")
_OTHER_PREFIXES = ("!", "~")

# The readers take quoted text, a [list] and a closing (unit) as part of a name.
_SAFE_PARTS = re.compile(r"""^'[^']*'$|^"[^"]*"$|\[[^\[\]]*\]|(?<=\w) \([^(),]*\)$""")
_NOT_FINITE = re.compile(r"(?i)(?:inf(?:inity)?|nan)(?:16|32)?")
_BREAKS_A_CALL = re.compile(r"[(),]")
_BREAKS_INFIX = re.compile(r"[-+*/%^<>=!&|~(),]|^[\d.]")


def written(symbols: Sequence[Symbol], notation: str) -> str:
    """Write a program, given in prefix order, in "lisp", "call", "infix" or "latex".

    >>> program = [Symbol("mul", 2), Symbol("x0", 0), Symbol("neg", 1), Symbol("y", 0)]
    >>> written(program, "call"), written(program, "infix")
    ('mul(x0, neg(y))', 'x0 * (-y)')
    """
    return _WRITERS[notation](symbols)


def to_calls(program: Sequence[Symbol]) -> str:
    arguments = arguments_of(program)

    def pieces_of(node: int) -> list[str | int]:
        name = program[node].name
        if arguments[node]:
            return _call(name, arguments[node])
        return [_terminal(name, _BREAKS_A_CALL)]

    return "".join(spelled(pieces_of))


def to_infix(program: Sequence[Symbol]) -> str:
    """Write operators between their arguments, with the brackets that keep the tree's shape."""
    arguments = arguments_of(program)
    bindings = [_binding(symbol) for symbol in program]

    def operand(node: int, least: int, is_first: bool = False) -> list[str | int]:
        follows_a_sign = bindings[node] == Binding.SIGN and not is_first
        return ["(", node, ")"] if bindings[node] < least or follows_a_sign else [node]

    def pieces_of(node: int) -> list[str | int]:
        symbol = program[node]
        binding = bindings[node]
        if not symbol.arity:
            return [_terminal(symbol.name, _BREAKS_INFIX)]
        if binding == Binding.WHOLE:
            return _call(symbol.name, arguments[node])

        sign = _sign(symbol)
        first, *others = arguments[node]
        if not others:
            # Without brackets, a minus sign would become part of a number.
            name = program[first].name
            if number_in(name) is not None or _NOT_FINITE.fullmatch(name):
                return [sign, "(", first, ")"]
            return [sign, *operand(first, Binding.WHOLE)]
        # Sums and products group from the left. A power or a comparison is always bracketed.
        least = binding if binding in (Binding.SUM, Binding.PRODUCT) else binding + 1
        if binding == Binding.LOGIC:
            least = Binding.SIGN
        operands = [operand(first, least, is_first=True)]
        operands += [operand(other, max(least, binding + 1)) for other in others]
        return separated(operands, f" {sign} ")

    return "".join(spelled(pieces_of))


def _binding(symbol: Symbol) -> Binding:
    name, arity = symbol
    if not arity:
        is_signed = name.startswith("-") and number_in(name) is not None
        return Binding.SIGN if is_signed else Binding.WHOLE
    if arity == 2 and name in _OTHER_OPERATORS:
        return Binding.LOGIC
    if arity == 1 and name in _OTHER_PREFIXES:
        return Binding.SIGN
    if arity > 2 and name.isidentifier():  # Only a call keeps all its arguments on one node.
        return Binding.WHOLE
    return _BINDINGS.get(operation_of(symbol) or "", Binding.WHOLE)


def _sign(symbol: Symbol) -> str:
    """Return an operator's usual sign, or its own name if that is a sign already."""
    if symbol.name.isidentifier():
        return _SIGNS[operation_of(symbol) or ""]
    return symbol.name


def _call(name: str, arguments: list[int]) -> list[str | int]:
    return [f"{name}(", *separated(([argument] for argument in arguments), ", "), ")"]


def _terminal(name: str, breaks: re.Pattern[str]) -> str:
    """Quote a name that would otherwise read as several nodes."""
    if number_in(name) is not None or not breaks.search(_SAFE_PARTS.sub("", name)):
        return name
    return f'"{name}"' if "'" in name else f"'{name}'"


_WRITERS: dict[str, Callable[[Sequence[Symbol]], str]] = {
    "infix": to_infix,
    "call": to_calls,
    "lisp": to_lisp,
    "latex": to_latex,
}
