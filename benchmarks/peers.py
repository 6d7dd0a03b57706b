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
    rows = prototype.align(population)[population.members]
    columns = {}
    for position, labels in enumerate(prototype.labels):
        columns[f"n{position + 1}"] = pd.Categorical.from_codes(rows[:, position], labels)
    return pd.DataFrame(columns)


def rescore(frame: pd.DataFrame, edges: list[tuple[str, str]]) -> float:
    """Score any library's network with pybnesian, which also refuses a cycle."""
    return pybnesian.BDe(frame, 1).score(pybnesian.DiscreteBN(list(frame), edges))


def with_pybnesian(frame: pd.DataFrame) -> Learner:
    operators = pybnesian.ArcOperatorSet()
    score = pybnesian.BDe(frame, 1)
    start = pybnesian.DiscreteBN(list(frame))

    def learn() -> list[tuple[str, str]]:
        search = pybnesian.GreedyHillClimbing()
        return search.estimate(operators, score, start, max_indegree=3).arcs()

    return learn


def with_pyagrum(frame: pd.DataFrame) -> Learner:
    template = pyagrum.BayesNet()
    for name, column in frame.items():
        labels = [f"s{code}" for code in range(len(column.cat.categories))]
        template.add(pyagrum.LabelizedVariable(name, name, labels))
    relabelled = frame.apply(lambda column: "s" + column.cat.codes.astype(str))
    learner = pyagrum.BNLearner(relabelled, template)
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    learner.useNoPrior()
    learner.setMaxIndegree(3)

    def learn() -> list[tuple[str, str]]:
        arcs = learner.learnDAG().arcs()
        return [(learner.nameFromId(source), learner.nameFromId(target)) for source, target in arcs]

    return learn


def with_pgmpy(frame: pd.DataFrame) -> Learner:
    warnings.simplefilter("ignore", FutureWarning)
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    from pgmpy.estimators import BDeu, HillClimbSearch

    states = {name: list(column.cat.categories) for name, column in frame.items()}
    search = HillClimbSearch(frame, state_names=states)
    score = BDeu(frame, 1, state_names=states)
    return lambda: list(search.estimate(score, max_indegree=3, show_progress=False).edges())
