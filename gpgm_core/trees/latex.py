"""A program in LaTeX's math mode. It needs no package, and users' names are escaped."""

from collections.abc import Sequence

from gpgm_core.trees.formulas import Token, formula_of
from gpgm_core.trees.population import Symbol

_GROUPS = {
    "brackets": (r"\left(", r"\right)"),
    "bars": (r"\left|", r"\right|"),
    "fraction": (r"\frac", ""),
    "numerator": ("{", "}"),
    "denominator": ("{", "}"),
    "exponent": ("^{", "}"),
    "subscript": ("_{", "}"),
    "root": (r"\sqrt{", "}"),
}
_SIGNS = {"+": " + ", "−": " - ", "·": r" \cdot ", "×": r" \times ", "-": "-", ",": ", "}
_KNOWN_FUNCTIONS = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "min", "max")
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_FIRST_GREEK = ord("\N{GREEK SMALL LETTER ALPHA}")
SMALL_GREEK = {
    **{chr(code): f"{{\\{name}}}" for code, name in enumerate(_GREEK.split(), _FIRST_GREEK)},
    "\N{GREEK SMALL LETTER OMICRON}": "o",  # LaTeX has no command for it.
}
_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "#$%&_{} "},
    **SMALL_GREEK,
    "\\": r"{\backslash}",
    "^": r"{\wedge}",
    "~": r"{\sim}",
    "-": r"\textrm{-}",
    "'": "{'}",
    "<": "{<}",
    ">": "{>}",
}


class Formula(str):
    """Text that is LaTeX already, which a LaTeX table therefore does not escape."""


def to_latex(program: Sequence[Symbol]) -> str:
    r"""Write a program as mathematics, without the dollar signs around it.

    >>> print(to_latex([Symbol("div", 2), Symbol("x0", 0), Symbol("net_cost", 0)]))
    \frac{x_{0}}{\mathrm{net\_cost}}
    """
    return Formula("".join(_set(token) for token in formula_of(program)))


def _set(token: Token) -> str:
    kind, text = token
    if kind == "start":
        return _GROUPS[text][0]
    if kind == "end":
        return _GROUPS[text][1]
    if kind == "sign":
        return _SIGNS[text]
    if kind == "function" and text in _KNOWN_FUNCTIONS:
        return f"\\{text}"
    escaped = "".join(_escaped(letter) for letter in text)
    if kind == "number" or (len(text) == 1 and text.isalpha()):
        return escaped
    return f"\\mathrm{{{escaped}}}"


def _escaped(letter: str) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    if not letter.isprintable():
        return _ESCAPES[" "]
    return letter if letter.isascii() else f"\\textrm{{{letter}}}"
