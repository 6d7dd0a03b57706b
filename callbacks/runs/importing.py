"""The form that previews and imports a user's files."""

from typing import Any

from dash import Dash, Input, Output, ctx, dcc, html

from gpgm_core.creating.runs import create_imported
from gpgm_core.errors import GpgmError, describe
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.inspection import in_words, inspect
from gpgm_core.settings import Alignment, Learning, Reading, keys
from gpgm_core.workspace.run import Run

from .. import forms, uploads

_MAIN = ["better", "syntax", "positions"]


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    more = [key for key in keys(Reading, Alignment, Learning) if key not in _MAIN]
    return [
        html.P(
            "A run from ECJ, DEAP, gplearn, Operon or anything else that prints its programs.",
            className="muted",
        ),
        uploads.field("files", "the run's files"),
        dcc.Loading(html.Div(id="preview"), delay_show=300),
        forms.name_field("import", "From the file's name"),
        forms.fields("import", _MAIN),
        html.Details([html.Summary("More settings"), forms.fields("import", more)]),
        *forms.ending("import", "Import"),
    ]


def register(app: Dash, queue: Queue) -> None:
    uploads.register(app, "files")

    @app.callback(
        Output("preview", "children"),
        *(Input(forms.field_id("import", key), "value") for key in keys(Reading)),
        *uploads.contents("files", Input),
        prevent_initial_call=True,
    )
    def preview(*inputs: Any) -> Any:
        try:
            with uploads.saved(*inputs[-2:]) as files:
                if not files:
                    return None
                account = inspect(files, Reading.among(forms.values_of(ctx.inputs_list[:-2])))
                warnings = [
                    uploads.without_folder(warning, files[0].parent)
                    for warning in account["warnings"]
                ]
        except (GpgmError, OSError) as error:
            return html.P(describe(error), className="error")
        lines = [
            part
            for label, text in in_words(account).items()
            for part in (html.Dt(label), html.Dd(text))
        ]
        return [html.Dl(lines), *(html.P(warning, className="warning") for warning in warnings)]

    @forms.on_submit(app, queue, "import", *uploads.contents("files"))
    def start(name: str | None, values: dict[str, Any], *upload: Any) -> Run:
        with uploads.saved(*upload) as files:
            if not files:
                raise GpgmError("Choose the files first.")
            return create_imported(queue.workspace, name, files, values)
