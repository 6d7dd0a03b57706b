"""The manual's Python examples run, its commands exist and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from app import gpgm
from gpgm_core.creating.studies import check_study
from gpgm_core.readers.study_requests import read_request

from .manual import PAGES, blocks, shell_lines_of
from .support import ROOT, finished_run


@pytest.mark.parametrize("name", ["python", "trees"])
def test_the_python_examples_run(workspace, tmp_path, name):
    finished_run(workspace)
    code = "\n".join(text for _, text in blocks(ROOT / f"docs/{name}.md", "python"))
    assert subprocess.run(
        [sys.executable, "-c", code], check=True, cwd=tmp_path, stdout=subprocess.PIPE
    ).stdout


def test_the_study_file_is_accepted(workspace, file):
    ((_, text),) = blocks(ROOT / "docs/studies.md", "toml")
    assert len(check_study(workspace, read_request(file(text))).manifest.treatments) == len(
        tomllib.loads(text)["sweep"]["elites"]
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_flags_and_links_exist(page):
    text = page.read_text(encoding="utf-8")
    commands = [shlex.split(line) for line in shell_lines_of(page) if line.startswith("gpgm ")]
    for _, name, *words in commands:
        known = {
            flag
            for option in gpgm.commands[name].params
            for flag in option.opts + option.secondary_opts
        }
        assert {word for word in words if re.match("--?[a-z]", word)} <= known
    every = {"--help"} | {
        flag
        for command in gpgm.commands.values()
        for option in command.params
        for flag in option.opts + option.secondary_opts
    }
    for benchmark in (ROOT / "benchmarks").glob("*.py"):
        if benchmark.stem in re.findall(r"benchmarks[./](\w+)", text):
            every.update(re.findall(r'"(--[a-z-]+)"', benchmark.read_text(encoding="utf-8")))
    assert set(re.findall(r"`(--[a-z][a-z-]*)", text)) <= every
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists()
        headings = (
            re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M) if anchor else [""]
        )
        assert anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]
