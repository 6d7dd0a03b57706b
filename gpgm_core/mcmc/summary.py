"""What a set of finished chains shows."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel, ConfigDict, field_validator

from gpgm_core.mcmc import columns, diagnostics
from gpgm_core.mcmc.best_nodes import TreeNode, plainly_worded, prior_dominates
from gpgm_core.mcmc.cases import Cases, units_of
from gpgm_core.mcmc.expressions import equation
from gpgm_core.mcmc.nodes import LEAF
from gpgm_core.mcmc.records import ACCEPTED, CHANGED, FLAGS, N_LEAVES, ROOT_SYMBOL, SYMBOL, Stretch
from gpgm_core.mcmc.stretches import Sampler

# How many points of each chain are kept for its curves.
_TRAJECTORY_POINTS = 500
_STAY_POINTS = 200

_TRAJECTORY_DECIMALS = 3


class Summary(BaseModel):
    """The results of a sampling.

    The best tree, the trajectories and the stays cover all iterations. The rest covers only those
    after the burn-in.

    Attributes:
        is_regression: Whether these are regression trees. They have no classes, nor do expressions.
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
    is_regression: bool = False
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

    @field_validator("best_tree")
    @classmethod
    def _word_plainly(cls, nodes: list[TreeNode]) -> list[TreeNode]:
        return plainly_worded(nodes)

    @property
    def warnings(self) -> list[str]:
        """The gravest reason not to trust the chains, if any, and then any about the intervals."""
        return self._chain_warnings() + self.interval_warnings

    @property
    def interval_warnings(self) -> list[str]:
        """A warning if the prior, rather than the noise, decides how wide the intervals are."""
        if not self.is_regression or not prior_dominates(self.best_tree):
            return []
        return [
            "The intervals are probably too wide: for most rows, the prior makes them over twice "
            "as wide as the rows in their leaf of the best tree suggest. The noise is small beside "
            "the target's spread, so look for outliers, and check the intervals on held-out rows."
        ]

    def _chain_warnings(self) -> list[str]:
        has_rules = bool(self.classes) or self.is_regression
        if has_rules and self.accepted == 0 and len(self.best_tree) == 1:
            return [
                "No rule leaves enough rows on both sides, so every tree is one leaf. "
                "Lower the least leaf size."
            ]
        single_chain = self.root_agreement is None
        if self.chains_disagree:
            who = "The chain's halves" if single_chain else "The chains"
            evidence = ", and ".join(self._signs_of_disagreement())
            return [f"{who} disagree: {evidence}. This is not yet the posterior, so run longer."]
        if self.effective_size < diagnostics.LEAST_EFFECTIVE:
            size = _apart_from(diagnostics.LEAST_EFFECTIVE, self.effective_size, 0)
            return [f"The chains are worth only {size} independent trees. Run more iterations."]
        if single_chain:
            return ["One chain cannot show whether it is stuck. Run several."]
        return []

    @property
    def chains_disagree(self) -> bool:
        """Whether the chains differ too much, by R-hat or by their roots."""
        return bool(self._signs_of_disagreement())

    def _signs_of_disagreement(self) -> list[str]:
        signs = []
        if self.r_hat > diagnostics.MOST_R_HAT:
            signs.append(f"R-hat is {_apart_from(diagnostics.MOST_R_HAT, self.r_hat, 2)}")
        if self.root_agreement is not None and self.root_agreement < diagnostics.LEAST_AGREEMENT:
            overlap = _apart_from(100 * diagnostics.LEAST_AGREEMENT, 100 * self.root_agreement, 0)
            signs.append(f"two chains' root features overlap by only {overlap}%")
        return signs


def _apart_from(limit: float, value: float, decimals: int) -> str:
    """Write a value with these decimals, or with as many more as tell it from the limit."""
    while value != limit and round(value, decimals) == limit:
        decimals += 1
    return f"{value:.{decimals}f}"


def summarise(sampler: Sampler, chains: list[list[Stretch]]) -> Summary:
    """Summarise finished chains, each of which is given as its stretches."""
    burnt = sampler.chains.burnt
    log_likelihoods = np.array([_joined_log_likelihoods(chain) for chain in chains])
    events = np.array([_joined_events(chain) for chain in chains])
    n_steps = log_likelihoods.shape[1]

    flags = events[:, burnt:, FLAGS]
    n_leaves = events[:, burnt:, N_LEAVES]
    roots = sampler.symbol_indices(events[:, burnt:, ROOT_SYMBOL:])
    root_shares = _root_shares(roots, len(sampler.symbols))
    mixing = diagnostics.worst_mixing(log_likelihoods[:, burnt:], n_leaves)

    steps = np.unique(np.linspace(0, n_steps - 1, _TRAJECTORY_POINTS).astype(int))
    stay_starts = np.unique(np.arange(_STAY_POINTS) * n_steps // _STAY_POINTS)
    stays = [_longest_stays(chain_flags, stay_starts) for chain_flags in events[:, :, FLAGS]]
    return Summary(
        classes=sampler.subject.class_names if isinstance(sampler.subject, Cases) else [],
        is_regression=isinstance(sampler.subject, Cases) and sampler.subject.numeric_target,
        symbols=[symbol.name for symbol in sampler.symbols],
        best_tree=best_tree(sampler, chains),
        equation=_equation_of(sampler, _best_rules(chains)),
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
    counts = np.array([np.bincount(chain, minlength=n_symbols) for chain in roots])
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
        symbol_of_node = sampler.symbol_indices(kept.rules)
        # Each pair of a tree and a symbol becomes one number, so that it counts only once.
        pairs = np.unique(tree_of_node * n_symbols + symbol_of_node)
        trees_with_symbol = np.bincount(pairs % n_symbols, minlength=n_symbols)
        uses += trees_with_symbol / n_trees / len(chains)
    return uses


def _best_rules(chains: Iterable[list[Stretch]]) -> np.ndarray:
    """Return the rules of the tree with the highest log-likelihood."""
    stretches = (stretch for chain in chains for stretch in chain)
    best_stretch = max(stretches, key=lambda stretch: stretch.log_likelihood.max())
    return best_stretch.best


def _equation_of(sampler: Sampler, rules: np.ndarray) -> str:
    """Return an expression's fitted equation. A tree for cases has none."""
    if isinstance(sampler.subject, Cases):
        return ""
    program = [sampler.symbols[index] for index in rules[:, SYMBOL]]
    return equation(sampler.subject, program)


def best_tree(sampler: Sampler, chains: Iterable[list[Stretch]]) -> list[TreeNode]:
    """Return the nodes of the tree with the highest log-likelihood, in prefix order."""
    rules = _best_rules(chains)
    symbols = [sampler.symbols[index] for index in sampler.symbol_indices(rules)]
    nodes = [TreeNode(name=symbol.name, arity=symbol.arity) for symbol in symbols]
    cases = sampler.subject
    if not isinstance(cases, Cases):
        return nodes
    codes = columns.column_codes(cases)
    pending = [np.arange(len(cases.labels))]
    for node, (column, threshold) in zip(nodes, rules.tolist(), strict=True):
        rows = pending.pop()
        if column == LEAF:
            _describe_leaf(node, cases, rows)
            continue
        rule = columns.rule_of(cases, column, threshold)
        node.rule = rule.text
        node.threshold = rule.value
        node.missing = rule.missing
        goes_left = columns.sends_left(rule.feature, codes[column, rows], threshold)
        pending.append(rows[~goes_left])
        pending.append(rows[goes_left])
    return nodes


def _describe_leaf(node: TreeNode, cases: Cases, rows: np.ndarray) -> None:
    if cases.numeric_target:
        node.n_rows = len(rows)
        node.mean, node.sd = units_of(cases.columns[cases.target][rows])
    else:
        node.counts = np.bincount(cases.labels[rows], minlength=len(cases.classes)).tolist()
