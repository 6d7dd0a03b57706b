"""What a generation's twins show: the edges that fitness favours, and the code that is inert."""

from gpgm_core.analysis.measure import Column, Inputs, Measure, Record
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.trees.paths import FITNESS, Pair
from gpgm_core.twins.favoured import Verdict, judge
from gpgm_core.twins.inert import InertCode
from gpgm_core.twins.limits import Limit
from gpgm_core.twins.pool import MOST_GENERATIONS, Pool

_TABLE_COLUMNS = ("first", "second", "favoured", "z", "twin_sets", "first_symbol", "second_symbol")


class Twins(Record):
    """What twins show about one generation.

    Attributes:
        verdicts: One for each edge between two positions that is beyond shape. This is None if no
            twins could be compared.
        inert: The inert share of all nodes, where it is known.
        inert_by_position: The same for each position. It is empty if inert code cannot be found.
        limits: Why less can be said than usual.
    """

    verdicts: list[Verdict] | None = None
    inert: float | None = None
    inert_by_position: list[float | None] = []  # noqa: RUF012
    limits: list[Limit] = []  # noqa: RUF012

    @property
    def favoured(self) -> int | None:
        """The number of favoured edges."""
        if self.verdicts is None:
            return None
        return sum(verdict.favoured is True for verdict in self.verdicts)

    @property
    def undecided(self) -> int | None:
        """The number of edges beyond shape that have too few twins."""
        if self.verdicts is None:
            return None
        return sum(verdict.favoured is None for verdict in self.verdicts)

    @property
    def twin_limits(self) -> str:
        return "; ".join(self.limits)

    def verdict_on(self, pair: Pair) -> Verdict | None:
        return next((verdict for verdict in self.verdicts or () if verdict.pair == pair), None)

    def is_favoured(self, pair: Pair) -> bool | None:
        """Return None for an edge that was not tested, or that has too few twins."""
        verdict = self.verdict_on(pair)
        return verdict.favoured if verdict else None

    def inert_share(self, position: int) -> float | None:
        return self.inert_by_position[position] if self.inert_by_position else None


def compare_twins(inputs: Inputs) -> Twins:
    """Twins come from whole generations, even if the run analyses only a part of each.

    In a part that is chosen by fitness, the common pairings would be the fit ones by construction.
    """
    analyser = inputs.analyser
    prototype = analyser.prototype
    if analyser.cut_by_fitness:
        return Twins(limits=[Limit.BANDS])
    if not inputs.window[-1].has_fitness:
        return Twins(limits=[Limit.NO_FITNESS])

    assert inputs.result is not None
    beyond_shape = sorted(edge.pair for edge in inputs.result.edges if edge.beyond_shape)
    pairs = [pair for pair in beyond_shape if prototype.paths[pair[1]] != FITNESS]
    pool = Pool.of(inputs.window, prototype, analyser.higher_is_better)
    verdicts = judge(pool, pairs)

    inert = InertCode(pool)
    if not inert.can_be_found:
        return Twins(verdicts=verdicts, limits=inert.limits)
    return Twins(
        verdicts=verdicts,
        inert=inert.overall(),
        inert_by_position=inert.by_position(),
        limits=inert.limits,
    )


def _table(twins: Twins) -> Columns:
    rows = []
    for verdict in twins.verdicts or ():
        first, second = verdict.pair
        evidence = verdict.favoured, verdict.z, verdict.sets
        rows.append((first + 1, second + 1, *evidence, *verdict.pairing))
    return columns_of(_TABLE_COLUMNS, rows)


FAVOURED = Column("favoured", "Favoured edges", "Edges", "favoured")
UNDECIDED = Column("undecided", "Edges with not enough evidence", "Edges", "undecided")
INERT = Column("inert", "Inert code", "Share of nodes", "inert")
MEASURE = Measure(
    name="twins",
    about="the evidence from twins on each edge beyond shape",
    order=4,
    record=Twins,
    compute=compare_twins,
    window=MOST_GENERATIONS,
    needs_network=True,
    columns=(FAVOURED, UNDECIDED, INERT),
    text_columns=("twin_limits",),
    edge_columns={"favoured": Twins.is_favoured},
    position_columns={"inert": Twins.inert_share},
    table=_table,
)
