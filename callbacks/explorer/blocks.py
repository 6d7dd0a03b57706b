"""The cards about building blocks, and about the use of each symbol."""

from typing import Any

from dash import Dash, Input, Output, html

from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError
from gpgm_core.figures.blocks import NONE_SPREAD
from gpgm_core.viewing import blocks
from gpgm_core.viewing.sentences import brief_percent
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .. import block_fields, downloads, wording
from ..components import NO_VALUE, attributes, heading, legend, table
from ..exhibits import exhibit_card, exhibit_plot
from ..state import Options, view_at
from .tabs import TABS, Tab

_CAUTION = (
    "Click a block to see where it sits on the tree, and the programs that hold it. "
    "Spreading is no proof of use: drift spreads blocks too, and so does riding along with good "
    "code. Choose a control to compare with. A copy is inert if twins with other code in its "
    "place, or around it, have the same fitness, which equivalent code can also cause. It is live "
    "if their fitness differs, which can also be so for x − x."
)
_MEANINGS = {
    "Block": "A subtree, wherever it sits",
    "Share": "The share of the individuals that hold it, where the slider is",
    "Peak": "Its highest share, and when it had it",
    "First": "When it first appeared",
    "Half": "When half the individuals first held it",
    "Places": "The different paths from the root at which it sits, where the slider is",
    "Inert": "The share of its copies that sit where twins tie in fitness, here or above",
    "Live": "The share of its copies that sit where other code gives another fitness",
    "Unknown": "The share of its copies of which twins say nothing",
}


def layout(run: Run, options: Options) -> list[Any]:
    top = heading(
        html.H2("Building blocks"),
        *block_fields.tools(options),
        downloads.menu("leading-blocks", "Export list"),
        downloads.menu("blocks", "Export curves"),
    )
    listed = html.Div([html.Div("Counting…", id="block-list"), html.Small(_CAUTION)])
    curves = html.Div([exhibit_plot("blocks", "curve timed"), legend("blocks")])
    body = html.Div([listed, curves], className="block-panels")
    return [
        html.Section([top, block_fields.complaint(), body], className="card blocks"),
        exhibit_card("symbol-use", "curve timed"),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    block_fields.register(app, workspace)

    @app.callback(
        Output("block-list", "children"),
        Input("settled", "data"),
        Input("view", "data"),
        Input("timeline", "data"),  # Peaks and first appearances cover the whole run so far.
    )
    def show(generation: int, options: Options, _timeline: list[int]) -> Any:
        TABS.require_open(Tab.PROGRAMS, options)
        run, view = view_at(workspace, options, generation)
        try:
            listing = blocks.listing(run, view)
        except GpgmError as error:
            return html.P(wording.explain(error), className="error")
        if not listing["block"]:
            return html.P(NONE_SPREAD)
        header = [html.Th(title, title=meaning) for title, meaning in _MEANINGS.items()]
        now = run.outline.title(run.result(view.generation).generation)
        caption = html.Small(["Share, Places, Inert, Live and Unknown: ", html.Strong(now)])
        return [caption, table(header, _rows(run, view, listing))]


def _rows(run: Run, view: View, listing: Columns) -> list[html.Tr]:
    chosen = None if view.block is None else blocks.pattern_of(run, view).identities[0]
    rows = []
    for index, text in enumerate(listing["pattern"]):
        block = {name: column[index] for name, column in listing.items()}
        is_chosen = blocks.pattern_of(run, view.but(block=text)).identities[0] == chosen
        on_click = attributes(data_view={"block": None if is_chosen else text, "page": None})
        class_name = "chosen" if is_chosen else ""
        rows.append(html.Tr(_cells(block), className=class_name, title=text, **on_click))
    return rows


def _cells(block: dict[str, Any]) -> list[html.Td]:
    peak = _percent(block["peak_share"])
    if block["peak_generation"] is not None:
        peak += f" at {block['peak_generation']}"
    counts = [block["first_generation"], block["half_generation"], block["places"]]
    contents = [
        html.Button(html.Code(block["pattern"]), className="example"),
        _percent(block["share"]),
        peak,
        *(NO_VALUE if count is None else count for count in counts),
        *(_percent(block[verdict]) for verdict in ("inert", "live", "unknown")),
    ]
    return [html.Td(content) for content in contents]


def _percent(share: float | None) -> str:
    return NO_VALUE if share is None else brief_percent(share)
