"""Creating a sampling. Asking again with the same name and settings returns the one that exists."""

from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.creating.mismatches import mismatches, warn_if_read_otherwise
from gpgm_core.creating.recipes import evolved_recipe
from gpgm_core.creating.runs import TABLE_LETTERS
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.mcmc.cases import MAX_CELLS
from gpgm_core.readers.column_names import no_such_column, spelling_in
from gpgm_core.readers.tables import has_numeric_target, read_cases
from gpgm_core.settings import (
    NUMERIC_TABLE_KEYS,
    Chains,
    ProblemChoice,
    TableReading,
    Targeting,
    TreePrior,
    Warn,
    names_in,
    warn_in_python,
    warn_of_idle_chains,
    warn_of_unused,
)
from gpgm_core.workspace.data import DataColumns, identify_data, save_data
from gpgm_core.workspace.sampling import Sampling, SamplingManifest, SamplingRecipe
from gpgm_core.workspace.store import Stored, Workspace, check_name


def create_sampling(
    workspace: Workspace,
    name: str | None,
    table: Path | None,
    values: dict[str, Any],
    warn: Warn = warn_in_python,
    note: Warn | None = None,
) -> Sampling:
    """Create a sampling of trees for a table, or else for the wine example.

    If ``values`` has ``regression`` or a ``problem``, it samples expressions instead. ``note`` is
    told how the table was read. By default ``warn`` is.
    """
    reading = TableReading.among(values)
    ignored = reading.ignored_columns
    note = note or warn
    target_kind = Targeting.among(values).target_kind
    numeric_target = False
    if values.get("regression") or values.get("problem"):
        # The table and the problem are read and checked as they are for a GP run.
        relevant = [*ProblemChoice.model_fields, "target", *NUMERIC_TABLE_KEYS]
        run_values = {key: values.get(key) for key in relevant}
        run_recipe, columns = evolved_recipe(run_values, table, note, warn)
        problem = ProblemChoice.among(values)
        data = run_recipe.source.fitness_data
    elif values.get("functions") or values.get("constants"):
        raise GpgmError(
            "Functions and constants are for expressions. Give --expressions or --problem too."
        )
    else:
        if table:
            wanted = values.get("target")
            columns = read_cases(table, wanted, reading, note, warn, MAX_CELLS, target_kind)
            numeric_target = has_numeric_target(columns, target_kind, note)
        else:
            columns = _wine(values, warn)
        problem = None
        data = identify_data(table.name if table else "wine", columns)

    recipe = SamplingRecipe(
        data=data,
        problem=problem,
        prior=TreePrior.among(values),
        chains=Chains.among(values),
        numeric_target=numeric_target,
    )
    _warn_of_idle(recipe, table, values, warn)
    if columns:
        recipe.sampler(columns).warn_of_fewer_kept(values, warn)
        target = list(columns)[-1]
        if not table and any(spelling_in([target], column) for column in ignored):
            warn(
                f"{excerpt(target)} is the column to predict, so it cannot be left out. "
                "To predict another, name that as the target."
            )
        existing = workspace.find_any(name) if name else None
        if isinstance(existing, Sampling):
            _require_left_out(existing, columns, ignored)
    namesake = None if name else workspace.find_any(_usual_name(recipe))
    if isinstance(namesake, Sampling):
        warn_if_read_otherwise(namesake.name, namesake.manifest.recipe, recipe, note)
    return _create(workspace, name, recipe, columns)


def _require_left_out(existing: Sampling, columns: DataColumns, ignored: list[str]) -> None:
    """Refuse to go on with a sampling that uses a column which is now left out."""
    dropped = [column for column in existing.data() or {} if column not in columns]
    for wanted in ignored:
        column = spelling_in(dropped, wanted)
        if column is not None:
            raise GpgmError(
                f"A sampling called {excerpt(existing.name)} exists, and it uses the column "
                f"{excerpt(column)}, which you leave out. An older gpgm kept such columns for "
                "expressions and for wine, even when told to leave them out. Choose another name "
                "to sample without the column, or finish this sampling with gpgm resume."
            )


def _warn_of_idle(
    recipe: SamplingRecipe, table: Path | None, values: dict[str, Any], warn: Warn
) -> None:
    """Warn of the settings that this kind of sampling has no use for."""
    if recipe.problem:
        because = "expressions are sampled, and not trees"
        warn_of_unused(values, ["categorical", "min_leaf", "target_kind"], because, warn)
    if not recipe.data:
        warn_of_unused(values, ["ignore"], "a built-in problem has no table", warn)
    if not table:
        of_files = [key for key in NUMERIC_TABLE_KEYS if key != "ignore"]
        warn_of_unused(values, of_files, "no table is read", warn)
    warn_of_idle_chains(recipe.chains, values, warn)


def other_sampler(sampling: Sampling) -> Sampling:
    """Return the sampling that differs from this one only in having the other proposal."""
    recipe = sampling.manifest.recipe
    other_proposal = "sequential" if recipe.chains.proposal == "branch" else "branch"
    other_chains = recipe.chains.model_copy(update={"proposal": other_proposal})
    other_recipe = recipe.model_copy(update={"chains": other_chains})
    return _create(Workspace.of(sampling), None, other_recipe, sampling.data())


def _create(
    workspace: Workspace, name: str | None, recipe: SamplingRecipe, columns: DataColumns | None
) -> Sampling:
    sampler = recipe.sampler(columns)
    _ = sampler.symbols  # refuses a problem that cannot be sampled
    if name is None:
        name = _default_name(workspace, recipe)
    name = check_name(name)

    existing = workspace.find_any(name)
    if isinstance(existing, Sampling):
        _require_same(existing, recipe)
        return existing

    workspace.require_free(name)
    sampling = workspace.new(Sampling, name)
    sampling.chains_folder.mkdir()
    if columns:
        save_data(sampling.folder, columns)
    thinning = sampler.bounded().thin
    manifest = SamplingManifest(
        name=name, recipe=recipe, stretch=sampler.stretch, thinning=thinning
    )
    workspace.claim(sampling, manifest)
    return sampling


def _default_name(workspace: Workspace, recipe: SamplingRecipe) -> str:
    """Return the name of the sampling that has this recipe, or else a new name."""

    def is_same(stored: Stored) -> bool:
        return isinstance(stored, Sampling) and stored.manifest.recipe == recipe

    return workspace.free_name(_usual_name(recipe), is_same)


def _usual_name(recipe: SamplingRecipe) -> str:
    subject = Path(recipe.data.file).stem[:TABLE_LETTERS] if recipe.data else recipe.problem_name
    moves = recipe.label.replace(", ", "-")
    return f"{subject}-{moves}"


def _require_same(existing: Sampling, recipe: SamplingRecipe) -> None:
    stored = existing.manifest.recipe
    if stored.data == recipe.data and stored.numeric_target != recipe.numeric_target:
        kind = "number" if stored.numeric_target else "class"
        raise GpgmError(
            f"A sampling called {excerpt(existing.name)} exists, with another kind of target. "
            f"Choose another name, or give --target-kind {kind}."
        )
    mismatch = next(mismatches(stored.model_dump(), recipe.model_dump()), None)
    if mismatch:
        raise GpgmError(
            f"A sampling called {excerpt(existing.name)} exists, with {mismatch}. "
            "Choose another name, or finish it with gpgm resume."
        )


def _wine(values: dict[str, Any], warn: Warn) -> DataColumns:
    """Return scikit-learn's wine example, with each wine's class last."""
    from sklearn.datasets import load_wine

    target = values.get("target")
    if target not in (None, "target", "class"):
        raise GpgmError(f"The wine example's target is its class, not {excerpt(target)}.")
    if values.get("target_kind") == "number":
        raise GpgmError("The wine example's target is a class. For a number, give a table.")
    wine = load_wine()
    columns = dict(zip(wine.feature_names, wine.data.T, strict=True))
    columns["class"] = wine.target_names[wine.target]

    categorical = _columns_named(columns, values.get("categorical"), warn)
    ignored = _columns_named(columns, values.get("ignore"), warn)
    for feature in wine.feature_names:
        if feature in ignored:
            del columns[feature]
        elif feature in categorical:
            columns[feature] = np.char.mod("%g", columns[feature])
    if len(columns) == 1:
        raise GpgmError("Every feature of the wine example is left out. Keep at least one.")
    return columns


def _columns_named(columns: DataColumns, text: str | None, warn: Warn) -> set[str]:
    """Return the wine example's columns that a list names, and warn of any that it lacks."""
    names = list(columns)
    named = set()
    for wanted in names_in(text):
        name = spelling_in(names, wanted)
        if name is None:
            missing = no_such_column(names, wanted)
            warn(f"Naming {excerpt(wanted)} has no effect. In the wine example, {missing}.")
        else:
            named.add(name)
    return named
