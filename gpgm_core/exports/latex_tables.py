"""A table as LaTeX's ``tabular``, which needs no package.

Sizes are estimated for the class ``article`` at 10 points, and are in points.
"""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from gpgm_core.analysis.tables import Columns, UsersName
from gpgm_core.cautions import caution
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.exports.latex_text import Escaper
from gpgm_core.exports.readable import Rounded, header_of, readable
from gpgm_core.trees.latex import Formula
from gpgm_core.viewing.view import View

TEXT_WIDTH = 345
COLUMN_GAP = 12
_LEAST_WRAPPED_WIDTH = 90  # Text is not wrapped more narrowly than this.
_MOST_WIDTH = 3000  # TeX's own limits are not far beyond this.
LINES_PER_PAGE = 40
_MOST_LINES = 5000
_WRAPPING_WASTE = 1.15  # Wrapped lines are not full, so there are this many times more.
_COMMENT_WIDTH = 96  # in characters

_NARROW_CHARACTERS = " .,:;'!|()[]-fijlrt"
_WIDE_CHARACTERS = "mw%+=<>&@#−×∞≤≥"
_IN_MATHS = str.maketrans({"−": "-", ",": "{,}", "∞": r"\infty"})
_HEADERS_IN_MATHS = {
    "A12": "$A_{12}$",
    "p": "$p$",
    "z": "$z$",
    "Holm's p": "Holm's $p$",
    "R-hat": r"$\hat{R}$",
}

_SHORTER = (
    "The option 'rows' keeps only the first rows, and a CSV file has room for all. "
    "Many tables also take the option 'generation'."
)
_NARROWER = "Choose some of its columns with the option 'columns'"


class Cell(NamedTuple):
    latex: str
    width: float
    can_wrap: bool = False


class _Column(NamedTuple):
    """The header has two lines, of which the upper may be empty."""

    header: tuple[Cell, Cell]
    cells: list[Cell]
    alignment: str

    def width(self, wrapped_at: float) -> float:
        widths = [cell.width for cell in self.header]
        for cell in self.cells:
            widths.append(min(cell.width, wrapped_at) if cell.can_wrap else cell.width)
        return max(widths)


def as_latex(table: Columns, view: View) -> bytes:
    """Return the view's rows and columns of a table. A long one has a tabular for each page."""
    table = _chosen(table, view)
    row_count = max(map(len, table.values()), default=0)
    _refuse_too_long(row_count)  # This spares escaping a huge table.
    escaper = Escaper()
    columns = [_column(name, values, escaper) for name, values in table.items()]
    wrapped_at = _wrapping_width(columns)
    rows = list(zip(*(column.cells for column in columns), strict=True))
    heights = [max(lines_of(cell, wrapped_at) for cell in row) for row in rows]
    _refuse_too_long(sum(heights))

    pages = _pages([row_of(row, wrapped_at) for row in rows], heights)
    cautions = [
        *_about_length(len(rows), len(pages), heights),
        *_about_width(_table_width(columns, wrapped_at), list(table)),
        *escaper.warnings(),
    ]
    alignments = "".join(column.alignment for column in columns)
    header = _header_rows(columns)
    tabulars = [tabular(alignments, header, page) for page in pages]
    return latex_file("\n\n".join(tabulars), cautions)


def formula_file(latex: str) -> bytes:
    """Return the content of a file that holds a program's formula."""
    escaper = Escaper()
    body = escaper.formula(latex).removesuffix("\n")
    return latex_file(body, escaper.warnings())


def latex_file(body: str, cautions: list[str], about: str = "") -> bytes:
    """Return a file's content. Each caution is a comment in it, and is also given as a warning."""
    comments = []
    for message in cautions:
        caution(message)
    for remark in (about, *cautions):
        # A remark may be LaTeX, whose commands must stay whole.
        lines = textwrap.wrap(
            remark, _COMMENT_WIDTH, break_long_words=False, break_on_hyphens=False
        )
        comments += [f"% {line}\n" for line in lines]
    return f"{''.join(comments)}{body}\n".encode()


def tabular(alignments: str, header: list[str], rows: list[str]) -> str:
    opening = f"\\noindent\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}"
    lines = [opening, r"\hline", *header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines)


def row_of(cells: Sequence[Cell], wrapped_at: float = math.inf) -> str:
    return " & ".join(_set(cell, wrapped_at) for cell in cells) + r" \\"


def number_cell(number: Rounded | str) -> Cell:
    """Set a rounded number, or the empty text of a missing one."""
    if isinstance(number, str):
        return Cell(number, width_of(number))
    latex = number.digits.translate(_IN_MATHS)
    if number.power is not None:
        latex += f"{{\\times}}10^{{{number.power}}}"
    is_plain = number.power is None and number.digits.isascii()
    return Cell(number.digits if is_plain else f"${latex}$", width_of(str(number)))


def text_cell(text: str, escaper: Escaper) -> Cell:
    if isinstance(text, Formula):
        printed = text.replace(r"\left", "").replace(r"\right", "").replace(r"\cdot", ".")
        printed = printed.replace(r"\mathrm", "").replace(r"\frac", "")
        bare = printed.translate(str.maketrans("", "", "{}_^\\"))
        return Cell(f"${escaper.formula(text)}$", width_of(bare))
    return Cell(escaper.text(text), width_of(text), can_wrap=len(text.split()) > 1)


def width_of(text: str) -> float:
    """Estimate how wide a text is set."""
    return sum(_width_of_character(character) for character in text)


def _width_of_character(character: str) -> float:
    if character in _NARROW_CHARACTERS:
        return 3.4
    if character in _WIDE_CHARACTERS or character.isupper():
        return 7.8
    return 5.1


def _chosen(table: Columns, view: View) -> Columns:
    for name in view.columns:
        if name not in table:
            raise GpgmError(f"This table has no column {excerpt(name)}. It has {', '.join(table)}.")
    own_names = {name: name for name in table}  # Only these show which names are a user's.
    return {own_names[name]: table[name][: view.rows] for name in view.columns or table}


def _column(name: str, values: list[Any], escaper: Escaper) -> _Column:
    if name == "seed" and not isinstance(name, UsersName):  # Its thousands are not set apart.
        values = [None if seed is None else Rounded(str(seed)) for seed in values]
    contents = readable(values)
    cells = [
        number_cell(content) if isinstance(content, Rounded) else text_cell(content, escaper)
        for content in contents
    ]
    has_text = any(content and isinstance(content, str) for content in contents)
    widest = max((cell.width for cell in cells), default=0)
    return _Column(_header(header_of(name), widest, escaper), cells, "l" if has_text else "r")


def _header(title: str, room: float, escaper: Escaper) -> tuple[Cell, Cell]:
    """Break a title into two even lines, if it is wider than the room that its column needs."""
    if title in _HEADERS_IN_MATHS and not isinstance(title, UsersName):
        return Cell("", 0), Cell(_HEADERS_IN_MATHS[title], width_of(title))
    words = title.split()
    breaks = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(max(len(words), 1))]
    upper, lower = min(breaks, key=lambda lines: max(room, *map(width_of, lines)))
    return text_cell(upper, escaper), text_cell(lower, escaper)


def _header_rows(columns: list[_Column]) -> list[str]:
    lines = zip(*(column.header for column in columns), strict=True)
    return [row_of(line) for line in lines if any(cell.latex for cell in line)]


def _table_width(columns: list[_Column], wrapped_at: float) -> float:
    return sum(column.width(wrapped_at) for column in columns) + COLUMN_GAP * (len(columns) - 1)


def _wrapping_width(columns: list[_Column]) -> int:
    """Return the greatest width of wrapped text at which the table fits, or else the least."""
    widths = range(TEXT_WIDTH, _LEAST_WRAPPED_WIDTH, -15)
    fitting = (width for width in widths if _table_width(columns, width) <= TEXT_WIDTH)
    return next(fitting, _LEAST_WRAPPED_WIDTH)


def lines_of(cell: Cell, wrapped_at: float) -> int:
    if cell.can_wrap and cell.width > wrapped_at:
        return math.ceil(_WRAPPING_WASTE * cell.width / wrapped_at)
    return 1


def _set(cell: Cell, wrapped_at: float) -> str:
    if lines_of(cell, wrapped_at) == 1:
        return cell.latex
    return f"\\parbox[t]{{{wrapped_at:.0f}pt}}{{\\raggedright\\strut {cell.latex}\\strut}}"


def _pages(rows: list[str], heights: list[int]) -> list[list[str]]:
    pages: list[list[str]] = [[]]
    lines = 0
    for row, height in zip(rows, heights, strict=True):
        if pages[-1] and lines + height > LINES_PER_PAGE:
            pages.append([])
            lines = 0
        pages[-1].append(row)
        lines += height
    return pages


def _refuse_too_long(lines: int) -> None:
    if lines > _MOST_LINES:
        pages = counted(math.ceil(lines / LINES_PER_PAGE), "page")
        raise GpgmError(f"This table is too long for LaTeX: it would fill {pages}. {_SHORTER}")


def _about_length(rows: int, pages: int, heights: list[int]) -> list[str]:
    cautions = [] if rows else ["The table has no rows."]
    if pages > 1:
        cautions.append(
            f"The table's {rows:,} rows do not fit on one page, so the file has {pages:,} "
            f"tabulars. Input it outside any table environment. {_SHORTER}"
        )
    if max(heights, default=0) > LINES_PER_PAGE:
        cautions.append(f"Some text is so long that its row is taller than a page. {_NARROWER}.")
    return cautions


def _about_width(width: float, names: list[str]) -> list[str]:
    if width <= TEXT_WIDTH:
        return []
    problem = f"The table is about {width / TEXT_WIDTH:.0%} as wide as an article's text."
    remedy = f"{_NARROWER}, from {', '.join(map(repr, names))}."
    if width > _MOST_WIDTH:
        raise GpgmError(f"{problem} That is too wide for LaTeX. {remedy}")
    return [f"{problem} {remedy}"]
