"""A generation's network, in the formats of other tools.

It is always exported whole, because a view's filters would falsify its probability tables.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np

from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import depths_of
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.strokes import STROKES
from gpgm_core.trees.paths import FITNESS
from gpgm_core.viewing import generations
from gpgm_core.viewing.twins import twins_of
from gpgm_core.workspace.run import Run

_LAYOUT_SIZE = (1600, 700)
_POINTS_PER_INCH = 72  # DOT gives places in inches.

_OPERATOR_WORDS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "pdiv", "^": "pow"}
_BIF_KEYWORDS = {
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "default",
    "table",
}
# BIF readers find comments with patterns that quotes, slashes and stars would upset. This matches
# a quote, a slash, a backslash, a star that is not last, and all that is not printable ASCII.
_UNSAFE_IN_COMMENT = re.compile(r'["/\\]|\*(?=.)|[^ -~]')


class _Conditional(NamedTuple):
    """A position's probability table. It has an axis per network parent, then the position's."""

    position: int
    network_parents: list[int]
    probabilities: np.ndarray


def write(run: Run, result: Result, extension: str) -> bytes:
    """Return the content of a BIF, DOT, GraphML or JSON file."""
    writers = {"bif": _bif, "dot": _dot, "graphml": _graphml, "json": _json}
    return writers[extension](run, result)


def graph(run: Run, result: Result) -> nx.DiGraph:
    """Return the network over position numbers, with the layout in ``x`` and ``y``."""
    prototype = run.prototype
    network = nx.DiGraph(run=run.name, generation=result.generation, score=result.score)
    points = geometry(prototype.paths, _LAYOUT_SIZE).points.round(1).tolist()
    depths = depths_of(prototype.paths)
    for position, (x, y) in enumerate(points):
        number = position + 1
        network.add_node(number, position=number, depth=depths[position], x=x, y=y)
    twins = twins_of(run, result.generation)
    for edge in result.edges:
        favoured = twins.is_favoured(edge.pair)
        if_known = {} if favoured is None else {"favoured": favoured}
        network.add_edge(
            edge.source + 1,
            edge.target + 1,
            type=prototype.edge_type(*edge.pair),
            strength=edge.strength,
            compelled=edge.compelled,
            beyond_shape=edge.beyond_shape,
            constant=result.touches_constant(edge),
            **if_known,
        )
    return network


def _conditionals(run: Run, result: Result) -> Iterator[_Conditional]:
    model = generations.model(run, result.generation)
    for position, network_parents in enumerate(model.parents):
        yield _Conditional(position, network_parents, model.probabilities(position))


def _graphml(run: Run, result: Result) -> bytes:
    network = nx.relabel_nodes(graph(run, result), lambda number: f"n{number}")
    for _, node in network.nodes(data=True):
        if node["depth"] is None:  # the fitness node has none, and GraphML has no empty value
            del node["depth"]
    content = io.BytesIO()
    nx.write_graphml(network, content)
    return content.getvalue()


def _json(run: Run, result: Result) -> bytes:
    network = graph(run, result)
    positions = []
    for position, network_parents, probabilities in _conditionals(run, result):
        path = run.prototype.paths[position]
        entry = {
            "position": position + 1,
            "path": "fitness" if path == FITNESS else path,
            "states": run.prototype.labels[position],
            "parents": [parent + 1 for parent in network_parents],
            "probabilities": probabilities.tolist(),
        }
        positions.append(entry)
    edges = [
        {"source": source, "target": target, **attributes}
        for source, target, attributes in network.edges(data=True)
    ]
    content = network.graph | {"positions": positions, "edges": edges}
    return json.dumps(content).encode()


def _dot(run: Run, result: Result) -> bytes:
    network = graph(run, result)
    lines = [
        "digraph network {",
        "  layout=neato; splines=true; node [shape=circle, width=0.45, fixedsize=true];",
    ]
    for number, node in network.nodes(data=True):
        x = node["x"] / _POINTS_PER_INCH
        y = node["y"] / _POINTS_PER_INCH
        lines.append(f'  n{number} [label="{number}", pos="{x:.2f},{y:.2f}!"];')
    for source, target, edge in network.edges(data=True):
        kind = edge["type"]
        strength = edge["strength"]
        colour = STROKES[kind].colour
        direction = "forward" if edge["compelled"] else "none"
        attributes = f'type="{kind}", strength="{strength}", color="{colour}", dir={direction}'
        lines.append(f"  n{source} -> n{target} [{attributes}];")
    lines.append("}")
    return _text_file(lines)


def _bif(run: Run, result: Result) -> bytes:
    """Return the model as BIF.

    States become plain identifiers, because those are all that every reader accepts. Comments say
    which symbol each stands for.
    """
    labels = run.prototype.labels
    identifiers = _identifiers([label for states in labels for label in states])
    state_names = []
    for states in labels:
        state_names.append([identifiers[label] for label in states])

    lines = []
    for label, identifier in identifiers.items():
        spelled = _UNSAFE_IN_COMMENT.sub(_code_point, label)
        lines.append(f"// {identifier} stands for {spelled} .")
    lines += [f"network generation_{result.generation} {{", "}"]
    for position, names in enumerate(state_names):
        lines += _bif_variable(position, names)
    for conditional in _conditionals(run, result):
        lines += _bif_probability(conditional, state_names)
    return _text_file(lines)


def _code_point(match: re.Match[str]) -> str:
    return f"<U+{ord(match[0]):04X}>"


def _bif_variable(position: int, names: list[str]) -> list[str]:
    listed = ", ".join(names)
    return [
        f"variable n{position + 1} {{",
        f"  type discrete [ {len(names)} ] {{ {listed} }};",
        "}",
    ]


def _bif_probability(conditional: _Conditional, state_names: list[list[str]]) -> list[str]:
    """Return a position's table, with a line for each combination of its parents' states."""
    position, network_parents, probabilities = conditional
    if not network_parents:
        return [f"probability ( n{position + 1} ) {{", f"  table {_listed(probabilities)};", "}"]

    given = ", ".join(f"n{parent + 1}" for parent in network_parents)
    lines = [f"probability ( n{position + 1} | {given} ) {{"]
    for combination in np.ndindex(probabilities.shape[:-1]):
        parent_states = zip(network_parents, combination, strict=True)
        condition = ", ".join(state_names[parent][state] for parent, state in parent_states)
        lines.append(f"  ({condition}) {_listed(probabilities[combination])};")
    lines.append("}")
    return lines


def _listed(probabilities: np.ndarray) -> str:
    return ", ".join(f"{probability:.9g}" for probability in probabilities.tolist())


def _identifiers(labels: list[str]) -> dict[str, str]:
    """Give each distinct label an identifier of its own that every BIF reader accepts."""
    identifiers: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        if label in _OPERATOR_WORDS:
            name = _OPERATOR_WORDS[label]
        else:
            name = re.sub(r"[^A-Za-z0-9]", "_", label.replace("-", "m"))
        # Some readers find keywords even inside names.
        if any(keyword in name.lower() for keyword in _BIF_KEYWORDS):
            name = f"s{len(identifiers)}"
        if not name[0].isalpha():
            name = f"c{name}"
        while name in identifiers.values():
            name += "_"
        identifiers[label] = name
    return identifiers


def _text_file(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
