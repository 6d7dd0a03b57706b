"""gpgm: Bayesian networks of genetic programming populations.

Only the names in ``__all__`` are public. They load on first use, which keeps the command line quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gpgm_core.errors import GpgmError

if TYPE_CHECKING:
    from gpgm_core.api import StoredRun, StoredStudy, list_runs, open_run, open_study
    from gpgm_core.networks.learn import learn_network
    from gpgm_core.networks.network import Network
    from gpgm_core.recording import Recording, record_deap, record_gplearn, run_deap

__all__ = [
    "GpgmError",
    "Network",
    "Recording",
    "StoredRun",
    "StoredStudy",
    "learn_network",
    "list_runs",
    "open_run",
    "open_study",
    "record_deap",
    "record_gplearn",
    "run_deap",
]

_HOMES = {"Network": "networks.network", "learn_network": "networks.learn"}
_HOMES |= dict.fromkeys(["StoredRun", "StoredStudy", "list_runs", "open_run", "open_study"], "api")
_HOMES |= dict.fromkeys(["Recording", "record_deap", "record_gplearn", "run_deap"], "recording")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
