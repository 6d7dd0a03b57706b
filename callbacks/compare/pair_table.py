"""The table of tests between each pair of treatments."""

from dash import html

from gpgm_core.analysis.tables import Columns

from ..components import NO_VALUE, table

_SIGNIFICANCE = 0.05
_WRITTEN_OUT = (100, 1e9)  # Between these, a number is not given in powers of ten.
_HEADER = ("First", "Second", "First's median", "Second's", "A12", "p")

ABOUT_TESTS = (
    "A12 is the chance that a run of the first treatment exceeds one of the second: "
    "0.5 is no difference. "
    "p is Mann and Whitney's, with Holm's correction for these pairs, "
    "but not for your choice of {subject} and step."
)


def pair_table(tests: Columns) -> html.Div | html.P:
    """Return a table with a row for each pair of treatments."""
    pair_count = len(tests["first"])
    if pair_count == 0:
        return html.P("A test needs two treatments that have this measure at this step.")
    rows = [_test_row(tests, row) for row in range(pair_count)]
    return html.Div(table(_HEADER, rows), className="pairs")


def number_text(value: float, digits: int) -> str:
    """Round to significant digits, but write a count such as 10,000 out."""
    least, most = _WRITTEN_OUT
    text = f"{value:,.{digits}g}"
    if "e" in text and least < abs(value) < most:
        return f"{value:,.0f}"
    return text


def _test_row(tests: Columns, row: int) -> html.Tr:
    test = {name: column[row] for name, column in tests.items()}
    p = test["p_holm"]
    texts = [
        test["first"],
        test["second"],
        number_text(test["first_median"], digits=4),
        number_text(test["second_median"], digits=4),
        f"{test['a12']:.2f}",
        NO_VALUE if p is None else f"{p:.2g}",
    ]
    class_name = "significant" if p is not None and p < _SIGNIFICANCE else ""
    return html.Tr([html.Td(text) for text in texts], className=class_name)
