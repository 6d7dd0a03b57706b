"""Writing a table so that a spreadsheet shows it as it is."""

import csv
import io
import math
import re

from gpgm_core.analysis.tables import Columns

# What a spreadsheet would run: =, @, a tab or a return, or a sign before anything but a number.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?!$|[\d.]+([eE][+-]?\d+)?$)")


def as_csv(columns: Columns) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_cell(name) for name in columns)
    for row in zip(*columns.values(), strict=True):
        writer.writerow(_cell(value) for value in row)
    text = file.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str) and _FORMULA.match(value):
        return "'" + value
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return value
