"""Computing a sampling."""

from collections.abc import Generator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import repeat

from gpgm_core.computing.processes import process_pool
from gpgm_core.mcmc.summary import summarise
from gpgm_core.workspace.sampling import Sampling


def compute_sampling(sampling: Sampling, workers: int) -> Generator[tuple[int, int], None, None]:
    """Advance all chains one stretch at a time, and yield the progress after each."""
    sampler = sampling.sampler
    chains = range(sampling.manifest.recipe.chains.chains)
    with _pool(sampling, min(workers, len(chains))) as pool:
        earlier = None
        for span in sampling.spans():
            behind = [chain for chain in chains if not sampling.has_stretch(chain, span)]
            states = [
                sampling.stretch(chain, earlier).state if earlier else None for chain in behind
            ]
            stretches = pool.map(sampler.advance, behind, repeat(span), states)
            for chain, stretch in zip(behind, stretches, strict=True):
                sampling.save_stretch(chain, span, stretch)
                yield sampling.progress()
            earlier = span
    if not sampling.is_finished():
        if not sampling.manifest.recipe.problem:
            sampling.save_forest(sampler.forest(sampling.chains()))
        sampling.save_summary(summarise(sampler, list(sampling.chains())))


def _pool(sampling: Sampling, workers: int) -> AbstractContextManager[Executor]:
    """Trees are sampled by compiled code, which threads can share. Expressions need processes."""
    if sampling.manifest.recipe.problem and workers > 1:
        return process_pool(workers)
    return ThreadPoolExecutor(workers)
