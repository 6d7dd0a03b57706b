"""Turning one chain of a sampling into a run, with windows of the chain as its generations."""

from functools import partial
from typing import Any

import numpy as np

from gpgm_core.creating.outlines import fitted_outline
from gpgm_core.creating.recipes import recipe_of
from gpgm_core.creating.runs import create_run
from gpgm_core.creating.unused import warn_of_idle
from gpgm_core.errors import GpgmError
from gpgm_core.settings import Warn, Windows, warn_in_python, warn_of_unused
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Recipe, Windowed
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace

_SAMPLING_LETTERS = 80  # of the sampling's name in the run's default name
_CORRELATED = (
    "Successive trees of a chain are alike, "
    "so an edge may show that the chain was stuck, not the posterior."
)


def windows_of(
    workspace: Workspace,
    name: str | None,
    sampling: Sampling,
    values: dict[str, Any],
    warn: Warn = warn_in_python,
) -> Run:
    """Create a run from the windows of one chain. A tree's fitness is its log-likelihood."""
    sampling.summary()  # refuses one that is not finished
    windows = Windows.among(values)
    chain_count = sampling.sampler.chains.chains
    if windows.chain > chain_count:
        raise GpgmError(f"Choose a chain from 1 to {chain_count}.")

    warn_of_unused(values, ["bands"], "a sampling is cut into windows, and not into bands", warn)
    if values.get("better") == "lower":
        warn_of_unused(values, ["better"], "a higher log-likelihood is always better", warn)

    source = Windowed(sampling=sampling.name, origin=sampling.id, windows=windows)
    recipe = recipe_of(source, values)
    warn_of_idle([recipe], values, warn)
    default_name = f"{sampling.name[:_SAMPLING_LETTERS]}-chain{windows.chain}"
    fill = partial(_fill, sampling, windows, recipe)
    run = create_run(workspace, name, default_name, recipe, fill)
    made = len(run.generations)
    if values.get("windows") and made < windows.windows:
        warn(f"The chain has only {made} kept trees, so there are only {made} windows.")
    return run


def _fill(sampling: Sampling, windows: Windows, recipe: Recipe, draft: Run) -> None:
    """Cut the chain's kept trees, burn-in included, into equal windows, and store each."""
    sampler = sampling.sampler
    stretches = sampling.stretches(windows.chain - 1)
    rules, starts, iterations = sampler.kept(stretches, burnt=False)
    node_symbols = sampler.symbol_indices(rules)
    trees = np.split(node_symbols, starts[1:-1])
    log_likelihoods = np.concatenate([stretch.log_likelihood for stretch in stretches])
    fitness = log_likelihoods[iterations]

    window_count = min(windows.windows, len(iterations))
    numbers = range(1, window_count + 1)
    indices_by_window = np.array_split(np.arange(len(iterations)), window_count)
    steps = []
    for number, indices in zip(numbers, indices_by_window, strict=True):
        programs = [trees[index].tobytes() for index in indices]
        draft.save_population(number, Population.of(sampler.symbols, programs, fitness[indices]))
        covered = iterations[indices] + 1  # users count iterations from 1
        steps.append(f"iterations {covered[0]:,} to {covered[-1]:,}")

    outline = fitted_outline(draft, numbers, recipe, higher_is_better=True)
    changes = {"unit": "window", "steps": tuple(steps), "warnings": (_CORRELATED,)}
    draft.save_outline(outline.model_copy(update=changes))
