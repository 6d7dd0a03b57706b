"""Numbers as programs and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from gpgm_core.errors import GpgmError, excerpt

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "?"}
_NO_NUMBER = {"none", "null", "-", "."}  # These are missing among numbers, and labels elsewhere.
# A fitness of nan is a number, though an unknown one.
_NOT_NUMBERS = (_MISSING | _NO_NUMBER) - {"nan"}
_OTHER_MARK = {".": ",", ",": "."}
# A whole number in which this mark separates the thousands.
_GROUPED_BY = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+"),
}
_GAP_BETWEEN_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_NUMPY_SCALAR = re.compile(
    r"\b(?:np|numpy)\.(?:(?:float|u?int|bool|str|longdouble)\w*\(([^()]*)\)|(True|False)_\b)"
)
_FIRST_IN_BRACKETS = re.compile(r"(?:(?:array|tensor)?[(\[]\s*)+([^\s,()\[\]]*)")
_OPERATOR = re.compile(r"[*/^]|\s[-+]\s")


def without_numpy(text: str) -> str:
    """Unwrap NumPy's scalars.

    >>> without_numpy("add(np.True_, np.float64(0.5))")
    'add(True, 0.5)'
    """
    if "np." in text or "numpy." in text:
        # A scalar matches one of the two groups, and the other is empty.
        return _NUMPY_SCALAR.sub(r"\1\2", text)
    return text


def first_of(text: str) -> str:
    """Return the first of several objectives, as DEAP, NumPy and ECJ print them.

    Other text stays as it is.

    >>> first_of("(4.2,)"), first_of("()"), first_of("[1.5 3.0]")
    ('4.2', '', '1.5')
    """
    text = without_numpy(text)
    if not text.endswith((")", "]")):
        return text
    match = _FIRST_IN_BRACKETS.match(text)
    return match[1] if match else text


def is_missing(cell: str, among_numbers: bool = False) -> bool:
    """Say whether a cell is one of the usual ways to write that a value is not known."""
    folded = cell.casefold()
    return folded in _MISSING or (among_numbers and folded in _NO_NUMBER)


def is_number(text: str) -> bool:
    """Say whether a cell could be a number, whichever its decimal mark."""
    if _clean(text).casefold() in _NOT_NUMBERS:
        return False
    for mark in ".,":
        try:
            to_number(text, mark)
        except GpgmError:
            continue
        return True
    return False


def is_fitness(cell: str) -> bool:
    """Say whether a cell is a number, or a tuple of them."""
    if not cell.endswith((")", "]")):
        return is_number(cell)
    if _OPERATOR.search(cell):
        # A program such as (0.5 * x) also starts with a bracket and a number.
        return False
    return cell == "()" or is_number(first_of(cell))


def decimal_mark(texts: Iterable[str], chosen: str = "auto") -> str:
    """Return the chosen decimal mark, or else the first that one of these numbers proves.

    "1,234" proves nothing, and is refused unless another number does.
    """
    if chosen != "auto":
        return "." if chosen == "point" else ","
    first_unclear = None
    for text in texts:
        if "," not in text and "." not in text:
            continue
        digits = _clean(text)
        last_mark = "." if digits.rfind(".") > digits.rfind(",") else ","
        if not _GROUPED_BY[last_mark].fullmatch(digits):
            if is_number(digits):
                return last_mark
        elif digits.count(last_mark) > 1:
            return _OTHER_MARK[last_mark]
        elif last_mark == "," and first_unclear is None:
            first_unclear = digits
    if first_unclear is not None:
        raise GpgmError(
            f"the comma in {excerpt(first_unclear)} may mark decimals or thousands; "
            "give --decimal comma or point"
        )
    return "."


def to_number(text: str, mark: str) -> float:
    """Return a cell's number, or NaN if it is missing.

    >>> to_number("1.234,5", ","), to_number("1 234.5", "."), to_number("NA", ".")
    (1234.5, 1234.5, nan)
    """
    if mark == "." or "." not in text:
        try:
            return float(text)
        except ValueError:
            pass
    digits = _clean(text)
    if digits.casefold() in _NOT_NUMBERS:
        return math.nan
    try:
        return float(_as_python_writes_it(digits, mark))
    except ValueError:
        raise GpgmError(f"{excerpt(text)} is not a number") from None


def _as_python_writes_it(digits: str, mark: str) -> str:
    """Drop the marks between thousands, and make the decimal mark a point.

    Among decimal commas, a point that separates no thousands stays: a spreadsheet leaves it in a
    number that it took for text.
    """
    whole, has_mark, fraction = digits.partition(mark)
    thousands_mark = _OTHER_MARK[mark]
    if _GROUPED_BY[thousands_mark].fullmatch(whole):
        whole = whole.replace(thousands_mark, "")
    return f"{whole}.{fraction}" if has_mark else whole


def _clean(text: str) -> str:
    """Replace typographic signs by plain ones, and close the gaps between thousands."""
    text = unicodedata.normalize("NFKC", text)
    text = text.replace("−", "-").replace("∞", "inf")
    return _GAP_BETWEEN_THOUSANDS.sub("", text.strip())
