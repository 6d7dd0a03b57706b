"""The exact posterior of a small prior, by running it every way that it can go."""

import math
from collections import Counter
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


def enumerate_exact(
    prior: Prior, log_likelihood: LogLikelihood, limit: int = 1_000_000
) -> tuple[dict[Any, float], float]:
    """Return every model's posterior probability, and the logarithm of the evidence. This is for small spaces.

    >>> shares, _ = enumerate_exact(lambda g: g.pick("ab") if g.flip(0.5) else "c", lambda model: 0)
    >>> {model: round(share, 2) for model, share in shares.items()}
    {'c': 0.5, 'a': 0.25, 'b': 0.25}
    """
    logs = []
    for model, log_prior in _executions(prior):
        logs.append((model, log_prior + log_likelihood(hashable(model))))
        if len(logs) > limit:
            raise GpgmError(
                f"The prior has more than {limit:,} ways to run, which is too many to list."
            )
    if not (logs := [(model, log) for model, log in logs if math.isfinite(log)]):
        raise GpgmError("No model has a finite log-likelihood.")
    top, weights = max(log for _, log in logs), Counter[Any]()
    for model, log in logs:
        weights[model] += math.exp(log - top)  # type: ignore[assignment]
    total = math.fsum(weights.values())
    return {model: weight / total for model, weight in weights.most_common()}, top + math.log(total)


def _executions(prior: Prior) -> Iterator[tuple[Any, float]]:
    """Run the prior once for each sequence of outcomes. A run that passes its prefix notes the turns it leaves."""
    prefixes: list[tuple[int, ...]] = [()]
    prefix: tuple[int, ...] = ()
    taken: list[int] = []
    logs: list[float] = []

    def choose(_address: Address, distribution: Distribution) -> int:
        options, weights = checked(distribution)
        weights = weights or (1.0,) * len(options)
        if len(taken) < len(prefix):
            index = prefix[len(taken)]
        else:
            index, *others = (at for at, weight in enumerate(weights) if weight)
            prefixes.extend((*taken, other) for other in reversed(others))
        taken.append(index)
        logs.append(math.log(weights[index] / sum(weights)))
        return index

    while prefixes:
        prefix, taken, logs = prefixes.pop(), [], []
        try:
            yield prior(Draws(choose)), math.fsum(logs)
        except (TooLong, RecursionError):
            raise GpgmError(
                "The prior's models have no limit in size, so they cannot be listed."
            ) from None
