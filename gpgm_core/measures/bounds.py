"""A score that no network for a generation can exceed."""

from gpgm_core.analysis.measure import Inputs, Measure, Record
from gpgm_core.networks.learn import learn

SECONDS = 30


class Bound(Record):
    bound: float


def upper_bound(inputs: Inputs) -> Bound:
    analyser = inputs.analyser
    table = analyser.tabulate(inputs.population)
    learning = analyser.learning.model_copy(update={"search": "memetic"})
    network = learn(table, learning, analyser.seed, certify=SECONDS)
    assert network.bound is not None
    return Bound(bound=network.bound)


MEASURE = Measure(
    name="bounds",
    about="an upper bound on the score",
    order=1,
    record=Bound,
    compute=upper_bound,
    on_demand=True,
)
