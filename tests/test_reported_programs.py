"""Files of programs that users of other tools bring, against their known readings."""

import json
import re

import pytest

from gpgm_core.errors import GpgmError
from gpgm_core.readers.inspection import inspect
from gpgm_core.settings import Reading

from .support import SHARED

INDEX = SHARED / "reported" / "index.json"
CASES = json.loads(INDEX.read_text()) if INDEX.exists() else []
# The files that are refused, and what the refusal says.
REFUSALS = {
    "log-labels-a.txt": "--line-pattern",
    "key-value-a.txt": "label|--line-pattern",
    "two-runs-a.csv": "again|--run",
    "flat-a.csv": "without brackets",
    "push-a.csv": "Push",
    "complex-a.csv": "complex constants",
}
FIELDS = {"nodes": "nodes", "generations": "generation", "fitness": "fitness", "roots": "root"}


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case["command"].startswith("inspect")],
    ids=lambda case: case["file"],
)
def test_a_reported_file_is_read_rightly_or_refused_by_name(case):
    name = case["file"]
    expected = dict(case["expected"])
    try:
        account = inspect([INDEX.parent / name], Reading(), individuals=True)
    except GpgmError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal is not None:
        assert name in REFUSALS, refusal
        assert re.search(REFUSALS[name], refusal)
        return
    if "outcome" in expected:
        assert re.search(REFUSALS[name], " ".join(account["warnings"]))
        return

    found = {}
    for key, field in FIELDS.items():
        found[key] = [individual[field] for individual in account["individuals"]]
    if "one higher" in expected.get("acceptable", "") and found["nodes"] != expected["nodes"]:
        expected["nodes"] = [nodes + 1 for nodes in expected["nodes"]]
    for key in FIELDS.keys() & expected.keys():
        assert found[key] == expected[key], key
