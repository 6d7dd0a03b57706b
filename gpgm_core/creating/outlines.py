"""Deciding a run's prototype tree, and refusing one that is too much to learn."""

from collections.abc import Iterator, Sequence

from gpgm_core.evolution.problems import RANDOM, Problem, problem_of
from gpgm_core.networks.limits import require_memory, require_room_to_learn
from gpgm_core.settings import Alignment, Evolution
from gpgm_core.trees.alphabet import Alphabet, fitted_alphabet
from gpgm_core.trees.population import Population
from gpgm_core.trees.positions import fitted_prototype, full_prototype
from gpgm_core.trees.prototype import Prototype
from gpgm_core.trees.signatures import with_signatures
from gpgm_core.workspace.data import DataColumns
from gpgm_core.workspace.manifest import Evolved, Outline, Recipe
from gpgm_core.workspace.run import Run

_BYTES_PER_NODE = 40
_BYTES_PER_SYMBOL = 150
_BYTES_KEPT = 32 * 2**20  # of populations, while a prototype tree is fitted to them
_GENERATIONS_MEASURED = 5  # about how many are read to find the size of a run's populations


def evolved_outline(recipe: Recipe, columns: DataColumns | None) -> tuple[Outline, bool]:
    """Check a GP run's settings, and return its outline and whether that is final.

    It is final if the settings alone decide the positions and their states. Otherwise it is fitted
    again once the programs are bred.
    """
    assert isinstance(recipe.source, Evolved)
    settings = recipe.source.settings
    alignment = recipe.alignment
    problem = problem_of(settings, columns)
    kept_symbols = sorted(problem.symbols)[: alignment.max_symbols]
    alphabet = Alphabet(tuple(kept_symbols))
    prototype = full_prototype(alphabet, settings.max_depth, alignment.positions)
    require_room(prototype, settings.population, recipe)
    _require_room_to_breed(problem, settings)

    with_one_more = full_prototype(alphabet, settings.max_depth, alignment.positions + 1)
    has_every_position = len(with_one_more) == len(prototype)
    final = has_every_position and _each_symbol_has_a_state(problem, alignment)

    prototype = prototype.with_fitness(alignment.fitness_classes, False)
    generations = tuple(range(settings.generations + 1))
    return Outline(generations=generations, prototype=prototype), final


def recorded_outline(first: Population, recipe: Recipe, higher_is_better: bool) -> Outline:
    """Return the provisional outline of a recording, of which only one generation is known."""
    positions = recipe.alignment.positions
    alphabet = fitted_alphabet([first], recipe.alignment, open_ended=True)
    depth_limit = positions  # no limit in effect, as no tree of that many positions is deeper
    prototype = full_prototype(alphabet, depth_limit, positions)
    prototype = with_signatures(prototype, [first])
    require_room(prototype, len(first), recipe)
    return Outline(generations=(), prototype=prototype, higher_is_better=higher_is_better)


def fitted_outline(
    run: Run, generations: Sequence[int], recipe: Recipe, higher_is_better: bool
) -> Outline:
    """Fit a prototype tree to a run's stored populations."""
    reader = _RepeatedReader(run)

    def populations() -> Iterator[Population]:
        return map(reader.read, generations)

    prototype = fitted_prototype(populations, recipe.alignment)
    if recipe.source.fitness_problem is None:  # gpgm's own problems have no types
        prototype = with_signatures(prototype, populations())
    prototype = prototype.with_fitness(recipe.alignment.fitness_classes, higher_is_better)

    stride = max(1, len(generations) // _GENERATIONS_MEASURED)
    rows = max(len(reader.read(generation).sizes) for generation in generations[::stride])
    require_room(prototype, rows, recipe)
    return Outline(
        generations=tuple(generations),
        prototype=prototype,
        higher_is_better=higher_is_better,
    )


class _RepeatedReader:
    """Reads a run's populations for many passes, and keeps as many as fit in a fixed room."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._kept: dict[int, Population] = {}
        self._bytes_left = _BYTES_KEPT

    def read(self, generation: int) -> Population:
        """Return a population without its births."""
        if generation in self._kept:
            return self._kept[generation]
        population = self._run.population(generation).with_births(None)
        size = _bytes_in(population)
        if size <= self._bytes_left:
            self._kept[generation] = population
            self._bytes_left -= size
        return population


def _bytes_in(population: Population) -> int:
    """Return about how much memory a population takes, without its births."""
    arrays = [
        population.nodes,
        population.arities,
        population.starts,
        population.members,
        population.copies,
        *population.columns.values(),
    ]
    return sum(array.nbytes for array in arrays) + _BYTES_PER_SYMBOL * len(population.symbols)


def require_room(prototype: Prototype, rows: int, recipe: Recipe) -> None:
    """Refuse a table of this shape if learning its network would take too much."""
    state_count = sum(len(states) for states in prototype.states)
    require_room_to_learn(len(prototype), rows, state_count, recipe.learning)


def _require_room_to_breed(problem: Problem, settings: Evolution) -> None:
    """Refuse an initial population that would not fit in memory."""
    greatest_arity = max(symbol.arity for symbol in problem.symbols)
    depth = min(settings.init_max_depth, settings.max_depth)
    nodes_per_program = max(2, greatest_arity) ** depth  # about the mean, or above it
    needed = _BYTES_PER_NODE * settings.population * nodes_per_program
    require_memory(needed, "the population or the initial depth")


def _each_symbol_has_a_state(problem: Problem, alignment: Alignment) -> bool:
    """Say whether no two of a problem's symbols or constants will have to share a state."""
    if RANDOM in problem.constants or len(problem.symbols) > alignment.max_symbols:
        return False
    if alignment.bins > 1:
        return not problem.constants
    return len(problem.constants) <= alignment.max_constants
