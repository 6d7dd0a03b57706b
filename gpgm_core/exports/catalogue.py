"""The name of every export, with its formats."""

from typing import NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.exhibits.catalogue import EXHIBITS
from gpgm_core.exhibits.exhibit import PICTURES, TABLES
from gpgm_core.measures import ADDED_COLUMNS, MEASURES, refuse_repeats
from gpgm_core.workspace.store import Stored

FIGURE = (*PICTURES, *TABLES)
MODELS = ("bif", "graphml", "dot", "json")


class Export(NamedTuple):
    formats: tuple[str, ...]
    about: str
    slow: bool = False  # the dashboard makes it in the background


def _exhibits_of(kind: str) -> dict[str, Export]:
    return {
        name: Export(exhibit.formats, exhibit.about, exhibit.slow)
        for name, exhibit in EXHIBITS[kind].items()
    }


_MEASURE_TABLES = {
    measure.name: Export(TABLES, measure.about, slow=measure.on_demand)
    for measure in MEASURES.values()
    if measure.table
}
_MEASURE_CURVES = {column.curve: Export(FIGURE, column.title.lower()) for column in ADDED_COLUMNS}
_BY_TREATMENT = (
    "edge-quantity",
    "beyond-shape",
    "edge-types",
    "node-degrees",
    "fitness",
    "median-fitness",
    "program-size",
    "distinct-programs",
    *_MEASURE_CURVES,
)

_OF_EVERY_RUN = {
    "summary": Export(TABLES, "a row per generation"),
    "edges": Export(TABLES, "a row per edge"),
    "positions": Export(TABLES, "a row per generation and position"),
    "report": Export(("html",), "its findings, animation, best program and settings", slow=True),
    "network": Export((*FIGURE, *MODELS), "one generation's network"),
    "strip": Export(FIGURE, "the networks of several --generations"),
    "comparison": Export(FIGURE, "two networks and their difference"),
    "animation": Export(("gif", "mp4", "html"), "every generation's network", slow=True),
    "edge-quantity": Export(FIGURE, "edges per generation"),
    "edge-types": Export(FIGURE, "each type's share of its possible pairs"),
    "node-degrees": Export(FIGURE, "edges per position"),
    "turnover": Export(FIGURE, "edges gained and lost"),
    "fitness": Export(FIGURE, "best and median fitness"),
    "program-size": Export(FIGURE, "mean program size"),
    "distinct-programs": Export(FIGURE, "distinct programs and fitness values"),
    "entropy": Export(FIGURE, "entropy by position and generation"),
    "symbols": Export(FIGURE, "the symbols at a --position over time"),
    "edge-history": Export(FIGURE, "the strength of an --edge over time"),
    "probabilities": Export(TABLES, "the probability table of a --position"),
    "joint": Export(TABLES, "the joint table of an --edge"),
    "query": Export(TABLES, "every position's distribution, --given some"),
    "samples": Export(TABLES, "programs drawn from a network"),
    "sample-sizes": Export(FIGURE, "their sizes, beside the real ones"),
    "sample-fitness": Export(FIGURE, "their fitness, beside the real one"),
    **_exhibits_of("run"),
}
CATALOGUE = _OF_EVERY_RUN | _MEASURE_TABLES | _MEASURE_CURVES

STUDY_CATALOGUE = {
    "summary": Export(TABLES, "a row per run and generation"),
    "edges": Export(TABLES, "a row per edge"),
    "report": Export(("html",), "all its figures, tests and settings", slow=True),
    "network": Export(FIGURE, "the consensus networks, or one --treatment's"),
    "animation": Export(("gif", "mp4", "html"), "a --treatment's consensus networks", slow=True),
    "outcomes": Export(TABLES, "each treatment's best fitness, size, successes and tests"),
    "differences": Export(TABLES, "effect sizes and tests for a --measure"),
    **dict.fromkeys(_BY_TREATMENT, Export(FIGURE, "by treatment")),
    **_exhibits_of("study"),
}

SAMPLING_CATALOGUE = {
    "posterior": Export(("json",), "what gpgm mcmc --out writes"),
    "diagnostics": Export(TABLES, "how well the chains mixed"),
    "predictions": Export(TABLES, "predictions for the table's own rows"),
    "trajectory": Export(FIGURE, "each chain's log-likelihood"),
    "stays": Export(FIGURE, "how long each chain stayed in one tree"),
    "best-tree": Export(FIGURE, "the tree of the highest likelihood"),
    "tree-size": Export(FIGURE, "the share of trees by their leaves"),
    "feature-use": Export(FIGURE, "the share of trees that use each feature"),
}
_BUILT_IN = {*_OF_EVERY_RUN, "outcomes", "differences", "beyond-shape", "median-fitness"}
refuse_repeats("export", _BUILT_IN, [*_MEASURE_TABLES, *(each.curve for each in ADDED_COLUMNS)])

CATALOGUES = {"run": CATALOGUE, "study": STUDY_CATALOGUE, "sampling": SAMPLING_CATALOGUE}


def require(subject: Stored, what: str, extension: str) -> Export:
    """Return an export's entry, or refuse a name or a format that it does not have."""
    catalogue = CATALOGUES[subject.kind]
    if what not in catalogue:
        names = ", ".join(catalogue)
        raise GpgmError(
            f"A {subject.kind} has no export called {excerpt(what)}. Choose from {names}."
        )
    entry = catalogue[what]
    if extension not in entry.formats:
        endings = " or ".join(f".{ending}" for ending in entry.formats)
        raise GpgmError(f"The file for {what} should end in {endings}.")
    return entry
