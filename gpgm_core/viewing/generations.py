"""A stored generation, ready for questions. The last few are kept, as a page asks many."""

from functools import lru_cache

from gpgm_core.analysis.aligned import AlignedPopulation
from gpgm_core.measures import stability as stability_measure
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table
from gpgm_core.trees.paths import Pair
from gpgm_core.workspace.measuring import known_record
from gpgm_core.workspace.run import Run


@lru_cache(maxsize=4)
def aligned(run: Run, generation: int) -> AlignedPopulation:
    """Return the individuals that a generation's network was learned from."""
    population = run.analyser.focused(run.population(generation))
    return AlignedPopulation(population, run.prototype, run.outline.higher_is_better)


@lru_cache(maxsize=4)
def model(run: Run, generation: int) -> Model:
    """Return a generation's network with its probability tables."""
    programs = aligned(run, generation)
    states = [len(declared) for declared in run.prototype.states]
    table = Table.of(programs.rows, states, programs.population.copies)
    arrows = [(edge.source, edge.target) for edge in run.result(generation).edges]
    return Model(table, arrows, run.analyser.learning.sample_size)


def stability(run: Run, generation: int) -> dict[Pair, float] | None:
    """Return the share of bootstrap resamples that had each edge, if that has been computed."""
    record = known_record(run, stability_measure.MEASURE, generation)
    return record.by_pair() if record else None
