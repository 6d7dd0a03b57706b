"""How often each edge returns when the network is learned from resampled individuals."""

from collections import Counter
from typing import Any

import numpy as np
from pydantic import SerializerFunctionWrapHandler, model_serializer

from gpgm_core.analysis.measure import Inputs, Measure, Options, Record
from gpgm_core.analysis.tables import Columns
from gpgm_core.trees.paths import Pair

RESAMPLES = 50


class Stability(Record):
    """A table with a row for each pair of positions, by their numbers from 1."""

    first: list[int]
    second: list[int]
    stability: list[float]
    resamples: list[int]
    total: int = 0  # of resamples, which a table with no rows cannot give

    @property
    def is_complete(self) -> bool:
        """A record with rows is stored without its total, as each row gives that."""
        return True

    @model_serializer(mode="wrap")
    def _with_total_if_empty(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields: dict[str, Any] = serialize(self)
        if self.resamples:
            fields.pop("total", None)
        return fields

    def table(self) -> Columns:
        return self.model_dump(exclude={"total"})

    def by_pair(self) -> dict[Pair, float]:
        """Return the share of the resamples in which each pair of positions has an edge."""
        rows = zip(self.first, self.second, self.stability, strict=True)
        return {(first - 1, second - 1): share for first, second, share in rows}


def bootstrap(inputs: Inputs) -> Stability:
    """Draw the individuals again with replacement, many times, and learn a network from each draw.

    Pairs with a constant position are left out: their edges are ties, which return every time.
    """
    analyser = inputs.analyser
    resamples = inputs.options.get("resamples") or RESAMPLES
    table = analyser.tabulate(inputs.population)
    varies = np.ptp(table.rows, axis=0) > 0
    rng = np.random.default_rng(analyser.seed)

    returns: Counter[Pair] = Counter()
    for done in range(resamples):
        inputs.report(done / resamples)
        weights = rng.multinomial(table.total, table.weights / table.total)
        for source, target in analyser.learn(table.reweighted(weights)).edges:
            if varies[source] and varies[target]:
                returns[min(source, target), max(source, target)] += 1

    pairs = sorted(returns)
    return Stability(
        first=[first + 1 for first, _ in pairs],
        second=[second + 1 for _, second in pairs],
        stability=[returns[pair] / resamples for pair in pairs],
        resamples=[resamples] * len(pairs),
        total=resamples,
    )


def has_enough_resamples(record: Stability, options: Options) -> bool:
    wanted = options.get("resamples") or RESAMPLES
    return min(record.resamples, default=record.total) >= wanted


MEASURE = Measure(
    name="stability",
    about="how often each edge returns over bootstrap --resamples",
    order=2,
    record=Stability,
    compute=bootstrap,
    on_demand=True,
    table=Stability.table,
    satisfies=has_enough_resamples,
)
