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
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return Population(
            tuple(Symbol(*pair) for pair in json.loads(arrays["symbols"].tobytes())),
            arrays["nodes"].astype(np.int32),
            np.concatenate([[0], arrays["sizes"].cumsum(dtype=np.int64)]),
            arrays["members"].astype(np.int32),
            arrays["fitness"],
        )
