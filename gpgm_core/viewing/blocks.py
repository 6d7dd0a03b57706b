"""A run's building blocks, as a view asks for them.

What is counted in a generation is kept, so a run that grows pays only for its new generations.
"""

from contextlib import suppress
from functools import lru_cache

from gpgm_core.blocks.patterns import Pattern
from gpgm_core.blocks.reading import LackingSymbolError, Vocabulary
from gpgm_core.errors import GpgmError
from gpgm_core.trees.population import Symbol
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


def pattern_of(run: Run, view: View) -> Pattern:
    """Return the view's block. One that cannot be read, or that the run cannot have, is refused."""
    if view.block is None:
        raise GpgmError("Choose a block, as in mul(x0, ?).")
    return _read(run, view.block, view)


def _read(run: Run, text: str, view: View) -> Pattern:
    """The prototype tree names most symbols, which spares reading every generation."""
    alphabet = run.prototype.alphabet
    if not alphabet.others:
        named = Vocabulary(alphabet.named)
        with suppress(LackingSymbolError):
            return named.pattern(text, named.sameness(view.commutative, view.pool_constants))
    whole = _vocabulary(run, tuple(run.finished()))
    return whole.pattern(text, whole.sameness(view.commutative, view.pool_constants))


@lru_cache(maxsize=8)
def _vocabulary(run: Run, generations: tuple[int, ...]) -> Vocabulary:
    symbols = set(run.prototype.alphabet.named)
    for generation in generations:
        symbols.update(_used_symbols(run, generation))
    return Vocabulary(symbols)


@lru_cache(maxsize=2048)
def _used_symbols(run: Run, generation: int) -> list[Symbol]:
    return run.population(generation).used_symbols
