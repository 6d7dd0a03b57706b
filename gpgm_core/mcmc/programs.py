"""MCMC over any prior that is written as a Python function of its ``Draws``.

A step picks one draw, discards a *zone* of draws from there, and runs the function again. A draw
after the zone keeps its outcome only if its address, options and weights are as before. That rule
is the same for the step back, so the independence of branches is detected rather than trusted. For
any prior, a step is then accepted with the likelihood ratio times N(T)/N(T'), where N counts the
draws of a run.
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
    Trace,
    checked,
    hashable,
)

_FIRST_TRIES = 1000
_CACHE_SIZE = 2**16
_LEAST_STEPS = 10
_BURN_IN_DIVISOR = 5  # The first fifth of a chain is dropped.
_MOST_LOG_GAIN = 50  # A greater gain is accepted just as surely, and could overflow.


def _in_rest_of_branch(address: Address, picked: Address) -> bool:
    branch = picked[:-1]
    return address >= picked and address[: len(branch)] == branch


def _in_rest_of_run(address: Address, picked: Address) -> bool:
    return address >= picked


def _is_picked(address: Address, picked: Address) -> bool:
    return address == picked


# For each proposal, whether the draw at an address is discarded along with the picked one.
ZONES: dict[str, Callable[[Address, Address], bool]] = {
    "branch": _in_rest_of_branch,
    "sequential": _in_rest_of_run,
    "site": _is_picked,
}


class Step(NamedTuple):
    """Where a chain is after a step, and whether the step's proposal was accepted."""

    model: Any
    log_likelihood: float
    accepted: bool


class Chain:
    """One Markov chain over the runs of a prior.

    It starts with a draw from the prior, or goes on from the ``choices`` of another chain.

    Attributes:
        model: What the prior returned in the present run.
        forced_redraws: How many draws outside the zone have had to be made again.
    """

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
        self.forced_redraws = 0
        self._prior = prior
        self._in_zone = ZONES[proposal]
        self._rng = rng
        self._log_likelihood_of = lru_cache(maxsize=_CACHE_SIZE)(log_likelihood)
        choose = _replaying(choices) if choices else self._draw
        for _ in range(_FIRST_TRIES):
            self._trace, self.model, self._log_likelihood = self._run(choose)
            if math.isfinite(self._log_likelihood):
                return
        raise GpgmError(
            f"None of {_FIRST_TRIES:,} draws from the prior ended with a finite log-likelihood."
        )

    @property
    def choices(self) -> list[int]:
        """The index that each draw of the present run chose. This is the chain's whole state."""
        return [index for _, index in self._trace.values()]

    def step(self) -> Step:
        """Propose another run of the prior, and move to it if it is accepted."""
        if not self._trace:
            return Step(self.model, self._log_likelihood, False)
        addresses = list(self._trace)
        picked = addresses[int(self._rng.random() * len(addresses))]
        trace, model, log_likelihood = self._run(self._redrawing_from(picked))
        accepted = self._accepts(trace, log_likelihood)
        if accepted:
            self._trace = trace
            self.model = model
            self._log_likelihood = log_likelihood
        return Step(self.model, self._log_likelihood, accepted)

    def _redrawing_from(self, picked: Address) -> Choose:
        """Return a chooser that keeps what it can of the present run, outside a draw's zone."""
        old_trace = self._trace

        def choose(address: Address, distribution: Distribution) -> int:
            old_draw = old_trace.get(address)
            if old_draw is None:
                return self._draw(address, distribution)
            old_distribution, old_index = old_draw
            if address < picked:  # So far, only the options' identities can differ.
                return old_index
            if not self._in_zone(address, picked):
                if _same(old_distribution, distribution):
                    return old_index
                self.forced_redraws += 1
            return self._draw(address, distribution)

        return choose

    def _accepts(self, trace: Trace, log_likelihood: float) -> bool:
        """Decide whether to move to a proposed run."""
        if not math.isfinite(log_likelihood):
            return False
        log_gain = min(log_likelihood - self._log_likelihood, _MOST_LOG_GAIN)
        chance = _odds(len(self._trace), len(trace)) * math.exp(log_gain)
        return self._rng.random() < chance

    def _run(self, choose: Choose) -> tuple[Trace, Any, float]:
        """Run the prior, and return its draws, its model and that model's log-likelihood."""
        draws = Draws(choose)
        try:
            model = self._prior(draws)
        except (TooLong, RecursionError):
            return {}, None, -math.inf
        return draws._trace, model, self._log_likelihood_of(hashable(model))

    def _draw(self, _address: Address, distribution: Distribution) -> int:
        """Choose an option at random."""
        options, weights = checked(distribution)
        if weights is None:
            return int(self._rng.random() * len(options))
        return self._rng.choices(range(len(options)), weights)[0]


@dataclass(frozen=True)
class Posterior:
    """What ``sample`` found, after dropping the first fifth of each chain.

    Attributes:
        shares: Each model's share of the steps, commonest first.
        r_hat, effective_size: Those of the log-likelihood or of being in the commonest model,
            whichever is worse. An R-hat above 1.05 says that the chains disagree.
        accepted: The share of steps that were accepted.
        forced_redraws: How many draws had to be made again because they depend on the part that
            changed. With the branch proposal, 0 says that the prior's branches are independent.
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
    """Sample models from ``prior(g)`` times the likelihood.

    The proposal is "branch", "sequential" or "site". A model whose log-likelihood is not finite,
    or that takes over 10,000 draws, is rejected.
    """
    from gpgm_core.mcmc.diagnostics import worst_mixing

    if steps < _LEAST_STEPS or chains < 1:
        raise GpgmError(f"Sampling needs {_LEAST_STEPS} steps and one chain, or more.")
    counts: Counter[Any] = Counter()
    models_by_chain = []
    log_likelihoods = []
    n_accepted = 0
    forced_redraws = 0
    for number in range(chains):
        chain = Chain(prior, log_likelihood, proposal, Random(f"{seed} {number}"))
        all_steps = [chain.step() for _ in range(steps)]
        kept_steps = all_steps[steps // _BURN_IN_DIVISOR :]
        models = [step.model for step in kept_steps]
        counts.update(models)
        models_by_chain.append(models)
        log_likelihoods.append([step.log_likelihood for step in kept_steps])
        n_accepted += [step.accepted for step in kept_steps].count(True)
        forced_redraws += chain.forced_redraws

    total = counts.total()
    shares = {model: count / total for model, count in counts.most_common()}
    commonest = next(iter(shares))
    in_commonest = [[model == commonest for model in models] for models in models_by_chain]
    mixing = worst_mixing(log_likelihoods, in_commonest)
    return Posterior(
        shares=shares,
        r_hat=mixing.r_hat,
        effective_size=mixing.effective_size,
        accepted=n_accepted / total,
        forced_redraws=forced_redraws,
    )


def _replaying(choices: Sequence[int]) -> Choose:
    """Return a chooser that makes these choices in turn."""
    remaining = iter(choices)
    return lambda _address, _distribution: next(remaining)


def _same(first: Distribution, second: Distribution) -> bool:
    try:
        return first == second
    except ValueError:  # There are arrays among the options.
        return False


def _odds(n_draws: int, n_new_draws: int) -> float:
    """Return the chance of picking the same draw on the way back, over that of picking it now."""
    return n_draws / n_new_draws
