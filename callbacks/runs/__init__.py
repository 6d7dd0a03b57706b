"""The runs page: the list with its live progress, and beside it one of the forms that add to it."""

from dash import Dash, html

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.jobs.queue import Queue

from ..components import tab
from . import again, importing, listing, new_run, sampling, study

_FORMS = {
    "run": new_run,
    "study": study,
    "import": importing,
    "trees": sampling,
    "analyse": again,  # This form has no tab. A link in a run's row opens it.
}
_TABS = {
    "run": "New run",
    "study": "New study",
    "import": "Import",
    "trees": "Sample trees",
}


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    chosen = query.get("form", "run")
    if chosen not in _FORMS:
        raise GpgmError(f"There is no form called {excerpt(chosen)}.")
    tabs = [tab(title, f"/runs?form={name}", name == chosen) for name, title in _TABS.items()]
    fields = _FORMS[chosen].layout(queue, query)
    form = html.Section([html.Nav(tabs), *fields], className="card form")
    # In a narrow window, a form that was asked for comes above the list.
    class_name = "runs-page form-first" if "form" in query else "runs-page"
    return html.Div([listing.layout(), form], className=class_name)


def register(app: Dash, queue: Queue) -> None:
    listing.register(app, queue)
    for form in _FORMS.values():
        form.register(app, queue)
