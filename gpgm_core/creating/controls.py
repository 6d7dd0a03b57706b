"""Creating a run's drift control."""

from gpgm_core.creating.runs import create_bred
from gpgm_core.errors import GpgmError
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

_NAME_LETTERS = 90  # of the run's name, so that its control's is never too long


def can_have_control(run: Run) -> bool:
    source = run.manifest.recipe.source
    return isinstance(source, Evolved) and not source.settings.drift


def create_control(run: Run) -> Run:
    """Return a run with the same settings, seed and first generation, which selects at random."""
    recipe = run.manifest.recipe
    source = recipe.source
    if not can_have_control(run):
        raise GpgmError(f"{run.title} was not bred here with selection, so it has no such control.")
    assert isinstance(source, Evolved)
    settings = source.settings.model_copy(update={"drift": True})
    drifting = source.model_copy(update={"settings": settings})
    control_recipe = recipe.model_copy(update={"source": drifting})
    name = f"{run.name[:_NAME_LETTERS]}-drift"
    return create_bred(Workspace.of(run), None, name, control_recipe, run.data())
