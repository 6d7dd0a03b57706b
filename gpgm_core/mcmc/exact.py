"""The exact posterior of a small prior, by running it every way that it can go."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gpgm_core.errors import GpgmError
from gpgm_core.mcmc.draws import (
    Address,
    Distribution,
    Draws,
    LogLikelihood,
    Prior,
    TooLong,
    checked,
    hashable,
)

# The indices that a run of the prior chooses at its first draws.
Prefix = tuple[int, ...]


def enumerate_exact(
    prior: Prior, log_likelihood: LogLikelihood, limit: int = 1_000_000
) -> tuple[dict[Any, float], float]:
    """Return every model's posterior probability, and the logarithm of the evidence.

    This is for small spaces: a prior that can run in more than ``limit`` ways is refused.

    >>> shares, _ = enumerate_exact(lambda g: g.pick("ab") if g.flip(0.5) else "c", lambda model: 0)
    >>> {model: round(share, 2) for model, share in shares.items()}
    {'c': 0.5, 'a': 0.25, 'b': 0.25}
    """
    runs = []
    for count, (model, log_prior) in enumerate(_all_runs(prior), 1):
        log_weight = log_prior + log_likelihood(hashable(model))
        if count > limit:
            raise GpgmError(
                f"The prior has more than {limit:,} ways to run, which is too many to list."
            )
        if math.isfinite(log_weight):
            runs.append((model, log_weight))
    if not runs:
        raise GpgmError("No model has a finite log-likelihood.")
    return _normalised(runs)


def _normalised(runs: list[tuple[Any, float]]) -> tuple[dict[Any, float], float]:
    """Return each model's share of the runs' weight, highest first, and the total's logarithm."""
    highest = max(log_weight for _, log_weight in runs)
    weights: dict[Any, float] = defaultdict(float)
    for model, log_weight in runs:
        weights[model] += math.exp(log_weight - highest)
    total = math.fsum(weights.values())
    ranked = sorted(weights, key=lambda model: weights[model], reverse=True)
    shares = {model: weights[model] / total for model in ranked}
    return shares, highest + math.log(total)


def _all_runs(prior: Prior) -> Iterator[tuple[Any, float]]:
    """Run the prior once for each sequence of choices, and yield its model and its log chance."""
    prefixes: list[Prefix] = [()]
    while prefixes:
        run = _Run(prefixes.pop())
        try:
            model = prior(Draws(run.choose))
        except (TooLong, RecursionError):
            raise GpgmError(
                "The prior's models have no limit in size, so they cannot be listed."
            ) from None
        prefixes.extend(run.alternatives)
        yield model, math.fsum(run.log_chances)


class _Run:
    """One run of a prior, which follows a prefix and then always takes the first possible option.

    Attributes:
        alternatives: A prefix for each option that it passed over, with the next to run last.
        log_chances: The logarithm of the chance of each of its choices.
    """

    def __init__(self, prefix: Prefix) -> None:
        self._prefix = prefix
        self._choices: list[int] = []
        self.alternatives: list[Prefix] = []
        self.log_chances: list[float] = []

    def choose(self, _address: Address, distribution: Distribution) -> int:
        options, weights = checked(distribution)
        if weights is None:
            weights = (1.0,) * len(options)
        n_chosen = len(self._choices)
        if n_chosen < len(self._prefix):
            choice = self._prefix[n_chosen]
        else:
            possible = [index for index, weight in enumerate(weights) if weight > 0]
            choice = possible[0]
            for other in reversed(possible[1:]):
                self.alternatives.append((*self._choices, other))
        self._choices.append(choice)
        self.log_chances.append(math.log(weights[choice] / sum(weights)))
        return choice
