"""How well a generation's network predicts programs that it was not learned from."""

import math
from collections.abc import Iterator

import numpy as np

from gpgm_core.analysis.generation import Analyser
from gpgm_core.analysis.measure import Inputs, Measure, Record
from gpgm_core.analysis.tables import columns_of
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table

FOLDS = 5
_MODELS = ("network", "tree parent only", "independent positions")


class HeldOut(Record):
    """A table of log-likelihoods in bits per program, each with its standard error over folds."""

    among: list[str]
    model: list[str]
    bits: list[float]
    error: list[float]


def cross_validate(inputs: Inputs) -> HeldOut:
    """Compare the network with two simpler models, among individuals and among distinct programs.

    A held-out individual often has a clone among those that were learned from. A held-out distinct
    program never has.
    """
    analyser = inputs.analyser
    table = analyser.tabulate(inputs.population)
    rng = np.random.default_rng(analyser.seed)
    weightings = {"individuals": table.weights, "distinct programs": np.ones_like(table.weights)}

    rows = []
    for part, (among, weights) in enumerate(weightings.items()):
        if weights.sum() < FOLDS:
            continue
        by_fold = []
        for fold, tested in enumerate(_folds(weights, rng)):
            inputs.report((part + fold / FOLDS) / len(weightings))
            by_fold.append(_bits_per_program(table, weights - tested, tested, analyser))
        for model, bits in zip(_MODELS, np.transpose(by_fold), strict=True):
            error = bits.std(ddof=1) / math.sqrt(FOLDS)
            rows.append((among, model, float(bits.mean()), float(error)))
    return HeldOut.model_validate(columns_of(list(HeldOut.model_fields), rows))


def _folds(weights: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Deal the cases out at random, and yield how many of each row's cases each fold gets."""
    row_of_case = rng.permutation(np.repeat(np.arange(len(weights)), weights))
    for fold in range(FOLDS):
        yield np.bincount(row_of_case[fold::FOLDS], minlength=len(weights))


def _bits_per_program(
    table: Table, trained: np.ndarray, tested: np.ndarray, analyser: Analyser
) -> list[float]:
    """Return the mean log-likelihood of the tested cases under each of ``_MODELS``."""
    training = table.reweighted(trained)
    structures = (analyser.learn(training).edges, analyser.prototype.branches, ())
    bits = []
    for edges in structures:
        model = Model(training, edges, analyser.learning.sample_size)
        log_likelihoods = model.log_likelihood(table.rows)
        bits.append(float(log_likelihoods @ tested / tested.sum() / math.log(2)))
    return bits


MEASURE = Measure(
    name="held-out",
    about="cross-validated log-likelihood, beside simpler models",
    order=3,
    record=HeldOut,
    compute=cross_validate,
    on_demand=True,
    table=HeldOut.model_dump,
)
