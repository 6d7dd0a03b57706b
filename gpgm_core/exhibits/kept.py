"""The further numbers that were kept for each individual."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from gpgm_core.analysis.tables import Columns
from gpgm_core.cautions import caution
from gpgm_core.exhibits import listed_programs
from gpgm_core.exhibits.exhibit import CURVE_SIZE, Exhibit, Uses
from gpgm_core.figures import kept
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.viewing.kept import HOW_TO_KEEP, names_of
from gpgm_core.viewing.studies import warn_of_mixed_problems
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

Curve = Callable[[Any, View, Size], Figure]

_IN_A_RUN = Uses(("column", "control"), ("scale",))
_BY_TREATMENT = Uses(("column", "treatment", "average", "align"), ("singles", "scale"))


def _numbers(curve: Curve, subject: Run | Study, view: View) -> Columns:
    """Return a curve's numbers, and give as warnings what only its picture would say."""
    table = curve(subject, view, CURVE_SIZE).table
    if not names_of(subject):
        caution(HOW_TO_KEEP.replace("\n", " "))
    if isinstance(subject, Study):
        warn_of_mixed_problems(subject, "kept", view)
    return table


def _exhibit(name: str, about: str, of: Literal["run", "study"], curve: Curve) -> Exhibit:
    uses = _IN_A_RUN if of == "run" else _BY_TREATMENT
    return Exhibit(name, about, uses, of, figure=curve, table=partial(_numbers, curve))


EXHIBITS = [
    listed_programs.EXHIBIT,
    _exhibit("kept", "a kept --column: of the best, and the median", "run", kept.of_run),
    _exhibit("kept", "a kept --column of the best", "study", partial(kept.of_study, "best")),
    _exhibit("median-kept", "a kept --column's median", "study", partial(kept.of_study, "median")),
]
