"""Pages name fields that exist, and never a flag."""

import ast
import re

import pytest
from dash import html

from callbacks.form_fields import FIELDS
from callbacks.runs import _FORMS
from callbacks.wording import PHRASES, explain, for_page, stored_warning
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.table_roles import OR_CATEGORICAL
from gpgm_core.settings import warn_of_unused
from gpgm_core.workspace.damage import DamagedError

from .support import ROOT, finished_run

FLAG = re.compile(r"(?<![\w-])--[a-z]")
# Only commands show these texts: their help, and the errors of what no page offers.
COMMAND_FILES = ("cli/", "exports/catalogue.py", "workspace/archives.py")
COMMAND_TEXTS = re.compile(r"--missing drop|--expressions|Give --source for each")


def texts_in(path):
    """Yield each string of a source file, apart from docstrings and the help of exhibits."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    skipped = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            skipped.update(map(id, node.values))
            parts = [getattr(part, "value", "") for part in node.values]
            text = "".join(part if isinstance(part, str) else "{}" for part in parts)
            yield text.replace("--{}-column", "--fitness-column")
        elif isinstance(node, ast.Constant) and id(node) not in skipped:
            yield str(node.value)


@pytest.fixture(scope="module")
def messages():
    found = []
    for path in (ROOT / "gpgm_core").rglob("*.py"):
        name = path.relative_to(ROOT / "gpgm_core").as_posix()
        if name.startswith(COMMAND_FILES):
            continue
        texts = [text for text in texts_in(path) if not COMMAND_TEXTS.search(text)]
        if name.startswith("exhibits/"):  # An exhibit's help is a phrase, and no sentence.
            texts = [text for text in texts if text.endswith(".")]
        found += texts
    return found


def test_every_flag_in_a_message_becomes_a_field_of_some_form(messages, workspace):
    finished_run(workspace)
    labels = set()
    for form in _FORMS.values():
        layout = html.Div(form.layout(Queue(workspace), {"run": "small"}))
        found = [part for part in layout._traverse() if isinstance(part, html.Label)]
        labels.update(label.children[0].children for label in found)

    with_flags = [message for message in messages if FLAG.search(message)]
    assert len(with_flags) > 50
    for message in with_flags:
        reworded = for_page(message)
        assert not FLAG.search(reworded), message
        assert set(re.findall("“(.*?)”", reworded)) <= labels, message


def test_every_reworded_phrase_is_still_in_a_message(messages):
    assert [phrase for phrase in PHRASES if not any(phrase in text for text in messages)] == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Lower the parent limit (--max-parents).", "Lower “Parent limit”."),
        (
            "Give --header none to skip it, or --header yes if not.",
            "Set “Header” to none to skip it, or set “Header” to yes if not.",
        ),
        ("Give --id-column.", "Fill in “Id column”."),
        ("give --line-pattern '--run (.+)'.", "set “Line pattern” to '--run (.+)'."),
        ("the file's 'x --run' and y--run stay", "the file's 'x --run' and y--run stay"),
        ("It exists, with max parents 3, not 2.", "It exists, with parent limit 3, not 2."),
    ],
)
def test_rewording(message, expected):
    assert for_page(message) == expected


def test_advice_is_what_a_page_can_follow(workspace):
    said = []
    warn_of_unused({"max_constants": 3}, ["max_constants"], "there are none", said.append)
    default = FIELDS["max_constants"].default
    expected = f"“Constant limit” has no effect, because there are none. Put it back to {default}."
    assert for_page(said[0]) == expected
    assert for_page(f"Correct it{OR_CATEGORICAL}.", lacking=["categorical"]) == "Correct it."
    assert "Import form" in stored_warning("Give --better higher.")
    damage = DamagedError(finished_run(workspace).network_path(0))
    assert explain(damage).endswith("press Repair or Resume beside it on the runs page.")
