"""The options of a view that each export uses, and a warning for any other that is given."""

from gpgm_core.exhibits import blocks
from gpgm_core.exhibits.blocks import BLOCK_OPTIONS
from gpgm_core.exhibits.catalogue import EXHIBITS
from gpgm_core.exhibits.exhibit import INTERACTIVE, PICTURES, Uses
from gpgm_core.exports.catalogue import MODELS
from gpgm_core.measures import ADDED_COLUMNS, COMPARED, MEASURES
from gpgm_core.settings import Warn
from gpgm_core.viewing.selection import strip_of
from gpgm_core.viewing.studies import panel_views
from gpgm_core.viewing.view import FILTERS, View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study

_COMPARISON_PANELS = 3
_FINDING_BLOCKS = {exhibit.name for exhibit in blocks.EXHIBITS}  # These need no --block.

_WITHOUT_AXES = {"network", "strip", "comparison", "rival", "difference", "program", "best-tree"}

_SIZE = ("width", "height", "font_size")
_AXES = ("x_label", "y_label", "x_range", "y_range")
_SHEET = (*_SIZE, "title")
_ON_THE_TREE = (
    "hide_inert",
    "stability",
    "given",
    "arrows",
    "labels",
    "changes",
    "zoom",
    "position",
    "edge",
    "program",
    *BLOCK_OPTIONS,
)
_ONE_GENERATION = ("generation", *FILTERS)
_TWO_GENERATIONS = (*_ONE_GENERATION, "versus", "versus_generation")
_FRAMES = ("generations", "speed", *FILTERS, *_SIZE)

_OF_A_RUN = {
    **{name: Uses(("generation",)) for name, measure in MEASURES.items() if measure.table},
    **{column.curve: Uses(("control",)) for column in ADDED_COLUMNS},
    "stability": Uses(("generation", "resamples")),
    "summary": Uses(("generation",)),
    "edges": Uses(_ONE_GENERATION),
    "positions": Uses(("generation",)),
    "report": Uses(
        ("control", *FILTERS, "generations", "speed", "scale", "commutative", "pool_constants")
    ),
    "network": Uses(_ONE_GENERATION, _ON_THE_TREE),
    "strip": Uses(("generations", *FILTERS), _ON_THE_TREE),
    "comparison": Uses(_TWO_GENERATIONS, _ON_THE_TREE),
    "rival": Uses(_TWO_GENERATIONS, tuple(key for key in _ON_THE_TREE if key != "program")),
    "difference": Uses(_TWO_GENERATIONS, ("zoom",)),
    "animation": Uses((*_FRAMES, *_ON_THE_TREE)),
    "edge-quantity": Uses(("control", *FILTERS)),
    "edge-types": Uses(("control", "combine", *FILTERS)),
    "node-degrees": Uses(_ONE_GENERATION),
    "turnover": Uses(("control", *FILTERS)),
    "fitness": Uses(("control",), ("scale",)),
    "program-size": Uses(("control",)),
    "distinct-programs": Uses(("control",)),
    "entropy": Uses(),
    "symbols": Uses(("position",)),
    "edge-history": Uses(("edge",)),
    "probabilities": Uses(("generation", "position")),
    "joint": Uses(("generation", "edge")),
    "query": Uses(("generation", "given")),
    "samples": Uses(("generation",)),
    "sample-sizes": Uses(("generation",)),
    "sample-fitness": Uses(("generation",), ("scale",)),
    **{name: exhibit.uses for name, exhibit in EXHIBITS["run"].items()},
}

_BY_TREATMENT = ("treatment", "average", "align")
_CONSENSUS = ("treatment", "align", "min_share")
_OUTCOMES = ("generation", "target", "baseline")
_OF_A_STUDY = {
    **{
        column.curve: Uses(
            _BY_TREATMENT, ("singles", "scale") if column.is_fitness else ("singles",)
        )
        for column in COMPARED.values()
    },
    "summary": Uses(("generation", "treatment")),
    "edges": Uses((*_ONE_GENERATION, "treatment")),
    "report": Uses(
        (
            *_ONE_GENERATION,
            *("average", "align", "singles", "measure", "min_share", "scale", "zoom"),
            *("target", "baseline"),
        )
    ),
    "network": Uses((*_ONE_GENERATION, *_CONSENSUS), ("zoom",)),
    "animation": Uses((*_FRAMES, *_CONSENSUS, "zoom")),
    "outcomes": Uses(_OUTCOMES, (), {"tex": _OUTCOMES}),
    "differences": Uses((*_ONE_GENERATION, "align", "measure")),
    "edge-quantity": Uses((*_BY_TREATMENT, *FILTERS), ("singles",)),
    "beyond-shape": Uses((*_BY_TREATMENT, "hide", "min_strength"), ("singles",)),
    "edge-types": Uses((*_BY_TREATMENT, *FILTERS, "combine"), ("singles",)),
    "node-degrees": Uses(("treatment", "average", *FILTERS), ("singles",)),
    **{name: exhibit.uses for name, exhibit in EXHIBITS["study"].items()},
}

_OF_A_SAMPLING = {
    "posterior": Uses(),
    "predictions": Uses(),
    "best-tree": Uses((), ("versus",)),
    "diagnostics": Uses(("versus",)),
    "trajectory": Uses(("versus",)),
    "stays": Uses(("versus",)),
    "tree-size": Uses(("versus",)),
    "feature-use": Uses(("versus",)),
}

USES = {"run": _OF_A_RUN, "study": _OF_A_STUDY, "sampling": _OF_A_SAMPLING}


def used_options(kind: str, what: str, extension: str) -> tuple[str, ...]:
    """Return the options that an export of a run, a study or a sampling uses in this format."""
    uses = USES[kind][what]
    if what == "network" and extension in MODELS:  # a model is always written whole
        return ("generation",)
    if extension == "tex" and "tex" not in uses.by_format:  # It is the CSV file's table.
        return (*used_options(kind, what, "csv"), "rows", "columns")
    numbers = uses.by_format.get(extension, uses.numbers)
    if extension in (*PICTURES, INTERACTIVE):
        axes = () if what in _WITHOUT_AXES else _AXES
        return (*numbers, *uses.picture, *_SHEET, *axes)
    return numbers


def warn_of_unused_options(
    subject: Stored, what: str, extension: str, view: View, warn: Warn
) -> None:
    """Warn of the options that were given for an export, and that it does not use."""
    used = used_options(subject.kind, what, extension)
    unused = view.model_fields_set - set(used)
    listed = ", ".join(sorted(used)).replace("_", "-")
    instead = f"It uses {listed}." if used else "It uses no options."
    form = "a figure" if extension == INTERACTIVE else extension.upper()
    for key in sorted(unused):
        name = key.replace("_", "-")
        warn(f"The option {name!r} has no effect on a {subject.kind}'s {what} as {form}. {instead}")

    if extension in PICTURES and view.title is not None and _count_panels(subject, what, view) > 1:
        warn("The option 'title' has no effect, because this file has several figures.")
    needs_block = "block" in used and what not in _FINDING_BLOCKS
    if needs_block and view.block is None:
        for key in sorted(view.model_fields_set & {"commutative", "pool_constants"}):
            warn(f"The option {key.replace('_', '-')!r} has no effect, because no block is given.")
    if "edge" in used and "position" in used and view.edge and view.position is not None:
        warn("The option 'position' has no effect, because an edge is singled out.")


def _count_panels(subject: Stored, what: str, view: View) -> int:
    if isinstance(subject, Study):
        return len(panel_views(subject, what, view))
    if isinstance(subject, Run) and what == "strip":
        return len(strip_of(subject, view))
    return _COMPARISON_PANELS if what == "comparison" else 1
