"""What a generation's network says about every position, once a view has fixed some."""

from functools import lru_cache
from typing import NamedTuple

from gpgm_core.analysis import queries
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import GpgmError
from gpgm_core.networks.inference import Answer, infer
from gpgm_core.viewing.generations import aligned, model
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


class Query(NamedTuple):
    given: dict[int, int]  # a state for each fixed position
    before: Answer
    after: Answer
    individuals: int  # how many of the real ones fit what is given

    @property
    def how(self) -> str:
        """Whether the answers are exact or estimated, in words."""
        return queries.how(self.before, self.after)

    @property
    def remark(self) -> str:
        return f"{self.how}; {self.individuals:,} real individuals fit"


def query(run: Run, view: View) -> Query:
    if not view.given:
        raise GpgmError("Fix some positions with --given, as in 2=+,3=x.")
    generation = run.result(view.generation).generation
    given = queries.evidence_in(view.given, run.prototype)
    individuals = queries.matching(aligned(run, generation), given)
    before = _answer(run, generation, ())
    after = _answer(run, generation, tuple(sorted(given.items())))
    return Query(given, before, after, individuals)


@lru_cache(maxsize=256)
def _answer(run: Run, generation: int, given: tuple[tuple[int, int], ...]) -> Answer:
    return infer(model(run, generation), dict(given))


def query_table(run: Run, view: View) -> Columns:
    answered = query(run, view)
    rows = []
    for position, labels in enumerate(run.prototype.labels):
        before = answered.before.marginals[position].tolist()
        after = answered.after.marginals[position].tolist()
        for state, label in enumerate(labels):
            chances = before[state], after[state]
            rows.append((position + 1, label, *chances, answered.how, answered.individuals))
    return columns_of(("position", "symbol", "before", "after", "method", "individuals"), rows)
