"""The manual's examples run, its commands exist and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import pytest

from app import gpgm
from gpgm_core.creating.studies import check_study
from gpgm_core.readers.study_requests import read_request

from .support import ROOT, finished_run, read_csv

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```({language})\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def commands(text):
    return [
        shlex.split(line, comments=True)[1:]
        for line in text.splitlines()
        if line.startswith("gpgm ")
    ]


@pytest.mark.long
def test_the_tutorial_ends_in_a_pdf(cli):
    for language, text in blocks(ROOT / "docs/tutorial.md", "python|sh"):
        if language == "python":
            Path("step.py").write_text(text, encoding="utf-8")
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "A class named")  # by another test, in DEAP
                runpy.run_path("step.py")
        for arguments in commands(text):
            cli(*arguments)
    (test,) = read_csv("differences.csv")
    assert float(test["first_median"]) > float(test["second_median"]) == 0
    assert Path("network.pdf").read_bytes().startswith(b"%PDF")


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
    for name, *words in commands("".join(code for _, code in blocks(page, "sh"))):
        known = {
            flag
            for option in gpgm.commands[name].params
            for flag in option.opts + option.secondary_opts
        }
        assert {word for word in words if re.match("--?[a-z]", word)} <= known
    every = {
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
