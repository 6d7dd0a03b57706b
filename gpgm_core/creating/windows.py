"""Turning a chain into a run."""

from typing import Any

import numpy as np

from gpgm_core.creating.outlines import fitted_outline
from gpgm_core.creating.runs import create_run, recipe_of
from gpgm_core.errors import GpgmError
from gpgm_core.settings import Windows
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Windowed
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace

_CORRELATED = "Successive trees of a chain are alike, so an edge may show that the chain was stuck, not the posterior."


def windows_of(
    workspace: Workspace, name: str | None, sampling: Sampling, values: dict[str, Any]
) -> Run:
    """Create a run whose generations are windows of one chain, with the log-likelihood as their fitness."""
    sampling.summary()  # refuses one that is not finished
    windows, sampler = Windows.among(values), sampling.sampler
    if windows.chain > sampler.chains.chains:
        raise GpgmError(f"Choose a chain from 1 to {sampler.chains.chains}.")
    recipe = recipe_of(
        Windowed(sampling=sampling.name, origin=sampling.id, windows=windows), values
    )

    def fill(draft: Run) -> None:
        stretches = [sampling.stretch(windows.chain - 1, span) for span in sampling.spans()]
        rules, starts, steps = sampler.kept(stretches, burnt=False)
        trees = np.split((rules[:, 0] % len(sampler.symbols)).astype(np.int32), starts[1:-1])
        fitness = np.concatenate([stretch.log_likelihood for stretch in stretches])[steps]
        parts = dict(
            enumerate(np.array_split(np.arange(len(steps)), min(windows.windows, len(steps))), 1)
        )
        for number, part in parts.items():
            draft.save_population(
                number,
                Population.of(sampler.symbols, [trees[at].tobytes() for at in part], fitness[part]),
            )
        covers = tuple(
            f"iterations {steps[part[0]] + 1:,} to {steps[part[-1]] + 1:,}"
            for part in parts.values()
        )
        outline = fitted_outline(draft, list(parts), recipe, True)
        draft.save_outline(
            outline.model_copy(
                update={"unit": "window", "steps": covers, "warnings": (_CORRELATED,)}
            )
        )

    return create_run(workspace, name, f"{sampling.name[:80]}-chain{windows.chain}", recipe, fill)
