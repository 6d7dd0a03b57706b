"""The runs page: the list with its live progress, and beside it one of the forms that add to it."""

from dash import Dash, html

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.jobs.queue import Queue

from . import again, importing, listing, new_run, sampling, study

_TABS = {"run": "New run", "study": "New study", "import": "Import", "trees": "Sample trees"}
_FORMS = {"run": new_run, "study": study, "import": importing, "trees": sampling, "analyse": again}


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    if (chosen := query.get("form", "run")) not in _FORMS:
        raise GpgmError(f"There is no form called {excerpt(chosen)}.")
    tabs = [
        html.A(title, href=f"/runs?form={to}", className="current" * (to == chosen))
        for to, title in _TABS.items()
    ]
    form = [html.Nav(tabs), *_FORMS[chosen].layout(queue, query)]
    return html.Div(
        [listing.layout(), html.Section(form, className="card form")], className="runs-page"
    )


def register(app: Dash, queue: Queue) -> None:
    for part in (listing, *_FORMS.values()):
        part.register(app, queue)
