"""A generation's network for other tools. A model is always whole: a view's filters would falsify it."""

import io
import json
import re
from collections.abc import Iterator

import networkx as nx
import numpy as np

from gpgm_core.analysis.generation import Result
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.network import STROKES
from gpgm_core.trees.paths import FITNESS
from gpgm_core.viewing import selection
from gpgm_core.workspace.run import Run

_WORDS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "pdiv", "^": "pow"}
_RESERVED = {
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "default",
    "table",
}


def write(run: Run, result: Result, extension: str) -> bytes:
    if extension == "graphml":
        content = io.BytesIO()
        nx.write_graphml(nx.relabel_nodes(graph(run, result), lambda number: f"n{number}"), content)
        return content.getvalue()
    return "".join({"bif": _bif, "dot": _dot, "json": _json}[extension](run, result)).encode()


def graph(run: Run, result: Result) -> nx.DiGraph:
    """Return the network over position numbers, with the layout in ``x`` and ``y``."""
    prototype = run.prototype
    found = nx.DiGraph(run=run.name, generation=result.generation, score=result.score)
    for number, (x, y) in enumerate(
        geometry(prototype.paths, (1600, 700)).points.round(1).tolist(), 1
    ):
        found.add_node(number, position=number, depth=len(prototype.paths[number - 1]), x=x, y=y)
    for edge in result.edges:
        kind = prototype.edge_type(*edge.pair)
        flags = {
            "compelled": edge.compelled,
            "beyond_shape": edge.beyond_shape,
            "constant": result.touches_constant(edge),
        }
        found.add_edge(edge.source + 1, edge.target + 1, type=kind, strength=edge.strength, **flags)
    return found


def _tables(run: Run, result: Result) -> Iterator[tuple[int, list[int], np.ndarray]]:
    model = selection.model(run, result.generation)
    return (
        (position, parents, model.probabilities(position))
        for position, parents in enumerate(model.parents)
    )


def _json(run: Run, result: Result) -> Iterator[str]:
    network = graph(run, result)
    positions = [
        {
            "position": position + 1,
            "path": "fitness"
            if run.prototype.paths[position] == FITNESS
            else run.prototype.paths[position],
            "states": run.prototype.labels[position],
            "parents": [parent + 1 for parent in parents],
            "probabilities": table.tolist(),
        }
        for position, parents, table in _tables(run, result)
    ]
    edges = [
        {"source": source, "target": target, **about}
        for source, target, about in network.edges(data=True)
    ]
    yield json.dumps(network.graph | {"positions": positions, "edges": edges})


def _dot(run: Run, result: Result) -> Iterator[str]:
    network = graph(run, result)
    yield "digraph network {\n  layout=neato; splines=true; node [shape=circle, width=0.45, fixedsize=true];\n"
    for number, about in network.nodes(data=True):
        yield f'  n{number} [label="{number}", pos="{about["x"] / 72:.2f},{about["y"] / 72:.2f}!"];\n'
    for source, target, about in network.edges(data=True):
        look = f'color="{STROKES[about["type"]].colour}", dir={"forward" if about["compelled"] else "none"}'
        yield f'  n{source} -> n{target} [type="{about["type"]}", strength="{about["strength"]}", {look}];\n'
    yield "}\n"


def _bif(run: Run, result: Result) -> Iterator[str]:
    """States become plain identifiers, which are all that every reader accepts. Comments give the mapping."""
    labels = run.prototype.labels
    name = _identifiers([label for states in labels for label in states])
    for label, identifier in name.items():
        # Readers find comments with patterns that quotes, slashes and stars would upset.
        spelled = re.sub(r'["/\\]|\*(?=.)|[^ -~]', lambda match: f"<U+{ord(match[0]):04X}>", label)
        yield f"// {identifier} stands for {spelled} .\n"
    yield f"network generation_{result.generation} {{\n}}\n"
    for number, states in enumerate(labels, 1):
        listed = ", ".join(map(name.__getitem__, states))
        yield f"variable n{number} {{\n  type discrete [ {len(states)} ] {{ {listed} }};\n}}\n"
    for position, parents, table in _tables(run, result):
        given = " | " * bool(parents) + ", ".join(f"n{parent + 1}" for parent in parents)
        yield f"probability ( n{position + 1}{given} ) {{\n"
        for cell in np.ndindex(table.shape[:-1]):
            states = tuple(
                name[labels[parent][state]] for parent, state in zip(parents, cell, strict=True)
            )
            chances = ", ".join(f"{chance:.9g}" for chance in table[cell].tolist())
            yield f"  ({', '.join(states)}) {chances};\n" if parents else f"  table {chances};\n"
        yield "}\n"


def _identifiers(labels: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        name = _WORDS.get(label) or re.sub(r"[^A-Za-z0-9]", "_", label.replace("-", "m"))
        if any(
            word in name.lower() for word in _RESERVED
        ):  # some readers find keywords inside names
            name = f"s{len(names)}"
        if not name[0].isalpha():
            name = f"c{name}"
        while name in names.values():
            name += "_"
        names[label] = name
    return names
