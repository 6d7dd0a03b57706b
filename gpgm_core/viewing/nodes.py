"""What is known of each node of one program."""

from typing import NamedTuple

from gpgm_core.analysis.tables import Columns
from gpgm_core.trees.spelling import arguments_of, depths_of
from gpgm_core.viewing.blocks import matches_in
from gpgm_core.viewing.programs import Entry, chosen_entry
from gpgm_core.viewing.twins import inert_nodes
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run


class Nodes(NamedTuple):
    """A program, and for each node whether it is inert and whether it lies in the view's block."""

    entry: Entry
    inert: list[bool]
    in_block: list[bool]


def nodes_of(run: Run, view: View) -> Nodes:
    entry = chosen_entry(run, view)
    inert = inert_nodes(run, entry.generation, list(entry.symbols)).tolist()
    return Nodes(entry, inert, _in_block(run, view, entry))


def _in_block(run: Run, view: View, entry: Entry) -> list[bool]:
    if not view.block:
        return [False] * entry.size
    inside = matches_in(run, view, [entry.symbols])[0].copy()
    for node, children in enumerate(arguments_of(entry.symbols)):
        inside[children] |= inside[node]
    return inside.tolist()


def node_table(run: Run, view: View) -> Columns:
    """Return a row for each node, in prefix order and numbered from 1."""
    entry, inert, in_block = nodes_of(run, view)
    arguments = arguments_of(entry.symbols)
    tree_parents: list[int | None] = [None] * entry.size
    for node, children in enumerate(arguments):
        for child in children:
            tree_parents[child] = node + 1
    table: Columns = {
        "generation": [entry.generation] * entry.size,
        "number": [entry.number] * entry.size,
        "node": list(range(1, entry.size + 1)),
        "tree_parent": tree_parents,
        "depth": depths_of(arguments),
        "symbol": [symbol.name for symbol in entry.symbols],
        "arity": [symbol.arity for symbol in entry.symbols],
        "inert": inert,
    }
    if view.block:
        table["in_block"] = in_block
    return table
