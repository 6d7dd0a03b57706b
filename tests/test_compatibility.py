"""What users' programs and stored work rely on. Both files may be added to, and never changed.

format-1/ is a workspace with one of everything, and public.json lists the public names with what it holds.
"""

import inspect
import json
import shutil
from pathlib import Path

import pytest

import gpgm_core
from app import gpgm
from callbacks.shell import PAGES
from gpgm_core.exports import CATALOGUES
from gpgm_core.exports.content import numbers
from gpgm_core.figures.view import View
from gpgm_core.jobs.queue import Queue

HERE = Path(__file__).parent
PINNED = json.loads((HERE / "public.json").read_bytes())


def public():
    def arguments(thing):
        return " ".join(name for name in inspect.signature(thing).parameters if name != "self")

    found = {
        f"gpgm {name}": " ".join(flag for option in command.params for flag in option.opts if flag[0] == "-")
        for name, command in gpgm.commands.items()
    }
    found |= {
        f"export {kind} {what}": " ".join(entry.formats)
        for kind, catalogue in CATALOGUES.items()
        for what, entry in catalogue.items()
    }
    for name in gpgm_core.__all__:
        thing = getattr(gpgm_core, name)
        made_by_users = inspect.isfunction(thing) or name in ("BayesianTreeClassifier", "Network", "Posterior")
        found[name] = arguments(thing) if made_by_users else ""
        ours = [kind for kind in getattr(thing, "__mro__", ()) if kind.__module__.startswith("gpgm_core")]
        members = [(key, value) for kind in reversed(ours) for key, value in vars(kind).items() if key[0] != "_"]
        found |= {
            f"{name}.{key}": arguments(value) if inspect.isfunction(value) else ""
            for key, value in members
            if not key.endswith("_request")
        }
    return found | {"pages": " ".join(PAGES)}


def held(stored):
    """A few of the numbers that each kind of stored file decides."""
    names = {"Run": ["summary", "edges", "programs"], "Study": ["summary"], "Sampling": ["diagnostics", "predictions"]}
    tables = {what: numbers(stored, what, View()) for what in names[type(stored).__name__]}
    return {
        f"{what} {name}": [str(round(x, 6) if isinstance(x, float) else x) for x in column[-2:]]
        for what, table in tables.items()
        for name, column in table.items()
    }


def test_nothing_public_has_gone_or_moved():
    now = public()
    for name, words in PINNED["names"].items():
        if " " in name or name == "pages":
            assert set(words.split()) <= set(now[name].split()), name
        else:
            assert now[name].split()[: len(words.split())] == words.split(), name


@pytest.mark.parametrize("name", PINNED["format-1"])
def test_a_workspace_of_format_1_opens_whole(workspace, name):
    shutil.copytree(HERE / "format-1", workspace.root)
    assert workspace.scan()[1] == []
    stored = workspace.named(name)
    Queue(workspace).execute(stored, 1, lambda _: None)  # one was stored unfinished
    assert PINNED["format-1"][name].items() <= held(stored.now()).items()
