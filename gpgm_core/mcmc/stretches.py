"""Running a chain one stretch at a time.

A stretch depends only on the settings and on the state in which the one before it ended.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.evolution.problems import Problem
from gpgm_core.mcmc import columns, expressions, programs, tempering
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.forests import Forest, forest_of
from gpgm_core.mcmc.moves import USUAL_LOTS, Moves
from gpgm_core.mcmc.records import ACCEPTED, CHANGED, SYMBOL, Stretch
from gpgm_core.mcmc.space import Space, space_of
from gpgm_core.settings import Chains, TreePrior, Warn
from gpgm_core.trees.population import Population, Symbol

# A stretch should take some seconds at most. Its work is counted in rows of the table.
_TREE_WORK = 2e8
_WORK_OF_A_FEATURE = 30
_EXPRESSION_WORK = 3e7
_WORK_OF_AN_EXPRESSION = 2000
_SHORTEST_STRETCH = 20
_LONGEST_STRETCH = 50_000

# The kept trees of all chains have no more nodes than this, even if each is as large as the table
# allows. A node counts once for every ten classes, as a leaf holds a number for each class.
MAX_KEPT_NODES = 50_000_000
_CLASSES_OF_A_NODE = 10
_FEWEST_KEPT = 10

# The temperatures are 1, 1.2, 1.4 and so on.
_TEMPERATURE_GAP = 0.2


class KeptTrees(NamedTuple):
    """The trees that were kept of one chain.

    Attributes:
        rules: The trees, end to end.
        starts: Where each tree starts in ``rules``, and where the last one ends.
        steps: The iteration of each tree.
    """

    rules: np.ndarray
    starts: np.ndarray
    steps: np.ndarray


class DistinctTrees(NamedTuple):
    """The trees that were kept of one chain, each only once.

    Attributes:
        rules: The trees, end to end.
        starts: Where each tree starts in ``rules``, and where the last one ends.
        copies: How often each tree was kept.
    """

    rules: np.ndarray
    starts: np.ndarray
    copies: np.ndarray


@dataclass(frozen=True, eq=False)
class Sampler:
    """Samples classification or regression trees for cases, or expressions for a problem.

    A pickled classifier holds one of these, so its module, name and attributes must stay.

    Attributes:
        thinning: The number of iterations from one kept tree to the next, if the settings alone
            do not decide it. ``bounded`` sets it.
    """

    subject: Cases | Problem
    prior: TreePrior
    chains: Chains
    thinning: int | None = None

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The symbols of the trees. For cases, the leaf is last, so it is symbol -1."""
        if isinstance(self.subject, Problem):
            return expressions.expression_symbols(self.subject)
        leaf_name = "leaf"
        while leaf_name in self.subject.columns:
            leaf_name = f"({leaf_name})"
        splits = [Symbol(feature.name, 2) for feature in self.subject.features]
        return [*splits, Symbol(leaf_name, 0)]

    def symbol_indices(self, rules: np.ndarray) -> np.ndarray:
        """Return the index into ``symbols`` of each of these stored rules."""
        stored = rules[..., SYMBOL]
        if isinstance(self.subject, Problem):
            return stored
        leaf = len(self.symbols) - 1
        indices = np.append(columns.column_features(self.subject), leaf)
        return indices.astype(np.int32)[stored]

    @cached_property
    def space(self) -> Space:
        assert isinstance(self.subject, Cases)
        return space_of(self.subject, self.prior)

    @property
    def thin(self) -> int:
        """The number of iterations from one kept tree to the next."""
        return self.thinning or max(1, self.chains.iterations // self.chains.kept)

    def bounded(self) -> "Sampler":
        """Return a sampler that keeps few enough trees to stay within MAX_KEPT_NODES."""
        if isinstance(self.subject, Problem):
            return self
        most_nodes = 2 * (len(self.subject.labels) // self.prior.min_leaf) + 1
        node_cost = max(1, math.ceil(len(self.subject.classes) / _CLASSES_OF_A_NODE))
        most_trees = MAX_KEPT_NODES // (most_nodes * node_cost * self.chains.chains)
        least_thin = math.ceil(self.chains.iterations / max(most_trees, _FEWEST_KEPT))
        return replace(self, thinning=max(self.thin, least_thin))

    def warn_of_fewer_kept(self, values: Mapping[str, Any], warn: Warn) -> None:
        """Warn if the setting ``kept`` is given in ``values``, and the bound overrules it."""
        n_kept = math.ceil(self.chains.iterations / self.bounded().thin)
        n_asked = min(self.chains.kept, self.chains.iterations)
        if values.get("kept") is not None and n_kept < n_asked:
            warn(
                f"Each chain keeps {n_kept:,} trees and not {self.chains.kept:,}, because the kept "
                f"trees may have {MAX_KEPT_NODES:,} nodes in all, and this table allows large "
                "ones. To keep more, raise the least leaf size or run fewer chains."
            )

    def doubled(self) -> "Sampler":
        """Return the sampler whose chains are twice as long, and keep as many trees."""
        chains = self.chains.model_copy(update={"iterations": 2 * self.chains.iterations})
        return replace(self, chains=chains, thinning=2 * self.thin)

    @property
    def stretch(self) -> int:
        """The number of iterations in a stretch."""
        if isinstance(self.subject, Problem):
            step_work = _WORK_OF_AN_EXPRESSION + len(self.subject.target)
            iterations = _EXPRESSION_WORK // step_work
        else:
            move_work = len(self.subject.labels) + _WORK_OF_A_FEATURE * len(self.subject.features)
            step_work = len(self._moves().powers) * move_work
            iterations = _TREE_WORK // step_work
        return int(np.clip(iterations, _SHORTEST_STRETCH, _LONGEST_STRETCH))

    def advance(self, chain: int, span: range, state: np.ndarray | None) -> Stretch:
        """Run these iterations of a chain, from the state of its previous stretch if it has one."""
        seeds = np.random.SeedSequence([self.chains.seed, chain, span.start])
        seed = seeds.generate_state(1, np.uint64)
        if isinstance(self.subject, Cases):
            return tempering.advance(self.space, self._moves(), span, self.thin, state, seed)
        prior, log_likelihood = expressions.expression_prior(self.subject, self.prior)
        rng = Random(int(seed[0]))
        choices = () if state is None else state.tolist()
        resumed = programs.Chain(prior, log_likelihood, self.chains.proposal, rng, choices)
        return self._record_expressions(resumed, span)

    def whole(self, chain: int) -> list[Stretch]:
        """Run a chain from its start to its end."""
        stretches = []
        state = None
        for span in self.chains.spans(self.stretch):
            stretch = self.advance(chain, span, state)
            stretches.append(stretch)
            state = stretch.state
        return stretches

    def second_half(self, chain: int, first_half: list[Stretch]) -> list[Stretch]:
        """Go on with a chain of the sampler that was ``doubled``, and return the whole of it."""
        stretches = []
        n_trees = 0
        for stretch in first_half:
            sizes = np.diff(self._tree_starts(stretch.trees))
            is_even = (n_trees + np.arange(len(sizes))) % 2 == 0
            stretches.append(stretch._replace(trees=stretch.trees[np.repeat(is_even, sizes)]))
            n_trees += len(sizes)
        end = self.chains.iterations
        for start in range(end // 2, end, self.stretch):
            span = range(start, min(start + self.stretch, end))
            stretches.append(self.advance(chain, span, stretches[-1].state))
        return stretches

    def kept(self, stretches: list[Stretch], burnt: bool = True) -> KeptTrees:
        """Return a chain's kept trees. If ``burnt``, those of the burn-in are left out."""
        rules = np.concatenate([stretch.trees for stretch in stretches])
        starts = self._tree_starts(rules)
        steps = np.arange(0, self.chains.iterations, self.thin)
        first_step = self.chains.burnt if burnt else 0
        n_early = int(np.searchsorted(steps, first_step))
        n_skipped = min(n_early, len(steps) - 1)  # At least one tree remains.
        first_node = starts[n_skipped]
        return KeptTrees(rules[first_node:], starts[n_skipped:] - first_node, steps[n_skipped:])

    def distinct(self, stretches: list[Stretch]) -> DistinctTrees:
        """Return the different trees that were kept of a chain after its burn-in."""
        kept = self.kept(stretches)
        trees = np.split(kept.rules, kept.starts[1:-1])
        # A population merges equal programs. It takes each of a rule's two numbers for a node.
        merged = Population.of((), [tree.tobytes() for tree in trees])
        return DistinctTrees(
            rules=merged.nodes.reshape(-1, 2),
            starts=merged.starts // 2,
            copies=merged.copies.astype(float),
        )

    def forest(self, chains: Iterable[list[Stretch]]) -> Forest:
        """Return the trees that these chains kept after their burn-in, ready to predict."""
        assert isinstance(self.subject, Cases)
        return forest_of(self.subject, map(self.distinct, chains))

    def _moves(self) -> Moves:
        n_temperatures = 1 if self.chains.plain else self.chains.temperatures
        temperatures = 1 + _TEMPERATURE_GAP * np.arange(n_temperatures)
        return Moves(
            sequential=self.chains.proposal == "sequential",
            local=not self.chains.plain,
            lots=np.array(USUAL_LOTS),
            powers=1 / temperatures,
        )

    def _tree_starts(self, rules: np.ndarray) -> np.ndarray:
        """Return where each of several trees starts in ``rules``, and where the last one ends.

        The sum of 1 - arity over a tree's nodes is 1, and first gets there at its last node. So the
        highest running sum so far is the number of trees that have ended.
        """
        symbol_arities = np.array([symbol.arity for symbol in self.symbols])
        arities = symbol_arities[self.symbol_indices(rules)]
        running_sum = np.cumsum(1 - arities)
        n_ended = np.maximum.accumulate(running_sum.clip(0))
        last_nodes = np.flatnonzero(np.diff(n_ended, prepend=0))
        return np.concatenate([[0], last_nodes + 1])

    def _record_expressions(self, chain: programs.Chain, span: range) -> Stretch:
        """Take these steps of a chain over expressions. Its state is its choices."""
        indices = {symbol.name: index for index, symbol in enumerate(self.symbols)}
        expression = chain.model
        tree = _rules_of(expression, indices)
        n_leaves = self._count_leaves(tree)
        best = tree
        highest = -np.inf
        log_likelihoods = []
        events = []
        kept = []
        for number in span:
            step = chain.step()
            flags = ACCEPTED if step.accepted else 0
            if step.model != expression:
                flags |= CHANGED
                expression = step.model
                tree = _rules_of(expression, indices)
                n_leaves = self._count_leaves(tree)
            if step.log_likelihood > highest:
                highest = step.log_likelihood
                best = tree
            root_symbol, root_threshold = tree[0]
            log_likelihoods.append(step.log_likelihood)
            events.append((flags, n_leaves, root_symbol, root_threshold))
            if number % self.thin == 0:
                kept.extend(tree)
        return Stretch(
            log_likelihood=np.array(log_likelihoods),
            events=np.array(events, np.int32),
            trees=np.array(kept, np.int32).reshape(-1, 2),
            best=np.array(best, np.int32),
            state=np.array(chain.choices),
        )

    def _count_leaves(self, tree: list[tuple[int, int]]) -> int:
        arities = [self.symbols[symbol].arity for symbol, _ in tree]
        return arities.count(0)


def _rules_of(expression: expressions.Expression, indices: dict[str, int]) -> list[tuple[int, int]]:
    """Return each node's symbol in prefix order, with 0 in the place of a threshold."""
    if isinstance(expression, str):
        return [(indices[expression], 0)]
    function, *arguments = expression
    rules = [(indices[function], 0)]
    for argument in arguments:
        rules.extend(_rules_of(argument, indices))
    return rules
