"""Each field of each form changes what the form's button creates, or is refused."""

import base64
from types import SimpleNamespace

import pytest
from dash import Input

from callbacks import forms
from callbacks.runs import _FORMS

from .support import SMALL, finished_run
from .test_given_settings import LEAKY, PROGRAMS, other_text

# What is filled in before the walk, besides the small sizes.
UPLOADS = {"files": PROGRAMS, "cases": LEAKY}
# For the controls that are not generated from the settings, something else to enter.
OTHER_ENTRIES = {
    "target": "leak",
    "cases-target": "leak",
    "study-treatments": ["eda"],
    "study-sweep": "tournament = 2, 3",
    "study-groups": "mine = small",
}
# These hold what to work on, rather than a setting.
SUBJECTS = {"origin", "files", "data", "cases"}


class Page:
    """A form's controls, and the callback of its button, without a browser."""

    def __init__(self, form, workspace, monkeypatch):
        self.form = form
        self.jobs = []
        self.monkeypatch = monkeypatch
        finished = SimpleNamespace(finished=True)
        queue = SimpleNamespace(
            workspace=workspace, submit=self.jobs.append, status=lambda _job: finished
        )
        monkeypatch.setattr(forms, "set_props", lambda *_: None)
        _FORMS[form].register(self, queue)
        layout = forms.html.Div(_FORMS[form].layout(queue, {"run": "small"}))
        controls = [each for each in layout._traverse() if hasattr(each, "id")]
        settings = [each for each in controls if isinstance(each.id, dict) and "key" in each.id]
        self.fields = {each.id["key"]: each.value for each in settings}
        self.others = {each.id: each for each in controls if isinstance(each.id, str)}

    def callback(self, *dependencies, **_options):
        def keep(function):
            if Input(f"{self.form}-start", "n_clicks") in dependencies[1:2]:
                self.submit = function
                self.states = dependencies[4:]
            return function

        return keep

    def clientside_callback(self, *_arguments, **_options):
        """The browser's own callbacks take no part in submitting."""

    def press(self, entries):
        """Return the description of what is created, or None if the form refuses."""
        fields = [
            {"id": {"key": key}, "value": entries.get(key, shown)}
            for key, shown in self.fields.items()
        ]
        self.monkeypatch.setattr(forms, "ctx", SimpleNamespace(states_list=[None, fields]))
        others = [self._value(state, entries) for state in self.states]
        self.jobs.clear()
        answer = self.submit(1, "made", [], *others)
        if not self.jobs:
            assert answer.className == "error"
            return None
        return self.jobs[0].manifest.model_dump(exclude={"name", "created"})

    def _value(self, state, entries):
        name = state.component_id
        if name in UPLOADS and state.component_property == "filename":
            return ["upload.csv"]
        if name in UPLOADS:
            return ["data:text/csv;base64," + base64.b64encode(UPLOADS[name].encode()).decode()]
        return entries.get(name, getattr(self.others[name], state.component_property, None))


@pytest.mark.parametrize("form", _FORMS)
def test_every_field_changes_what_is_created_or_is_refused(form, workspace, monkeypatch):
    finished_run(workspace)
    page = Page(form, workspace, monkeypatch)
    small = {key: str(value) for key, value in SMALL.items()}
    usual = page.press(small)
    assert usual is not None
    workspace.delete(page.jobs[0])

    entries = {key: other_text(key) for key in page.fields}
    entries["better"] = "higher"
    for name in {state.component_id for state in page.states} - SUBJECTS:
        entries[name] = OTHER_ENTRIES[name]
    if "better" not in page.fields:
        del entries["better"]

    if "header" in page.fields:
        entries.pop("decimal")  # For these tables, a point only confirms what is read anyway.
    if "target_kind" in page.fields:
        entries["target_kind"] = "number"  # Classes are what the target is taken for anyway.
    accepted = 0
    for key, entry in entries.items():
        made = page.press(small | {key: entry})
        assert made != usual, key
        if made is not None:
            accepted += 1
            workspace.delete(page.jobs[0])
    assert accepted > len(entries) / 3
