"""What a set of finished chains shows."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from gpgm_core.mcmc import diagnostics, growing
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.moves import ACCEPTED, CHANGED
from gpgm_core.mcmc.priors import equation
from gpgm_core.mcmc.stretches import Sampler, Stretch

_TRAJECTORY, _STAYS = 500, 200  # points of each chain


class TreeNode(BaseModel):
    """A node of the best tree. A split has a ``rule`` for its left side, and a leaf its rows' class ``counts``."""

    name: str
    arity: int
    rule: str = ""
    counts: list[int] = []


class Summary(BaseModel):
    """The best tree, the trajectories and the stays cover all iterations, and the rest only those after the burn-in."""

    model_config = ConfigDict(frozen=True)

    classes: list[str]
    symbols: list[str]
    best_tree: list[TreeNode]  # in prefix order
    best_log_likelihood: float
    equation: str = ""  # for the best expression, in the target's own units
    mean_log_likelihood: float
    r_hat: float  # the worse of the log-likelihood's and the number of leaves', like the effective size
    effective_size: float
    root_agreement: float | None
    accepted: float
    changed: float
    steps: list[int]
    trajectories: list[list[float]]  # by chain and step
    stay_steps: list[int]
    stays: list[
        list[int]
    ]  # by chain, the longest stay in one tree that touches the span up to each step
    longest_stay: int
    n_leaves: list[dict[int, float]]  # by chain
    roots: list[list[float]]  # by chain and symbol
    uses: list[float]  # the share of trees that have each symbol

    @property
    def warnings(self) -> list[str]:
        if self.classes and not self.accepted and len(self.best_tree) == 1:
            return [
                "No rule leaves enough rows on both sides, so every tree is one leaf. Lower the least leaf size."
            ]
        signs = [f"R-hat is {self.r_hat:.2f}"] * (self.r_hat > diagnostics.MOST_R_HAT)
        if self.root_agreement is not None and self.root_agreement < diagnostics.LEAST_AGREEMENT:
            signs.append(f"two chains' root features overlap by only {self.root_agreement:.0%}")
        if not signs and self.effective_size < diagnostics.LEAST_EFFECTIVE:
            return [
                f"The chains are worth only {self.effective_size:.0f} independent trees. Run more iterations."
            ]
        who = (
            "The chain's halves disagree" if self.root_agreement is None else "The chains disagree"
        )
        if signs:
            return [f"{who}: {', and '.join(signs)}. This is not yet the posterior, so run longer."]
        return ["One chain cannot show whether it is stuck. Run several."] * (
            self.root_agreement is None
        )


def summarise(sampler: Sampler, chains: list[list[Stretch]]) -> Summary:
    burnt, symbols = sampler.chains.burnt, sampler.symbols
    whole = np.array(
        [np.concatenate([stretch.log_likelihood for stretch in chain]) for chain in chains]
    )
    events = np.array(
        [np.concatenate([stretch.events for stretch in chain])[burnt:] for chain in chains]
    )
    flags, leaves, roots = events[..., 0], events[..., 1], events[..., 2] % len(symbols)
    r_hat, effective_size = diagnostics.worst_mixing(whole[:, burnt:], leaves)
    root_shares = np.array([np.bincount(own, minlength=len(symbols)) / len(own) for own in roots])
    spans, stays = np.unique(np.arange(_STAYS) * whole.shape[1] // _STAYS), []
    for chain in chains:
        visits = np.cumsum(
            np.concatenate([stretch.events[:, 0] for stretch in chain]) & CHANGED > 0
        )
        stays.append(np.maximum.reduceat(np.bincount(visits)[visits], spans).tolist())
    uses = np.zeros(len(symbols))
    for rules, starts, _ in map(sampler.kept, chains):
        trees = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        present = np.unique(trees * len(symbols) + rules[:, 0] % len(symbols)) % len(symbols)
        uses += np.bincount(present, minlength=len(symbols)) / (len(starts) - 1) / len(chains)
    best = max(
        (stretch for chain in chains for stretch in chain),
        key=lambda stretch: stretch.log_likelihood.max(),
    ).best
    steps = np.unique(np.linspace(0, whole.shape[1] - 1, _TRAJECTORY).astype(int))
    return Summary(
        classes=sampler.subject.class_names if isinstance(sampler.subject, Cases) else [],
        symbols=[symbol.name for symbol in symbols],
        best_tree=_described(sampler, best),
        equation=""
        if isinstance(sampler.subject, Cases)
        else equation(sampler.subject, [symbols[at] for at in best[:, 0]]),
        best_log_likelihood=whole.max(),
        mean_log_likelihood=whole[:, burnt:].mean(),
        r_hat=r_hat,
        effective_size=effective_size,
        root_agreement=diagnostics.agreement(root_shares) if len(chains) > 1 else None,
        accepted=(flags & ACCEPTED > 0).mean(),
        changed=(flags & CHANGED > 0).mean(),
        steps=(steps + 1).tolist(),
        trajectories=whole[:, steps].round(3).tolist(),
        stay_steps=[*spans[1:].tolist(), whole.shape[1]],
        stays=stays,
        longest_stay=max(map(max, stays)),
        n_leaves=[
            {size: count / len(own) for size, count in _tally(own).items()} for own in leaves
        ],
        roots=root_shares.tolist(),
        uses=uses.tolist(),
    )


def _tally(values: np.ndarray) -> dict[int, int]:
    return dict(
        zip(*(part.tolist() for part in np.unique(values, return_counts=True)), strict=True)
    )


def _described(sampler: Sampler, rules: np.ndarray) -> list[TreeNode]:
    nodes = [
        TreeNode(name=sampler.symbols[at].name, arity=sampler.symbols[at].arity)
        for at in rules[:, 0].tolist()
    ]
    if isinstance(cases := sampler.subject, Cases):
        counts = growing.class_counts(
            rules, cases.codes, cases.categorical, cases.labels, len(cases.classes)
        )
        for node, (feature, threshold), own in zip(
            nodes, rules.tolist(), counts.astype(int).tolist(), strict=True
        ):
            node.rule, node.counts = (
                (cases.features[feature].rule(threshold), []) if node.arity else ("", own)
            )
    return nodes
