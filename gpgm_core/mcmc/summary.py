"""What a set of finished chains shows."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from gpgm_core.mcmc import diagnostics, predicting
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.expressions import equation
from gpgm_core.mcmc.records import ACCEPTED, CHANGED, FLAGS, N_LEAVES, ROOT_SYMBOL, SYMBOL, Stretch
from gpgm_core.mcmc.stretches import Sampler

# How many points of each chain are kept for its curves.
_TRAJECTORY_POINTS = 500
_STAY_POINTS = 200

_TRAJECTORY_DECIMALS = 3


class TreeNode(BaseModel):
    """A node of the best tree.

    Attributes:
        rule: For a split, the condition on which a row goes left.
        counts: For a leaf, how many of its rows each class has.
    """

    name: str
    arity: int
    rule: str = ""
    counts: list[int] = []


class Summary(BaseModel):
    """The results of a sampling.

    The best tree, the trajectories and the stays cover all iterations. The rest covers only those
    after the burn-in.

    Attributes:
        best_tree: Its nodes, in prefix order.
        equation: That of the best expression, in the target's own units.
        r_hat, effective_size: Those of the log-likelihood or of the number of leaves, whichever
            is worse.
        root_agreement: The overlap of the two chains whose roots differ most, if there are two.
        accepted, changed: The shares of steps that were accepted, and that changed the tree.
        trajectories: Each chain's log-likelihood at each of the ``steps``.
        stays: For each chain, its longest stay in one tree that touches the iterations from one
            of the ``stay_steps`` to the next.
        n_leaves: For each chain, the share of steps with each number of leaves.
        roots: For each chain, the share of steps with each symbol at the root.
        uses: The share of trees that have each symbol.
    """

    model_config = ConfigDict(frozen=True)

    classes: list[str]
    symbols: list[str]
    best_tree: list[TreeNode]
    best_log_likelihood: float
    equation: str = ""
    mean_log_likelihood: float
    r_hat: float
    effective_size: float
    root_agreement: float | None
    accepted: float
    changed: float
    steps: list[int]
    trajectories: list[list[float]]
    stay_steps: list[int]
    stays: list[list[int]]
    longest_stay: int
    n_leaves: list[dict[int, float]]
    roots: list[list[float]]
    uses: list[float]

    @property
    def warnings(self) -> list[str]:
        """The gravest reason not to trust these results, if there is one."""
        if self.classes and self.accepted == 0 and len(self.best_tree) == 1:
            return [
                "No rule leaves enough rows on both sides, so every tree is one leaf. "
                "Lower the least leaf size."
            ]
        single_chain = self.root_agreement is None
        if signs := self._signs_of_disagreement():
            who = "The chain's halves" if single_chain else "The chains"
            evidence = ", and ".join(signs)
            return [f"{who} disagree: {evidence}. This is not yet the posterior, so run longer."]
        if self.effective_size < diagnostics.LEAST_EFFECTIVE:
            return [
                f"The chains are worth only {self.effective_size:.0f} independent trees. "
                "Run more iterations."
            ]
        if single_chain:
            return ["One chain cannot show whether it is stuck. Run several."]
        return []

    def _signs_of_disagreement(self) -> list[str]:
        signs = []
        if self.r_hat > diagnostics.MOST_R_HAT:
            signs.append(f"R-hat is {self.r_hat:.2f}")
        if self.root_agreement is not None and self.root_agreement < diagnostics.LEAST_AGREEMENT:
            signs.append(f"two chains' root features overlap by only {self.root_agreement:.0%}")
        return signs


def summarise(sampler: Sampler, chains: list[list[Stretch]]) -> Summary:
    """Summarise finished chains, each of which is given as its stretches."""
    burnt = sampler.chains.burnt
    log_likelihoods = np.array([_joined_log_likelihoods(chain) for chain in chains])
    events = np.array([_joined_events(chain) for chain in chains])
    n_steps = log_likelihoods.shape[1]

    flags = events[:, burnt:, FLAGS]
    n_leaves = events[:, burnt:, N_LEAVES]
    root_shares = _root_shares(events[:, burnt:, ROOT_SYMBOL], len(sampler.symbols))
    mixing = diagnostics.worst_mixing(log_likelihoods[:, burnt:], n_leaves)

    steps = np.unique(np.linspace(0, n_steps - 1, _TRAJECTORY_POINTS).astype(int))
    stay_starts = np.unique(np.arange(_STAY_POINTS) * n_steps // _STAY_POINTS)
    stays = [_longest_stays(chain_flags, stay_starts) for chain_flags in events[:, :, FLAGS]]
    best = _best_rules(chains)
    return Summary(
        classes=sampler.subject.class_names if isinstance(sampler.subject, Cases) else [],
        symbols=[symbol.name for symbol in sampler.symbols],
        best_tree=_tree_nodes(sampler, best),
        equation=_equation_of(sampler, best),
        best_log_likelihood=log_likelihoods.max(),
        mean_log_likelihood=log_likelihoods[:, burnt:].mean(),
        r_hat=mixing.r_hat,
        effective_size=mixing.effective_size,
        root_agreement=diagnostics.agreement(root_shares) if len(chains) > 1 else None,
        accepted=_has_flag(flags, ACCEPTED).mean(),
        changed=_has_flag(flags, CHANGED).mean(),
        steps=(steps + 1).tolist(),
        trajectories=log_likelihoods[:, steps].round(_TRAJECTORY_DECIMALS).tolist(),
        stay_steps=[*stay_starts[1:].tolist(), n_steps],
        stays=stays,
        longest_stay=max(max(chain_stays) for chain_stays in stays),
        n_leaves=[_shares(chain_leaves) for chain_leaves in n_leaves],
        roots=root_shares.tolist(),
        uses=_symbol_uses(sampler, chains).tolist(),
    )


def _joined_log_likelihoods(chain: list[Stretch]) -> np.ndarray:
    return np.concatenate([stretch.log_likelihood for stretch in chain])


def _joined_events(chain: list[Stretch]) -> np.ndarray:
    return np.concatenate([stretch.events for stretch in chain])


def _has_flag(flags: np.ndarray, flag: int) -> np.ndarray:
    return (flags & flag) != 0


def _shares(values: np.ndarray) -> dict[int, float]:
    """Return the share of each value that occurs."""
    distinct, counts = np.unique(values, return_counts=True)
    shares = counts / len(values)
    return dict(zip(distinct.tolist(), shares.tolist(), strict=True))


def _root_shares(roots: np.ndarray, n_symbols: int) -> np.ndarray:
    """Return ``[chain, symbol]``, each symbol's share of ``roots[chain, step]``."""
    symbols = roots % n_symbols  # A leaf, which is -1, becomes the last symbol.
    counts = np.array([np.bincount(chain, minlength=n_symbols) for chain in symbols])
    return counts / roots.shape[1]


def _longest_stays(flags: np.ndarray, starts: np.ndarray) -> list[int]:
    """Return one chain's longest stay in one tree that touches each part of its steps.

    Args:
        flags: The flags of each step.
        starts: The first step of each part.
    """
    stay_of_step = np.cumsum(_has_flag(flags, CHANGED))
    stay_lengths = np.bincount(stay_of_step)
    return np.maximum.reduceat(stay_lengths[stay_of_step], starts).tolist()


def _symbol_uses(sampler: Sampler, chains: list[list[Stretch]]) -> np.ndarray:
    """Return the share of the kept trees that have each symbol, averaged over the chains."""
    n_symbols = len(sampler.symbols)
    uses = np.zeros(n_symbols)
    for chain in chains:
        kept = sampler.kept(chain)
        n_trees = len(kept.starts) - 1
        tree_of_node = np.repeat(np.arange(n_trees), np.diff(kept.starts))
        symbol_of_node = kept.rules[:, SYMBOL] % n_symbols
        # Each pair of a tree and a symbol becomes one number, so that it counts only once.
        pairs = np.unique(tree_of_node * n_symbols + symbol_of_node)
        trees_with_symbol = np.bincount(pairs % n_symbols, minlength=n_symbols)
        uses += trees_with_symbol / n_trees / len(chains)
    return uses


def _best_rules(chains: list[list[Stretch]]) -> np.ndarray:
    """Return the rules of the tree with the highest log-likelihood."""
    stretches = [stretch for chain in chains for stretch in chain]
    best_stretch = max(stretches, key=lambda stretch: stretch.log_likelihood.max())
    return best_stretch.best


def _equation_of(sampler: Sampler, rules: np.ndarray) -> str:
    """Return an expression's fitted equation. A classification tree has none."""
    if isinstance(sampler.subject, Cases):
        return ""
    program = [sampler.symbols[index] for index in rules[:, SYMBOL]]
    return equation(sampler.subject, program)


def _tree_nodes(sampler: Sampler, rules: np.ndarray) -> list[TreeNode]:
    """Return a tree's nodes. Those of a classification tree get their rules and class counts."""
    symbols = [sampler.symbols[index] for index in rules[:, SYMBOL]]
    nodes = [TreeNode(name=symbol.name, arity=symbol.arity) for symbol in symbols]
    if not isinstance(sampler.subject, Cases):
        return nodes
    class_counts = predicting.class_counts(rules, sampler.space).astype(int)
    for node, rule, counts in zip(nodes, rules, class_counts, strict=True):
        if node.arity == 0:
            node.counts = counts.tolist()
        else:
            feature, threshold = rule.tolist()
            node.rule = sampler.subject.features[feature].rule(threshold)
    return nodes
