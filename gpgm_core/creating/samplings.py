"""Creating a sampling."""

from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.creating.runs import differences, evolved_recipe
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.tables import read_cases
from gpgm_core.settings import Chains, ProblemChoice, Reading, TreePrior
from gpgm_core.workspace.data import described, save_data
from gpgm_core.workspace.sampling import Sampling, SamplingManifest, SamplingRecipe
from gpgm_core.workspace.store import Workspace, check_name


def create_sampling(
    workspace: Workspace, name: str | None, table: Path | None, values: dict[str, Any]
) -> Sampling:
    """Sample classifiers for a table, or else for wine. With ``regression`` or a ``problem``, sample expressions."""
    problem, target = None, values.get("target")
    if values.get("regression") or values.get("problem"):
        chosen = {key: values.get(key) for key in ProblemChoice.model_fields}
        recipe, columns = evolved_recipe(
            chosen | {"target": target, "decimal": values.get("decimal")}, table
        )
        problem, data = ProblemChoice.of(**chosen), recipe.source.fitness_data
    elif values.get("functions") or values.get("constants"):
        raise GpgmError(
            "Functions and constants are for expressions. Give --regression or --problem too."
        )
    else:
        categorical, ignored = (
            [part.strip() for part in (values.get(key) or "").split(",") if part.strip()]
            for key in ("categorical", "ignore")
        )
        columns = (
            read_cases(table, target, categorical, ignored, Reading.among(values).decimal)
            if table
            else _wine(target)
        )
        data = described(table.name if table else "wine", columns)
    return _create(
        workspace,
        name,
        SamplingRecipe(
            data=data, problem=problem, prior=TreePrior.among(values), chains=Chains.among(values)
        ),
        columns,
    )


def other_sampler(sampling: Sampling) -> Sampling:
    """Return the same sampling with the other proposal."""
    model = sampling.manifest.recipe
    chains = model.chains.model_copy(
        update={"proposal": "sequential" if model.chains.proposal == "branch" else "branch"}
    )
    return _create(
        Workspace.of(sampling), None, model.model_copy(update={"chains": chains}), sampling.data()
    )


def _create(
    workspace: Workspace,
    name: str | None,
    model: SamplingRecipe,
    columns: dict[str, np.ndarray] | None,
) -> Sampling:
    sampler = model.sampler(columns)
    sampler.symbols  # noqa: B018  # refuses a problem that does not suit
    if name is None:
        subject = (
            Path(model.data.file).stem[:60]
            if model.data
            else model.problem and model.problem.problem
        )
        stem = f"{subject}-{model.label.replace(', ', '-')}"
        name = workspace.free_name(
            stem, lambda each: isinstance(each, Sampling) and each.manifest.recipe == model
        )
    if isinstance(existing := workspace.find_any(name := check_name(name)), Sampling):
        if difference := next(
            differences(existing.manifest.recipe.model_dump(), model.model_dump()), None
        ):
            raise GpgmError(
                f"A sampling called {excerpt(name)} exists, with {difference}. Choose another name."
            )
        return existing
    workspace.require_free(name)
    sampling = Sampling(workspace.new_folder("samplings", name))
    (sampling.folder / "chains").mkdir()
    if columns:
        save_data(sampling.folder, columns)
    workspace.claim(
        sampling.folder / "sampling.json",
        SamplingManifest(name=name, model=model, stretch=sampler.stretch),
    )
    return sampling


def _wine(target: str | None) -> dict[str, np.ndarray]:
    from sklearn.datasets import load_wine

    if target not in (None, "target", "class"):
        raise GpgmError(f"The wine example's target is its class, not {excerpt(target)}.")
    wine = load_wine()
    return dict(zip(wine.feature_names, wine.data.T, strict=True)) | {
        "class": wine.target_names[wine.target]
    }
