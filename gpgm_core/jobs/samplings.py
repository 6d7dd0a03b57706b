"""Creating and computing a sampling, and turning a chain into a run."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.jobs.create import create_run, differences, evolved_recipe, recipe_of
from gpgm_core.jobs.outlines import fitted_outline
from gpgm_core.jobs.processes import process_pool
from gpgm_core.mcmc.summary import summarise
from gpgm_core.readers.tables import read_cases
from gpgm_core.settings import Chains, Evolution, Reading, TreePrior, Windows
from gpgm_core.trees.population import Population
from gpgm_core.workspace.data import described, save_data
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.manifest import Windowed
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Model, Plan, Sampling
from gpgm_core.workspace.store import Workspace, check_name

_CORRELATED = "Successive trees of a chain are alike, so an edge may show that the chain was stuck, not the posterior."


def create_sampling(workspace: Workspace, name: str | None, table: Path | None, values: dict[str, Any]) -> Sampling:
    """Sample classifiers for a table, or else for wine. With ``regression`` or a ``problem``, sample expressions."""
    problem, target = None, values.get("target")
    if values.get("regression") or values.get("problem"):
        chosen = {key: values.get(key) for key in ("problem", "functions", "constants")}
        recipe, columns = evolved_recipe(chosen | {"target": target, "decimal": values.get("decimal")}, table)
        problem, data = Evolution.of(**chosen), recipe.source.task[1]
    elif values.get("functions") or values.get("constants"):
        raise GpgmError("Functions and constants are for expressions. Give --regression or --problem too.")
    else:
        categorical = [part.strip() for part in (values.get("categorical") or "").split(",") if part.strip()]
        columns = read_cases(table, target, categorical, Reading.among(values).decimal) if table else _wine(target)
        data = described(table.name if table else "wine", columns)
    return _create(
        workspace,
        name,
        Model(data=data, problem=problem, prior=TreePrior.among(values), chains=Chains.among(values)),
        columns,
    )


def other_sampler(sampling: Sampling) -> Sampling:
    """Return the same sampling with the other proposal."""
    model = sampling.plan.model
    chains = model.chains.model_copy(
        update={"proposal": "sequential" if model.chains.proposal == "branch" else "branch"}
    )
    return _create(Workspace.of(sampling), None, model.model_copy(update={"chains": chains}), sampling.data())


def compute_sampling(sampling: Sampling, workers: int) -> Generator[tuple[int, int], None, None]:
    """Advance all chains one stretch at a time. The compiled sampler needs only threads."""
    sampler, spans, chains = sampling.sampler, sampling.spans(), range(sampling.plan.model.chains.chains)
    workers = min(workers, len(chains))
    with process_pool(workers) if sampling.plan.model.problem and workers > 1 else ThreadPoolExecutor(workers) as pool:
        for before, span in zip([None, *spans], spans, strict=False):
            states = {
                chain: before and sampling.stretch(chain, before).state
                for chain in chains
                if not sampling.has_stretch(chain, span)
            }
            for chain, stretch in zip(
                states, pool.map(sampler.advance, states, [span] * len(states), states.values()), strict=True
            ):
                sampling.save_stretch(chain, span, stretch)
                yield sampling.progress()
    if not sampling.is_finished():
        sampling.save_summary(summarise(sampler, sampling.chains()))


def windows_of(workspace: Workspace, name: str | None, sampling: Sampling, values: dict[str, Any]) -> Run:
    """Create a run whose generations are windows of one chain, with the log-likelihood as their fitness."""
    sampling.summary()  # refuses one that is not finished
    windows, sampler = Windows.among(values), sampling.sampler
    if windows.chain > sampler.chains.chains:
        raise GpgmError(f"Choose a chain from 1 to {sampler.chains.chains}.")
    recipe = recipe_of(Windowed(sampling=sampling.name, origin=sampling.id, windows=windows), values)

    def fill(draft: Run) -> None:
        stretches = [sampling.stretch(windows.chain - 1, span) for span in sampling.spans()]
        rules, starts, steps = sampler.kept(stretches, burnt=False)
        trees = np.split((rules[:, 0] % len(sampler.symbols)).astype(np.int32), starts[1:-1])
        fitness = np.concatenate([stretch.log_likelihood for stretch in stretches])[steps]
        parts = dict(enumerate(np.array_split(np.arange(len(steps)), min(windows.windows, len(steps))), 1))
        for number, part in parts.items():
            draft.save_population(
                number, Population.of(sampler.symbols, [trees[at].tobytes() for at in part], fitness[part])
            )
        covers = tuple(f"iterations {steps[part[0]] + 1:,} to {steps[part[-1]] + 1:,}" for part in parts.values())
        outline = fitted_outline(draft, list(parts), recipe, True)
        draft.save_outline(outline.model_copy(update={"unit": "window", "steps": covers, "warnings": (_CORRELATED,)}))

    return create_run(workspace, name, f"{sampling.name[:80]}-chain{windows.chain}", recipe, fill)


def _create(workspace: Workspace, name: str | None, model: Model, columns: dict[str, np.ndarray] | None) -> Sampling:
    sampler = model.sampler(columns)
    sampler.symbols  # noqa: B018  # refuses a problem that does not suit
    if name is None:
        subject = Path(model.data.file).stem[:60] if model.data else model.problem and model.problem.problem
        stem = f"{subject}-{model.label.replace(', ', '-')}"
        taken = {
            each.name
            for each in workspace.everything()
            if not (isinstance(each, Sampling) and each.plan.model == model)
        }
        name = next(name for name in (stem if n == 1 else f"{stem}-{n}" for n in count(1)) if name not in taken)
    if isinstance(existing := workspace.find_any(name := check_name(name)), Sampling):
        if difference := next(differences(existing.plan.model.model_dump(), model.model_dump()), None):
            raise GpgmError(f"A sampling called {excerpt(name)} exists, with {difference}. Choose another name.")
        return existing
    workspace.require_free(name)
    sampling = Sampling(workspace.new_folder("samplings", name))
    (sampling.folder / "chains").mkdir()
    if columns:
        save_data(sampling.folder, columns)
    write_atomically(
        sampling.folder / "sampling.json",
        Plan(name=name, model=model, stretch=sampler.stretch).model_dump_json().encode(),
    )
    return sampling


def _wine(target: str | None) -> dict[str, np.ndarray]:
    from sklearn.datasets import load_wine

    if target not in (None, "target", "class"):
        raise GpgmError(f"The wine example's target is its class, not {excerpt(target)}.")
    wine = load_wine()
    return dict(zip(wine.feature_names, wine.data.T, strict=True)) | {"class": wine.target_names[wine.target]}
