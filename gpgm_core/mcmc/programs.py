"""MCMC over any prior that is written as a Python function of a context.

A step picks one draw, discards a zone from there, and runs the function again. A draw after the zone keeps its
outcome only if its address, options and weights are as before. That rule reads the same both ways, so independence
is detected rather than trusted, and a step is accepted with N(T)/N(T') times the likelihood ratio for any prior.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, TypeVar

from gpgm_core.errors import GpgmError

MAX_DRAWS = 10_000
_FIRST_TRIES = 1000

T = TypeVar("T")
Address = tuple[int, ...]
Distribution = tuple[tuple[Any, ...], tuple[float, ...] | None]
Choose = Callable[[Address, Distribution], int]
Prior = Callable[["Draws"], Hashable]
LogLikelihood = Callable[[Any], float]

ZONES: dict[str, Callable[[Address, Address], bool]] = {  # whether an address is discarded, given the one picked
    "branch": lambda at, picked: at >= picked and at[: len(picked) - 1] == picked[:-1],
    "sequential": lambda at, picked: at >= picked,
    "site": lambda at, picked: at == picked,
}


class _TooLong(Exception):
    pass


class Draws:
    """What a prior is given. It must take all its randomness from here, and have no side effects."""

    def __init__(self, choose: Choose) -> None:
        self._choose, self._count = choose, 0
        self._path: Address = ()
        self._trace: dict[Address, tuple[Distribution, int]] = {}

    def flip(self, chance: float) -> bool:
        """Return True with this chance."""
        return self.pick((False, True), (1 - chance, chance))

    def pick(self, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
        """Return one of the options, each as likely as its weight, or all alike."""
        distribution = tuple(options), None if weights is None else tuple(weights)
        address, self._count = (*self._path, self._count), self._count + 1
        if len(self._trace) == MAX_DRAWS:
            raise _TooLong
        index = self._choose(address, distribution)
        self._trace[address] = distribution, index
        return distribution[0][index]

    def branch(self, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Return ``function(self, *arguments)``, whose draws are numbered by themselves. This promises nothing."""
        path, count = self._path, self._count
        self._path, self._count = (*path, count), 0
        try:
            return function(self, *arguments, **keywords)
        finally:
            self._path, self._count = path, count + 1


class Step(NamedTuple):
    model: Any
    log_likelihood: float
    accepted: bool


class Chain:
    """``choices`` is its whole state, from which another chain can go on."""

    def __init__(
        self, prior: Prior, log_likelihood: LogLikelihood, proposal: str, rng: Random, choices: Sequence[int] = ()
    ) -> None:
        if proposal not in ZONES:
            raise GpgmError(f"The proposal should be one of {', '.join(ZONES)} (got {proposal!r}).")
        self.forced = 0  # draws outside the zone that had to be made again
        self._prior, self._zone, self._rng = prior, ZONES[proposal], rng
        self._score = lru_cache(maxsize=2**16)(log_likelihood)
        known = iter(choices)
        for _ in range(_FIRST_TRIES):
            self._trace, self.model, self._level = self._run((lambda *_: next(known)) if choices else self._fresh)
            if math.isfinite(self._level):
                return
        raise GpgmError(f"None of {_FIRST_TRIES:,} draws from the prior ended with a finite log-likelihood.")

    @property
    def choices(self) -> list[int]:
        return [index for _, index in self._trace.values()]

    def step(self) -> Step:
        old, accepted = self._trace, False
        if old:
            picked = list(old)[int(self._rng.random() * len(old))]

            def choose(address: Address, distribution: Distribution) -> int:
                if address in old and not self._zone(address, picked):
                    if address < picked or _same(
                        old[address][0], distribution
                    ):  # before it, only identities can differ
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
        except (_TooLong, RecursionError):
            return {}, None, -math.inf
        return draws._trace, model, self._score(_hashable(model))

    def _fresh(self, _address: Address, distribution: Distribution) -> int:
        options, weights = _checked(distribution)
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
    r_hat, effective_size = worst_mixing(traces, [[model == commonest for model in models] for models in visited])
    return Posterior(
        {model: count / total for model, count in counts.most_common()}, r_hat, effective_size, accepted / total, forced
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
        logs.append((model, log_prior + log_likelihood(_hashable(model))))
        if len(logs) > limit:
            raise GpgmError(f"The prior has more than {limit:,} ways to run, which is too many to list.")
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
        options, weights = _checked(distribution)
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
        except (_TooLong, RecursionError):
            raise GpgmError("The prior's models have no limit in size, so they cannot be listed.") from None


def _same(first: Distribution, second: Distribution) -> bool:
    try:
        return first == second
    except ValueError:  # arrays among the options
        return False


def _odds(points: int, new_points: int) -> float:
    """The chance of picking the same draw on the way back, against that of picking it now."""
    return points / new_points


def _checked(distribution: Distribution) -> Distribution:
    options, weights = distribution
    if not options or (
        weights is not None and not (len(weights) == len(options) and min(weights) >= 0 < sum(weights) < math.inf)
    ):
        raise GpgmError("A draw needs options, with a weight of 0 or more for each, or a chance from 0 to 1.")
    return distribution


def _hashable(model: Any) -> Any:
    try:
        hash(model)
    except TypeError as error:
        raise GpgmError(f"A prior should return something hashable, such as tuples ({error}).") from None
    return model
