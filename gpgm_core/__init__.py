"""gpgm: Bayesian networks of genetic programming populations.

Only ``__version__`` and the names in ``__all__`` are public. They load on first use, which keeps
the command line quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gpgm_core.errors import GpgmError, WaitTimeoutError
from gpgm_core.version import __version__ as __version__

if TYPE_CHECKING:
    from gpgm_core.api import (
        StoredRun,
        StoredSampling,
        StoredStudy,
        list_runs,
        list_samplings,
        list_studies,
        open_run,
        open_sampling,
        open_study,
    )
    from gpgm_core.classifier import BayesianTreeClassifier
    from gpgm_core.evolution.drift import with_drift
    from gpgm_core.mcmc.builtin_priors import expression_prior, tree_prior
    from gpgm_core.mcmc.draws import Draws
    from gpgm_core.mcmc.exact import enumerate_exact
    from gpgm_core.mcmc.programs import Posterior, sample
    from gpgm_core.networks.learn import learn_network
    from gpgm_core.networks.network import Network
    from gpgm_core.program import Program
    from gpgm_core.recording import Recording, record_deap, record_gplearn, run_deap
    from gpgm_core.regressor import BayesianTreeRegressor

__all__ = [
    "BayesianTreeClassifier",
    "BayesianTreeRegressor",
    "Draws",
    "GpgmError",
    "Network",
    "Posterior",
    "Program",
    "Recording",
    "StoredRun",
    "StoredSampling",
    "StoredStudy",
    "WaitTimeoutError",
    "enumerate_exact",
    "expression_prior",
    "learn_network",
    "list_runs",
    "list_samplings",
    "list_studies",
    "open_run",
    "open_sampling",
    "open_study",
    "record_deap",
    "record_gplearn",
    "run_deap",
    "sample",
    "tree_prior",
    "with_drift",
]

_NAMES_BY_MODULE = {
    "api": [
        "StoredRun",
        "StoredSampling",
        "StoredStudy",
        "list_runs",
        "list_samplings",
        "list_studies",
        "open_run",
        "open_sampling",
        "open_study",
    ],
    "classifier": ["BayesianTreeClassifier"],
    "evolution.drift": ["with_drift"],
    "mcmc.draws": ["Draws"],
    "mcmc.exact": ["enumerate_exact"],
    "mcmc.programs": ["Posterior", "sample"],
    "mcmc.builtin_priors": ["expression_prior", "tree_prior"],
    "networks.learn": ["learn_network"],
    "networks.network": ["Network"],
    "program": ["Program"],
    "recording": ["Recording", "record_deap", "record_gplearn", "run_deap"],
    "regressor": ["BayesianTreeRegressor"],
}


def __getattr__(name: str) -> Any:
    """Import a public name from the module that defines it."""
    for module_name, names in _NAMES_BY_MODULE.items():
        if name in names:
            module = import_module(f"{__name__}.{module_name}")
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """List the public names before they are loaded, so that a notebook can complete them."""
    special = [name for name in globals() if name.startswith("__")]
    return sorted([*__all__, *special])
