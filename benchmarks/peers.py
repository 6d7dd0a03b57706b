"""Other libraries' hill climbing, with BDeu (sample size 1) and at most three parents.

Each takes a DataFrame of categories, prepares its input untimed, and returns the call that learns
the edges on one thread.
"""

import logging
import warnings
from collections.abc import Callable

import pandas as pd
import pyagrum
import pybnesian

from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.population import Population
from gpgm_core.trees.positions import full_prototype

Learner = Callable[[], list[tuple[str, str]]]


def as_frame(population: Population) -> pd.DataFrame:
    """Align a population to the paper's tree, with a row for each individual."""
    prototype = full_prototype(Alphabet(pagie_2d().symbols), 5, 63)
    columns = zip(prototype.align(population)[population.members].T, prototype.labels, strict=True)
    return pd.DataFrame(
        {f"n{at}": pd.Categorical.from_codes(*column) for at, column in enumerate(columns, 1)}
    )


def rescore(frame: pd.DataFrame, edges: list[tuple[str, str]]) -> float:
    """Score any library's network with pybnesian, which also refuses a cycle."""
    return pybnesian.BDe(frame, 1).score(pybnesian.DiscreteBN(list(frame), edges))


def with_pybnesian(frame: pd.DataFrame) -> Learner:
    operators, score, start = (
        pybnesian.ArcOperatorSet(),
        pybnesian.BDe(frame, 1),
        pybnesian.DiscreteBN(list(frame)),
    )
    return lambda: (
        pybnesian.GreedyHillClimbing().estimate(operators, score, start, max_indegree=3).arcs()
    )


def with_pyagrum(frame: pd.DataFrame) -> Learner:
    template = pyagrum.BayesNet()
    for name, column in frame.items():
        template.add(
            pyagrum.LabelizedVariable(
                name, name, [f"s{at}" for at in range(len(column.cat.categories))]
            )
        )
    learner = pyagrum.BNLearner(
        frame.apply(lambda column: "s" + column.cat.codes.astype(str)), template
    )
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    learner.useNoPrior()
    learner.setMaxIndegree(3)
    return lambda: [
        (learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()
    ]


def with_pgmpy(frame: pd.DataFrame) -> Learner:
    warnings.simplefilter("ignore", FutureWarning)
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    from pgmpy.estimators import BDeu, HillClimbSearch

    states = {name: list(column.cat.categories) for name, column in frame.items()}
    search, score = HillClimbSearch(frame, state_names=states), BDeu(frame, 1, state_names=states)
    return lambda: list(search.estimate(score, max_indegree=3, show_progress=False).edges())
