"""A population as the content of a file: NumPy arrays, without pickle."""

import io
import json

import numpy as np

from gpgm_core.trees.population import Population, Symbol


def pack(population: Population) -> bytes:
    def narrow(values: np.ndarray) -> np.ndarray:
        return values.astype(np.min_scalar_type(values.max()))

    content = io.BytesIO()
    np.savez_compressed(
        content,
        symbols=np.frombuffer(json.dumps(population.symbols).encode(), np.uint8),
        nodes=narrow(population.nodes),
        sizes=narrow(population.sizes),
        members=narrow(population.members),
        fitness=population.fitness,
    )
    return content.getvalue()


def unpack(content: bytes) -> Population:
    """Raises ValueError unless the arrays are whole programs, which the compiled kernels rely on."""
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        population = Population(
            tuple(Symbol(*pair) for pair in json.loads(arrays["symbols"].tobytes())),
            arrays["nodes"].astype(np.int32),
            np.concatenate([[0], arrays["sizes"].cumsum(dtype=np.int64)]),
            arrays["members"].astype(np.int32),
            arrays["fitness"].astype(np.float64),
        )
    nodes, starts, members = population.nodes, population.starts, population.members
    sound = (
        all(
            isinstance(name, str) and type(arity) is int and 0 <= arity < 2**24
            for name, arity in population.symbols
        )
        and (nodes.shape, members.shape, population.fitness.shape)
        == ((starts[-1],), (members.size,), (members.size,))
        and 0 <= nodes.min() <= nodes.max() < len(population.symbols)
        and 0 <= members.min() <= members.max() < len(population.sizes)
    )
    ended = (
        np.maximum.accumulate(np.cumsum(1 - population.arities, dtype=np.int64).clip(0))
        if sound
        else np.zeros(1)
    )
    if not np.array_equal(np.flatnonzero(np.diff(ended, prepend=0)) + 1, starts[1:]):
        raise ValueError("not whole programs")
    return population
