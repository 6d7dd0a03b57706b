"""A chain, one stretch at a time. A stretch depends only on the settings and on where the last one ended."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.evolution.problems import Problem
from gpgm_core.mcmc import growing, moves, priors, programs
from gpgm_core.mcmc.cases import Cases
from gpgm_core.settings import Chains, TreePrior
from gpgm_core.trees.population import Population, Symbol

Trees = tuple[np.ndarray, np.ndarray, np.ndarray]


class Stretch(NamedTuple):
    """A tree is a row for each node, in prefix order: its symbol's index, and for a split its threshold's."""

    log_likelihood: np.ndarray  # for each step
    events: (
        np.ndarray
    )  # for each step: the flags ACCEPTED and CHANGED, the number of leaves, and the root's row
    trees: np.ndarray  # those of the steps that are kept, end to end
    best: np.ndarray
    state: np.ndarray


@dataclass(frozen=True, eq=False)
class Sampler:
    """Samples classification trees for cases, or expressions for a problem."""

    subject: Cases | Problem
    prior: TreePrior
    chains: Chains

    @cached_property
    def symbols(self) -> list[Symbol]:
        """A classification tree's leaf is the last, so that it is also symbol -1."""
        if isinstance(self.subject, Problem):
            return priors.expression_symbols(self.subject)
        leaf = "leaf"
        while leaf in self.subject.columns:
            leaf = f"({leaf})"
        return [*(Symbol(feature.name, 2) for feature in self.subject.features), Symbol(leaf, 0)]

    @cached_property
    def space(self) -> growing.Space:
        assert isinstance(self.subject, Cases)
        return growing.space_of(self.subject, self.prior)

    @property
    def thin(self) -> int:
        return max(1, self.chains.iterations // self.chains.kept)

    @property
    def stretch(self) -> int:
        """As many iterations as take some seconds at most."""
        if isinstance(self.subject, Problem):
            return int(np.clip(3e7 // (2000 + len(self.subject.target)), 20, 50_000))
        work = len(self._moves().powers) * (
            len(self.subject.labels) + 30 * len(self.subject.features)
        )
        return int(np.clip(2e8 // work, 20, 50_000))

    def advance(self, chain: int, span: range, state: np.ndarray | None) -> Stretch:
        seed = np.random.SeedSequence([self.chains.seed, chain, span.start]).generate_state(
            1, np.uint64
        )
        return (
            self._trees(span, state, seed)
            if isinstance(self.subject, Cases)
            else self._expressions(span, state, seed)
        )

    def whole(self, chain: int) -> list[Stretch]:
        found: list[Stretch] = []
        for span in self.chains.spans(self.stretch):
            found.append(self.advance(chain, span, found[-1].state if found else None))
        return found

    def kept(
        self, stretches: list[Stretch], burnt: bool = True
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a chain's kept trees end to end, where each starts, and the iteration of each."""
        rules = np.concatenate([stretch.trees for stretch in stretches])
        arities = np.array([symbol.arity for symbol in self.symbols])[rules[:, 0]]
        closed = np.maximum.accumulate(
            np.cumsum(1 - arities).clip(0)
        )  # how many trees have ended by each node
        starts, steps = (
            np.flatnonzero(np.diff(closed, prepend=[-1, 0])),
            np.arange(0, self.chains.iterations, self.thin),
        )
        skipped = min(int(np.searchsorted(steps, self.chains.burnt * burnt)), len(steps) - 1)
        return rules[starts[skipped] :], starts[skipped:] - starts[skipped], steps[skipped:]

    def probabilities(self, chains: Iterable[Trees], codes: np.ndarray) -> np.ndarray:
        """Average the predictions for ``codes[feature, row]`` of each chain's ``distinct`` trees."""
        total = np.sum([growing.average(*trees, self.space, codes) for trees in chains], axis=0)
        return total / total.sum(axis=1, keepdims=True)

    def distinct(self, stretches: list[Stretch]) -> Trees:
        """Return a chain's distinct kept trees end to end, where each starts, and how often each was kept."""
        rules, starts, _ = self.kept(stretches)
        found = Population.of((), [tree.tobytes() for tree in np.split(rules, starts[1:-1])])
        return found.nodes.reshape(-1, 2), found.starts // 2, found.copies.astype(float)

    def _moves(self) -> moves.Moves:
        powers = 1 / (1 + 0.2 * np.arange(1 if self.chains.plain else self.chains.temperatures))
        return moves.Moves(self.chains.proposal == "sequential", not self.chains.plain, powers)

    def _trees(self, span: range, state: np.ndarray | None, seed: np.ndarray) -> Stretch:
        """The state is a tree for each temperature, filled up with the script for a fresh draw."""
        chosen, most = self._moves(), 2 * (len(self.space.labels) // self.space.min_leaf) + 1
        rules = np.full((len(chosen.powers), most, 2), growing.DRAW_ALL, np.int32)
        if state is not None:
            rules[:, : state.shape[1]] = state
        sizes = (rules[:, :, 0] != growing.DRAW_ALL).sum(axis=1)
        trace, events, trees, best = moves.run(
            self.space, chosen, rules, sizes, span.start, len(span), self.thin, seed
        )
        rules[np.arange(most) >= sizes[:, None]] = growing.DRAW_ALL
        return Stretch(trace, events, trees, best, rules[:, : sizes.max()])

    def _expressions(self, span: range, state: np.ndarray | None, seed: np.ndarray) -> Stretch:
        assert isinstance(self.subject, Problem)
        code = {symbol.name: at for at, symbol in enumerate(self.symbols)}

        def rows(model: Any) -> list[tuple[int, int]]:
            return (
                [(code[model], 0)]
                if isinstance(model, str)
                else [(code[model[0]], 0), *(row for part in model[1:] for row in rows(part))]
            )

        choices = () if state is None else state.tolist()
        chain = programs.Chain(
            *priors.expression_prior(self.subject, self.prior),
            self.chains.proposal,
            Random(int(seed[0])),
            choices,
        )
        last, trace, events, trees = chain.model, [], [], []
        tree = best = rows(last)
        highest, leaves = -np.inf, sum(not self.symbols[at].arity for at, _ in tree)
        for number in span:
            model, level, accepted = chain.step()
            if changed := model != last:
                last, tree = model, rows(model)
                leaves = sum(not self.symbols[at].arity for at, _ in tree)
            if level > highest:
                highest, best = level, tree
            trace.append(level)
            events.append((moves.ACCEPTED * accepted + moves.CHANGED * changed, leaves, *tree[0]))
            trees += tree * (number % self.thin == 0)
        return Stretch(
            np.array(trace),
            np.array(events, np.int32),
            np.array(trees, np.int32).reshape(-1, 2),
            np.array(best, np.int32),
            np.array(chain.choices),
        )
