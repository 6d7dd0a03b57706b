"""MCMC over any prior that is written as a Python function of a context.

A step picks one draw, discards a zone from there, and runs the function again. A draw after the zone keeps its
outcome only if its address, options and weights are as before. That rule reads the same both ways, so independence
is detected rather than trusted, and a step is accepted with N(T)/N(T') times the likelihood ratio for any prior.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from gpgm_core.errors import GpgmError
from gpgm_core.mcmc.draws import (
    Address,
    Choose,
    Distribution,
    Draws,
    LogLikelihood,
    Prior,
    TooLong,
    checked,
    hashable,
)

_FIRST_TRIES = 1000

ZONES: dict[
    str, Callable[[Address, Address], bool]
] = {  # whether an address is discarded, given the one picked
    "branch": lambda at, picked: at >= picked and at[: len(picked) - 1] == picked[:-1],
    "sequential": lambda at, picked: at >= picked,
    "site": lambda at, picked: at == picked,
}


class Step(NamedTuple):
    model: Any
    log_likelihood: float
    accepted: bool


class Chain:
    """``choices`` is its whole state, from which another chain can go on."""

    def __init__(
        self,
        prior: Prior,
        log_likelihood: LogLikelihood,
        proposal: str,
        rng: Random,
        choices: Sequence[int] = (),
    ) -> None:
        if proposal not in ZONES:
            raise GpgmError(f"The proposal should be one of {', '.join(ZONES)} (got {proposal!r}).")
        self.forced = 0  # draws outside the zone that had to be made again
        self._prior, self._zone, self._rng = prior, ZONES[proposal], rng
        self._score = lru_cache(maxsize=2**16)(log_likelihood)
        known = iter(choices)
        for _ in range(_FIRST_TRIES):
            self._trace, self.model, self._level = self._run(
                (lambda *_: next(known)) if choices else self._fresh
            )
            if math.isfinite(self._level):
                return
        raise GpgmError(
            f"None of {_FIRST_TRIES:,} draws from the prior ended with a finite log-likelihood."
        )

    @property
    def choices(self) -> list[int]:
        return [index for _, index in self._trace.values()]

    def step(self) -> Step:
        old, accepted = self._trace, False
        if old:
            picked = list(old)[int(self._rng.random() * len(old))]

            def choose(address: Address, distribution: Distribution) -> int:
                if address in old and not self._zone(address, picked):
                    # Before the picked draw, only the options' identities can differ.
                    if address < picked or _same(old[address][0], distribution):
                        return old[address][1]
                    self.forced += 1
                return self._fresh(address, distribution)

            trace, model, level = self._run(choose)
            if math.isfinite(level) and self._rng.random() < _odds(len(old), len(trace)) * math.exp(
                min(level - self._level, 50)
            ):
                self._trace, self.model, self._level, accepted = trace, model, level, True
        return Step(self.model, self._level, accepted)

    def _run(self, choose: Choose) -> tuple[dict[Address, tuple[Distribution, int]], Any, float]:
        draws = Draws(choose)
        try:
            model = self._prior(draws)
        except (TooLong, RecursionError):
            return {}, None, -math.inf
        return draws._trace, model, self._score(hashable(model))

    def _fresh(self, _address: Address, distribution: Distribution) -> int:
        options, weights = checked(distribution)
        return (
            int(self._rng.random() * len(options))
            if weights is None
            else self._rng.choices(range(len(options)), weights)[0]
        )


@dataclass(frozen=True)
class Posterior:
    """What ``sample`` found, after dropping the first fifth of each chain.

    Attributes:
        shares: Each model's share of the steps, commonest first.
        r_hat, effective_size: Of the log-likelihood or of being in the commonest model, whichever is worse. An
            R-hat above 1.05 says that the chains disagree.
        accepted: The share of steps that were accepted.
        forced_redraws: Draws that had to be made again because they depend on the part that changed. With the
            branch proposal, 0 says that the prior's branches are independent.
    """

    shares: dict[Any, float]
    r_hat: float
    effective_size: float
    accepted: float
    forced_redraws: int


def sample(
    prior: Prior,
    log_likelihood: LogLikelihood,
    steps: int = 100_000,
    chains: int = 4,
    seed: int = 0,
    proposal: str = "branch",
) -> Posterior:
    """Sample models from ``prior(g)`` times the likelihood. The proposal is "branch", "sequential" or "site".

    A model whose log-likelihood is not finite, or that takes over 10,000 draws, is rejected.
    """
    from gpgm_core.mcmc.diagnostics import worst_mixing

    if steps < 10 or chains < 1:
        raise GpgmError("Sampling needs 10 steps and one chain, or more.")
    counts: Counter[Any] = Counter()
    traces, visited, accepted, forced = [], [], 0, 0
    for number in range(chains):
        chain = Chain(prior, log_likelihood, proposal, Random(f"{seed} {number}"))
        models, trace, taken = zip(*[chain.step() for _ in range(steps)][steps // 5 :], strict=True)
        counts.update(models)
        traces.append(trace)
        visited.append(models)
        accepted, forced = accepted + sum(taken), forced + chain.forced
    total, ((commonest, _),) = counts.total(), counts.most_common(1)
    r_hat, effective_size = worst_mixing(
        traces, [[model == commonest for model in models] for models in visited]
    )
    return Posterior(
        {model: count / total for model, count in counts.most_common()},
        r_hat,
        effective_size,
        accepted / total,
        forced,
    )


def _same(first: Distribution, second: Distribution) -> bool:
    try:
        return first == second
    except ValueError:  # arrays among the options
        return False


def _odds(points: int, new_points: int) -> float:
    """The chance of picking the same draw on the way back, against that of picking it now."""
    return points / new_points
