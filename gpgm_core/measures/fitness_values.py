"""How many different fitness values a generation has.

Many programs with few values are mostly variants that behave alike, which is the mark of a stall.
"""

import numpy as np

from gpgm_core.analysis.measure import Column, Inputs, Measure, Record
from gpgm_core.twins.fitness import levels_of


class FitnessValues(Record):
    distinct_fitness: int | None


def count_values(inputs: Inputs) -> FitnessValues:
    """Values that differ only by rounding count as one."""
    fitness = inputs.population.fitness
    known = fitness[~np.isnan(fitness)]
    if not len(known):
        return FitnessValues(distinct_fitness=None)
    return FitnessValues(distinct_fitness=levels_of(known).max() + 1)


COLUMN = Column("distinct_fitness", "Distinct fitness values", "Values", "distinct-fitness")
MEASURE = Measure(
    name="fitness-values",
    about="the number of different fitness values",
    order=5,
    record=FitnessValues,
    compute=count_values,
    columns=(COLUMN,),
)
