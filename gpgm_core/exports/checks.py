"""The slow checks of a generation. Each is computed once, and kept with the run."""

from contextlib import suppress

from gpgm_core.analysis import checks
from gpgm_core.analysis.tables import Columns
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


def checked(run: Run, what: str, view: View, report: checks.Report) -> Columns:
    """Return ``stability`` or ``held-out``. A stored stability is computed again only for more resamples."""
    generation = run.result(view.generation).generation
    table = run.check(what, generation)
    if table is None or min(table.get("resamples") or [view.resamples or 0]) < (
        view.resamples or 0
    ):
        population = run.population(generation)
        if what == "stability":
            table = checks.stability(
                population, run.analyser, view.resamples or checks.RESAMPLES, report
            )
        else:
            table = checks.held_out(population, run.analyser, report)
        with suppress(PermissionError):  # a read-only workspace
            run.save_check(what, generation, table)
    return table
