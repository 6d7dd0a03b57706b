"""What can be exported from a run, and in which formats. The page and the command line both come here."""

import csv
import io

from gpgm_core.analysis.tables import Columns, edge_table, summary_table
from gpgm_core.errors import GpgmError
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.on_paper import to_file
from gpgm_core.workspace.run import Run

FORMATS = {"summary": ("csv",), "edges": ("csv",), "network": ("svg", "pdf", "png")}


def export(run: Run, what: str, extension: str, generation: int | None = None) -> bytes:
    """Return an exported file's content. Without a generation, tables cover all and a figure shows the last."""
    if what not in FORMATS:
        raise GpgmError(f"There is no export called {what!r}. Choose from {', '.join(FORMATS)}.")
    if extension not in FORMATS[what]:
        raise GpgmError(f"The file for {what} should end in {' or '.join('.' + end for end in FORMATS[what])}.")
    result = run.result(generation)
    if what == "network":
        return to_file(network_figure(run, result, (1180, 600)), (1200, 680), extension)
    results = run.results() if generation is None else [result]
    return _csv(summary_table(results) if what == "summary" else edge_table(run.prototype, results))


def _csv(columns: Columns) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))
    return text.getvalue().encode()


def _cell(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value
