"""A study's outcomes in the compact form that papers print, as in "0.119 [0.118, 0.169]"."""

from typing import NamedTuple

from gpgm_core.analysis.tables import Columns
from gpgm_core.exports import latex_tables
from gpgm_core.exports.latex_tables import COLUMN_GAP, TEXT_WIDTH, Cell, number_cell, width_of
from gpgm_core.exports.latex_text import Escaper
from gpgm_core.exports.readable import USUAL_DIGITS, Rounded, readable
from gpgm_core.viewing.outcomes import QUARTILES, Outcomes, about_outcomes
from gpgm_core.viewing.sentences import brief_percent
from gpgm_core.viewing.view import View

_LEAST_LABEL_WIDTH = 60  # in points
_MOST_DIGITS = 6  # significant ones
_EMPTY = Cell("", 0)


class _Summary(NamedTuple):
    """One treatment's rounded numbers for one measure. A missing one is an empty text."""

    median: Rounded | str
    low: Rounded | str
    high: Rounded | str
    a12: str
    p: Rounded | str


def compact(found: Outcomes, view: View) -> Columns:
    """Return the table as text, under the headers that a page shows."""
    table = found.table
    columns: Columns = {"Treatment": table["treatment"], "Runs": table["runs"]}
    if view.target is not None:
        sign = "≥" if found.higher_is_better else "≤"
        columns[f"Reached {sign} {view.target:g}"] = _reached(table)
    for measure, title in (("fitness", "Best fitness"), ("size", "Size")):
        summaries = _summaries(table, measure)
        columns[title] = [
            f"{each.median} [{each.low}, {each.high}]" if each.median else "" for each in summaries
        ]
        columns[f"A12 of {measure}"] = [
            "baseline" if label == found.baseline else each.a12
            for label, each in zip(table["treatment"], summaries, strict=True)
        ]
        columns[f"p of {measure}"] = [str(each.p) for each in summaries]
    return columns


def as_latex(found: Outcomes, view: View) -> bytes:
    """Return a tabular that fits an article's text: the rows for fitness, then those for size."""
    escaper = Escaper()
    header = [Cell(title, width_of(title)) for title in ("Treatment", "Runs", "Median [Q1, Q3]")]
    header += [Cell("$A_{12}$", width_of("A12")), Cell("$p$", width_of("p"))]
    if view.target is not None:
        header.append(Cell("Reached", width_of("Reached")))
    parts = {
        _fitness_title(found, view): _rows(found, view, "fitness", escaper),
        "Size of the best program": _rows(found, view, "size", escaper),
    }

    rows = {title: [_joined(row) for row in part] for title, part in parts.items()}
    if _label_room(header, rows) < _LEAST_LABEL_WIDTH:
        rows = {title: _on_two_lines(part) for title, part in parts.items()}
    room = max(_label_room(header, rows), _LEAST_LABEL_WIDTH)

    lines: list[str] = []
    for title, part in rows.items():
        if lines:
            lines.append(r"\hline")
        lines.append(f"\\multicolumn{{{len(header)}}}{{@{{}}l}}{{\\emph{{{title}}}}} \\\\")
        lines += [latex_tables.row_of(row, room) for row in part]
    alignments = "l" + "r" * (len(header) - 1)
    body = latex_tables.tabular(alignments, [latex_tables.row_of(header)], lines)
    about = escaper.text(about_outcomes(found, view))
    cautions = [*found.cautions, *_about_size(rows, room), *escaper.warnings()]
    return latex_tables.latex_file(body, cautions, about)


def _summaries(table: Columns, measure: str) -> list[_Summary]:
    p_values = readable(table[f"{measure}_p_holm"])
    quartiles = list(zip(*(table[f"{measure}_{name}"] for name in QUARTILES), strict=True))
    if measure == "fitness":
        rounded = _rounded_fitness(quartiles)
    else:
        rounded = [[_size(nodes) for nodes in row] for row in quartiles]
    summaries = []
    for row, p in enumerate(p_values):
        median, low, high = rounded[row]
        a12 = table[f"{measure}_a12"][row]
        summaries.append(_Summary(median, low, high, "" if a12 is None else f"{a12:.2f}", p))
    return summaries


def _rounded_fitness(quartiles: list[tuple[float | None, ...]]) -> list[list[Rounded | str]]:
    """Round each row to the fewest digits that tell the most medians apart."""
    roundings = [
        [readable(row, digits) for row in quartiles]
        for digits in range(USUAL_DIGITS, _MOST_DIGITS + 1)
    ]
    return max(roundings, key=_count_distinct_medians)


def _count_distinct_medians(rows: list[list[Rounded | str]]) -> int:
    """Count by value, because 0.999 and 0.9990 tell a reader of no difference."""
    values = set()
    for median, _low, _high in rows:
        if isinstance(median, Rounded):
            plain = median.digits.replace("−", "-").replace(",", "")
            values.add((float(plain), median.power))
    return len(values)


def _size(nodes: float | None) -> Rounded | str:
    """A size that is whole has no decimals, whatever the sizes beside it."""
    return readable([nodes])[0]


def _reached(table: Columns) -> list[str]:
    return ["" if share is None else brief_percent(share) for share in table["reached_share"]]


def _fitness_title(found: Outcomes, view: View) -> str:
    title = f"Best fitness ({'higher' if found.higher_is_better else 'lower'} is better"
    if view.target is None:
        return f"{title})"
    digits, _, power = f"{view.target:g}".partition("e")
    target = Rounded(digits.replace("-", "−"), int(power) if power else None)
    return f"{title}, target {number_cell(target).latex})"


def _rows(found: Outcomes, view: View, measure: str, escaper: Escaper) -> list[list[Cell]]:
    """Return a row for each treatment, in which the median and the quartiles are two cells."""
    table = found.table
    summaries = _summaries(table, measure)
    rows = []
    for label, runs, summary, reached in zip(
        table["treatment"], table["runs"], summaries, _reached(table), strict=True
    ):
        row = [
            latex_tables.text_cell(label, escaper),
            number_cell(str(runs)),
            number_cell(summary.median),
            _bracketed(summary),
            number_cell("--" if label == found.baseline else summary.a12),
            number_cell("--" if label == found.baseline else summary.p),
        ]
        if view.target is not None:
            row.append(latex_tables.text_cell(reached, escaper) if measure == "fitness" else _EMPTY)
        rows.append(row)
    return rows


def _bracketed(summary: _Summary) -> Cell:
    if not summary.median:
        return _EMPTY
    low = number_cell(summary.low)
    high = number_cell(summary.high)
    return Cell(f"[{low.latex}, {high.latex}]", low.width + high.width + width_of("[, ]"))


def _joined(row: list[Cell]) -> list[Cell]:
    """Put the median and the quartiles into one cell."""
    label, runs, median, quartiles, *others = row
    width = median.width + width_of(" ") + quartiles.width
    return [label, runs, Cell(f"{median.latex} {quartiles.latex}", width), *others]


def _on_two_lines(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Put the quartiles below the median."""
    lines = []
    for label, runs, median, quartiles, *others in rows:
        lines.append([label, runs, median, *others])
        lines.append([_EMPTY, _EMPTY, quartiles, *(_EMPTY for _ in others)])
    return lines


def _label_room(header: list[Cell], parts: dict[str, list[list[Cell]]]) -> float:
    """Return the width that the other columns leave for the treatments' names."""
    rows = [row for part in parts.values() for row in part]
    _labels, *others = zip(header, *rows, strict=True)
    return TEXT_WIDTH - sum(COLUMN_GAP + max(cell.width for cell in column) for column in others)


def _about_size(parts: dict[str, list[list[Cell]]], room: float) -> list[str]:
    labels = [row[0] for part in parts.values() for row in part]
    cautions = []
    if any(label.width > room and not label.can_wrap for label in labels):
        cautions.append(
            "A treatment's name makes the table wider than an article's text. "
            "Shorten it in the file."
        )
    if sum(latex_tables.lines_of(label, room) for label in labels) > latex_tables.LINES_PER_PAGE:
        cautions.append(
            "The table is taller than an article's page. Divide it in the file, at the line "
            "between fitness and size."
        )
    return cautions
