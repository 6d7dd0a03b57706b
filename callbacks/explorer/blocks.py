"""The cards about blocks."""

from typing import Any

from dash import Dash

from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from ..state import Options


def layout(run: Run, options: Options) -> list[Any]:
    return []


def register(app: Dash, workspace: Workspace) -> None:
    pass
