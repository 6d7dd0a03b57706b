"""Numbers as programs and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from gpgm_core.errors import GpgmError, excerpt

_MISSING = {"", "na", "n/a", "#n/a", "none", "null", "-", "?"}
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}
_OTHER = {".": ",", ",": "."}
_NUMPY = re.compile(
    r"\b(?:np|numpy)\.(?:(?:float|u?int|bool|str|longdouble)\w*\(([^()]*)\)|(True|False)_\b)"
)


def without_numpy(text: str) -> str:
    """Unwrap NumPy's scalars.

    >>> without_numpy("add(np.True_, np.float64(0.5))")
    'add(True, 0.5)'
    """
    return (
        _NUMPY.sub(lambda found: found[1] or found[2] or "", text)
        if "np." in text or "numpy." in text
        else text
    )


def first_of(text: str) -> str:
    """Return the first of several objectives, as DEAP, NumPy and ECJ print them. Other text stays as it is.

    >>> first_of("(4.2,)"), first_of("()"), first_of("[1.5 3.0]")
    ('4.2', '', '1.5')
    """
    text = without_numpy(text)
    if not text.endswith((")", "]")):
        return text
    found = re.match(r"(?:(?:array|tensor)?[(\[]\s*)+([^\s,()\[\]]*)", text)
    return found[1] if found else text


def is_number(text: str) -> bool:
    """Say whether a cell could be a number, whichever its decimal mark."""
    for mark in ".,":
        try:
            return _clean(text).casefold() not in _MISSING and to_number(text, mark) is not None
        except GpgmError:
            continue
    return False


def decimal_mark(texts: Iterable[str], chosen: str = "auto") -> str:
    """Return the decimal mark that some of these numbers prove. "1,234" alone proves nothing, and is refused."""
    if chosen != "auto":
        return "." if chosen == "point" else ","
    unclear = None
    for text in texts:
        if "," in text or "." in text:
            text = _clean(text)
            mark = max(",.", key=text.rfind)
            if text.count(mark) > 1 and _GROUPED[mark].fullmatch(text):
                return _OTHER[mark]
            if not _GROUPED[mark].fullmatch(text) and is_number(text):
                return mark
            if mark == "," and is_number(text):
                unclear = unclear or text
    if unclear:
        raise GpgmError(
            f"the comma in {excerpt(unclear)} may mark decimals or thousands; give --decimal comma or point"
        )
    return "."


def to_number(text: str, mark: str) -> float:
    """Return a cell's number, or NaN if it is missing.

    >>> to_number("1.234,5", ","), to_number("1 234.5", "."), to_number("NA", ".")
    (1234.5, 1234.5, nan)
    """
    try:
        if mark == "." or "." not in text:
            return float(text)
    except ValueError:
        pass
    if (digits := _clean(text)).casefold() in _MISSING:
        return math.nan
    whole, point, rest = digits.partition(mark)
    if _GROUPED[_OTHER[mark]].fullmatch(whole):
        whole = whole.replace(_OTHER[mark], "")
    try:
        return float(
            whole + "." * len(point) + rest
        )  # a spreadsheet leaves a point in what it took for text
    except ValueError:
        raise GpgmError(f"{excerpt(text)} is not a number") from None


def _clean(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("∞", "inf")
    return re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", text.strip())
