"""Users' text in LaTeX, so that it stays text and plain pdflatex sets it without a package.

Converters such as pylatexenc are of no use here, as much of what they write needs packages.
"""

import re
import unicodedata

from gpgm_core.trees.latex import SMALL_GREEK

_MOST_NAMED = 8  # characters in a warning

# LaTeX's own \$ needs a font that a small installation has only as a bitmap.
_IN_TEXT = {
    **{letter: f"\\{letter}" for letter in "#%&_{}"},
    "$": r"\symbol{36}",
    '"': r"\texttt{\symbol{34}}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "’": r"\textquoteright{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
    "¡": r"\textexclamdown{}",
    "¿": r"\textquestiondown{}",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
}
# The other Greek capitals look like Latin ones, and LaTeX has no commands for them.
_CAPITAL_GREEK = (
    r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P \Sigma \Sigma T \Upsilon \Phi X "
    r"\Psi \Omega"
)
_IN_MATHS = {
    **SMALL_GREEK,
    **{
        small.upper(): rf"\mathrm{{{capital}}}"
        for small, capital in zip(SMALL_GREEK, _CAPITAL_GREEK.split(), strict=True)
    },
    **{raised: f"{{}}^{digit}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{lowered: f"{{}}_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "⁻": "{}^-",
    "°": r"{}^\circ",
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "÷": r"\div",
    "±": r"\pm",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∞": r"\infty",
    "√": r"\surd",
    "∂": r"\partial",
    "¬": r"\neg",
    "∧": r"\wedge",
    "\N{LOGICAL OR}": r"\vee",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "£": r"\mathsterling",
}
_ACCENTS_ABOVE = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
}
_ACCENTS_BELOW = {
    "\N{COMBINING CEDILLA}": "c",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING MACRON BELOW}": "b",
    "\N{COMBINING COMMA BELOW}": "textcommabelow",
}
_ACCENTS_IN_MATHS = {
    "\N{COMBINING ACUTE ACCENT}": "acute",
    "\N{COMBINING DIAERESIS}": "ddot",
}
# TeX would join the two characters around such a place into another one, as -- into a dash.
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)|(?<=[`!?])(?=`)")


class Escaper:
    """Escapes the texts of one file, and notes the characters that cannot be set."""

    def __init__(self) -> None:
        self._lost: dict[str, None] = {}  # a set that keeps its order

    def text(self, text: str) -> str:
        r"""Escape a text. Each run of spaces and line breaks becomes one space.

        >>> print(Escaper().text("[50%]\nné"))
        {[}50\%] n\'{e}
        """
        one_line = " ".join(unicodedata.normalize("NFC", text).split())
        escaped = "".join(self._character(character) for character in one_line)
        escaped = _LIGATURE.sub("{}", escaped)
        if escaped.startswith(("[", "*")):  # The \\ before it would take these for its options.
            return f"{{{escaped[0]}}}{escaped[1:]}"
        return escaped

    def formula(self, latex: str) -> str:
        """Spell out the characters beyond ASCII, which ``to_latex`` leaves in text mode."""
        return "".join(each if each.isascii() else self._character(each) for each in latex)

    def warnings(self) -> list[str]:
        """Say which characters could not be set so far, if any."""
        if not self._lost:
            return []
        codes = [_code_of(character) for character in self._lost]
        listed = ", ".join(codes[:_MOST_NAMED])
        if len(codes) > _MOST_NAMED:
            listed += f" and {len(codes) - _MOST_NAMED:,} more"
        return [
            f"Plain pdflatex cannot set some characters ({listed}), so the file gives their codes "
            "in brackets. Replace those by hand if your document has a font for them."
        ]

    def _character(self, character: str) -> str:
        spelled = _spelled(character)
        if spelled is not None:
            return spelled
        self._lost[character] = None
        return f"{{[}}{_code_of(character)}]"


def _code_of(character: str) -> str:
    return f"U+{ord(character):04X}"


def _spelled(character: str) -> str | None:
    """Return the LaTeX for a character, or None if it has none without a package."""
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character in _IN_MATHS:
        return f"${_IN_MATHS[character]}$"
    if character.isascii():
        return character if character.isprintable() else None

    base, *accents = list(unicodedata.normalize("NFKD", character))
    if not accents:  # It may be a variant, as the micro sign is of the letter mu.
        return _spelled(base) if base != character else None
    if base in _IN_MATHS:
        return _accented_in_maths(base, accents)
    if base.isascii() and base.isalpha() and len(accents) == 1:
        return _accented(base, accents[0])
    return None


def _accented(letter: str, accent: str) -> str | None:
    if accent in _ACCENTS_BELOW:
        return f"\\{_ACCENTS_BELOW[accent]}{{{letter}}}"
    if accent in _ACCENTS_ABOVE:
        dotless = f"\\{letter}" if letter in "ij" else letter
        return f"\\{_ACCENTS_ABOVE[accent]}{{{dotless}}}"
    return None


def _accented_in_maths(letter: str, accents: list[str]) -> str | None:
    spelled = _IN_MATHS[letter]
    for accent in accents:
        if accent not in _ACCENTS_IN_MATHS:
            return None
        spelled = f"\\{_ACCENTS_IN_MATHS[accent]}{{{spelled}}}"
    return f"${spelled}$"
