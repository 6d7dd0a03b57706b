"""A sampling's figures and diagnostics.

When a sampling is shown alone, each chain has its own colour. When it is compared with a second
one, each of the two samplers has.
"""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import GpgmError, excerpt, shortened
from gpgm_core.figures.best_tree import best_tree
from gpgm_core.figures.marks import (
    BLUE,
    DASHES,
    LETTER,
    PALETTE,
    RED,
    Axis,
    Figure,
    Key,
    Line,
    Numbers,
    Size,
    Stroke,
)
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace

_CHAIN_WIDTH = 1.1
_CHAIN_KEY_WIDTH = 2
_MOST_KEYS = 16
_SAMPLER_STROKES = (
    Stroke(BLUE, _CHAIN_WIDTH, "solid", opacity=0.8),
    Stroke(RED, _CHAIN_WIDTH, "dash", opacity=0.8),
)
_CLIMB_DIVISOR = 50  # The first fiftieth of a trajectory counts as its first climb.
_TRAJECTORY_MARGIN = 0.05  # This is a share of the range of the log-likelihood.

_MOST_FEATURES = 20
_LONGEST_FEATURE_NAME = 22
_NAME_PADDING = 20
_NAME_LETTER = 1.15 * LETTER
_THICKEST_BAR = 14
_ALL_BARS_THICKNESS = 130
_BAR_KEY_WIDTH = 6
_BAR_SPACING = 0.36  # Two samplers' bars are this share of a feature's row apart.
_ANYWHERE_OPACITY = 0.35

_WIDEST_FINE_RANGE = 30  # Stays that differ by a larger factor get ticks only at powers of ten.
_STAY_MARGIN = 1.1

_DIAGNOSTICS = (
    "r_hat",
    "effective_size",
    "root_agreement",
    "accepted",
    "changed",
    "longest_stay",
    "best_log_likelihood",
    "mean_log_likelihood",
)


class _Chain(NamedTuple):
    """A chain of a sampling, with the name and the stroke that it has in the legend."""

    sampler: str
    summary: Summary
    number: int  # from 1
    name: str
    stroke: Stroke


class _FeatureUse(NamedTuple):
    """The shares of a sampler's trees that use a feature. The fields are the table's columns."""

    sampler: str
    feature: str
    anywhere: float
    root: float


def sides(sampling: Sampling, view: View) -> dict[str, Summary]:
    """Return the summaries to show, by label."""
    return {label: side.summary() for label, side in labelled(sampling, view).items()}


def labelled(sampling: Sampling, view: View) -> dict[str, Sampling]:
    """Return the sampling and the one that is set beside it, if any, by label.

    The labels are the samplers' names if those differ and the posterior is the same. Otherwise
    they are the samplings' names.
    """
    shown = [sampling]
    if view.versus:
        shown.append(Workspace.of(sampling).sampling(view.versus))
    recipes = [side.manifest.recipe for side in shown]
    samplers = {recipe.label for recipe in recipes}
    posteriors = {(recipe.data, recipe.problem, recipe.prior) for recipe in recipes}
    if len(samplers) == len(shown) and len(posteriors) == 1:
        return {side.manifest.recipe.label: side for side in shown}
    return {side.name: side for side in shown}


def _own_best_tree(sampling: Sampling, view: View, size: Size) -> Figure:
    return best_tree(sampling.summary(), size, font_size=view.font_size)


def trajectory(sampling: Sampling, view: View, _size: Size) -> Figure:
    """Draw each chain's log-likelihood.

    The axis leaves out the first climb, which would flatten the rest.
    """

    def points(summary: Summary, chain: int) -> tuple[Numbers, Numbers]:
        return summary.steps, summary.trajectories[chain]

    summaries = sides(sampling, view)
    settled = np.concatenate([_after_first_climb(summary) for summary in summaries.values()])
    margin = _TRAJECTORY_MARGIN * np.ptp(settled)
    if margin == 0:
        margin = 1
    return _line_per_chain(
        summaries,
        points,
        title="Likelihood trajectory",
        x=Axis("Iteration"),
        y=Axis("Log-likelihood", (settled.min() - margin, settled.max() + margin)),
        columns=("iteration", "log_likelihood"),
    )


def _after_first_climb(summary: Summary) -> np.ndarray:
    """Return the log-likelihoods of all the chains after their first climb, in one array."""
    climb = len(summary.steps) // _CLIMB_DIVISOR
    return np.array(summary.trajectories)[:, climb:].ravel()


def stays(sampling: Sampling, view: View, _size: Size) -> Figure:
    """Draw how long each chain stayed in one tree."""

    def points(summary: Summary, chain: int) -> tuple[Numbers, Numbers]:
        return summary.stay_steps, summary.stays[chain]

    summaries = sides(sampling, view)
    lengths = [stay for summary in summaries.values() for chain in summary.stays for stay in chain]
    return _line_per_chain(
        summaries,
        points,
        title="Stays in one tree",
        x=Axis("Iteration"),
        y=_stay_axis(min(lengths), max(lengths)),
        columns=("iteration", "longest_stay"),
    )


def _stay_axis(shortest: int, longest: int) -> Axis:
    """Return a logarithmic axis whose ticks are round numbers, far enough apart to read."""
    digits = (1, 2, 5) if longest <= _WIDEST_FINE_RANGE * shortest else (1,)
    powers = range(len(str(longest)) + 1)
    places = [digit * 10**power for power in powers for digit in digits]
    low = max(place for place in places if place <= shortest)
    high = min(place for place in places if place > longest)
    ticks = [(place, f"{place:,}") for place in places if low <= place <= high]
    limits = (low / _STAY_MARGIN, high * _STAY_MARGIN)
    return Axis("Longest stay, iterations", limits, log=True, ticks=list(ticks))


def tree_size(sampling: Sampling, view: View, _size: Size) -> Figure:
    """Draw the share of each chain's trees that have each number of leaves."""

    def points(summary: Summary, chain: int) -> tuple[Numbers, Numbers]:
        smallest = min(min(shares) for shares in summary.n_leaves)
        largest = max(max(shares) for shares in summary.n_leaves)
        sizes = list(range(smallest, largest + 1))
        return sizes, [summary.n_leaves[chain].get(size, 0) for size in sizes]

    return _line_per_chain(
        sides(sampling, view),
        points,
        title="Tree size",
        x=Axis("Leaves", whole=True),
        y=Axis("Share of trees"),
        columns=("leaves", "share"),
    )


def _line_per_chain(
    summaries: dict[str, Summary],
    points: Callable[[Summary, int], tuple[Numbers, Numbers]],
    title: str,
    x: Axis,
    y: Axis,
    columns: tuple[str, str],
) -> Figure:
    """Draw a line for each chain.

    ``points`` gives a chain's x and y values from its summary and its index, and ``columns`` names
    the two in the figure's table.
    """
    lines = []
    keys = {}
    rows = []
    for chain in _chains(summaries):
        xs, ys = points(chain.summary, chain.number - 1)
        lines.append(Line(xs, ys, chain.stroke, chain.name))
        keys[chain.name] = chain.stroke._replace(width=_CHAIN_KEY_WIDTH)
        for point in zip(xs, ys, strict=True):
            rows.append((chain.sampler, chain.number, *point))
    legend = list(keys.items())[:_MOST_KEYS]
    table = columns_of(("sampler", "chain", *columns), rows)
    return Figure(title, x, y, lines, legend, table)


def _chains(summaries: dict[str, Summary]) -> Iterator[_Chain]:
    for side, (sampler, summary) in enumerate(summaries.items()):
        colours = cycle(PALETTE)
        dashes = cycle(DASHES)
        for number in range(1, len(summary.roots) + 1):
            if len(summaries) > 1:
                name = sampler
                stroke = _SAMPLER_STROKES[side]
            else:
                name = f"chain {number}"
                stroke = Stroke(next(colours), _CHAIN_WIDTH, next(dashes))
            yield _Chain(sampler, summary, number, name, stroke)


def feature_use(sampling: Sampling, view: View, _size: Size) -> Figure:
    """Draw bars for the share of trees that use each feature, anywhere and at the root."""
    uses = _feature_uses(sides(sampling, view))
    samplers = list(dict.fromkeys(use.sampler for use in uses))
    features = _most_used(uses)
    thickness = min(_THICKEST_BAR, _ALL_BARS_THICKNESS / len(features)) / len(samplers)

    bars = []
    legend: list[Key] = []
    for side, sampler in enumerate(samplers):
        shown = [use for use in uses if use.sampler == sampler and use.feature in features]
        offset = _BAR_SPACING * (side - (len(samplers) - 1) / 2)
        places = [features.index(use.feature) + offset for use in shown]
        solid = Stroke(_SAMPLER_STROKES[side].colour, thickness)
        pale = solid._replace(opacity=_ANYWHERE_OPACITY)
        bars.append(_bars([use.anywhere for use in shown], places, pale))
        bars.append(_bars([use.root for use in shown], places, solid))

        prefix = f"{sampler}, " if len(samplers) > 1 else ""
        legend.append((f"{prefix}anywhere", pale._replace(width=_BAR_KEY_WIDTH)))
        legend.append((f"{prefix}at the root", solid._replace(width=_BAR_KEY_WIDTH)))

    return Figure(
        title="Feature use",
        x=Axis("Share of trees", (0, 1.02)),
        y=_feature_axis(features),
        marks=bars,
        legend=legend,
        table=columns_of(_FeatureUse._fields, uses),
    )


def _feature_uses(summaries: dict[str, Summary]) -> list[_FeatureUse]:
    uses = []
    for sampler, summary in summaries.items():
        # The last symbol of trees of rules is the leaf, which is no feature.
        has_rules = summary.classes or summary.is_regression
        features = summary.symbols[:-1] if has_rules else summary.symbols
        root_shares = np.mean(summary.roots, axis=0).tolist()
        for index, feature in enumerate(features):
            uses.append(_FeatureUse(sampler, feature, summary.uses[index], root_shares[index]))
    return uses


def _most_used(uses: list[_FeatureUse]) -> list[str]:
    """Return the features to draw, in order of the highest use that either sampler makes."""
    ranked = sorted(uses, key=lambda use: use.anywhere, reverse=True)
    features = list(dict.fromkeys(use.feature for use in ranked))
    return features[:_MOST_FEATURES]


def _bars(lengths: list[float], places: list[float], stroke: Stroke) -> Line:
    """Return horizontal bars as one thick line, with a break after each."""
    xs: list[float | None] = []
    ys: list[float | None] = []
    for length, place in zip(lengths, places, strict=True):
        xs += [0, length, None]
        ys += [place, place, None]
    return Line(xs, ys, stroke)


def _feature_axis(features: list[str]) -> Axis:
    """Return a vertical axis that names the features from the top down."""
    names = [shortened(feature, _LONGEST_FEATURE_NAME) for feature in features]
    longest = max(len(name) for name in names)
    return Axis(
        limits=(len(features) - 0.4, -0.6),
        ticks=list(enumerate(names)),
        room=round(_NAME_PADDING + _NAME_LETTER * longest),
        is_nominal=True,
    )


def diagnostics(sampling: Sampling, view: View) -> Columns:
    """Return a row for each sampler, which says how well its chains mixed."""
    rows = []
    for sampler, summary in sides(sampling, view).items():
        values = [getattr(summary, name) for name in _DIAGNOSTICS]
        warning = " ".join(summary.warnings)
        rows.append((sampler, *values, warning))
    return columns_of(("sampler", *_DIAGNOSTICS, "warning"), rows)


FIGURES = {
    "trajectory": trajectory,
    "stays": stays,
    "best-tree": _own_best_tree,
    "tree-size": tree_size,
    "feature-use": feature_use,
}


def figure_of(sampling: Sampling, what: str, view: View, size: Size) -> Figure:
    if what not in FIGURES:
        choices = ", ".join(FIGURES)
        raise GpgmError(f"A sampling has no figure called {excerpt(what)}. Choose from {choices}.")
    return FIGURES[what](sampling, view, size)
