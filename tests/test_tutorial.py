"""The tutorial runs, and what it and the README say about its runs is true."""

import runpy
import shutil
import subprocess
import warnings
from functools import partial
from pathlib import Path

import pytest

import gpgm_core

from .manual import TUTORIAL, arguments_of, blocks, shell_lines_of
from .support import ROOT, read_csv

BLOCK_FILES = {
    "sin(y)": "sin-y.csv",
    "sin(x)": "sin-x.csv",
    "x*y": "x-times-y.csv",
    "x*z": "x-times-z.csv",
}
THRESHOLD = 0.05 / 3


def prose(page):
    """Return a page's text on one line, without the marks of quotations."""
    return " ".join(page.read_text(encoding="utf-8").replace("\n> ", " ").split())


def follow_the_tutorial(cli, monkeypatch):
    """Breed at full size, but learn small networks. Blocks are counted in whole programs."""
    monkeypatch.setattr(gpgm_core, "record_deap", partial(gpgm_core.record_deap, positions=3))
    ((_, script),) = blocks(TUTORIAL, "python")
    Path("evolve.py").write_text(script, encoding="utf-8")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A class named")  # by another test, in DEAP
        runpy.run_path("evolve.py", run_name="__main__")
    gpgm_core.open_run("pilot").wait()
    for line in shell_lines_of(TUTORIAL):
        assert "Warning" not in cli(*arguments_of(line)), line


def check_the_pilot(text):
    leading = {row["block"]: row for row in read_csv("leading.csv")}
    assert list(leading)[:3] == ["sin(y)", "sin(x)", "x * y"]
    sine = leading["sin(y)"]
    assert f"of the programs to {float(sine['share']):.0%}" in text
    assert f"half of the programs in generation {sine['half_generation']}." in text
    product = leading["(x + x) * sin(y)"]
    assert f"first appeared in generation {product['first_generation']}," in text
    assert f"was in {float(product['share']):.0%} of the programs" in text

    assert Path("best.txt").read_text(encoding="utf-8").strip().endswith("sin(y) * (x + x)")
    ancestors = read_csv("descent.csv")
    assert f"has an error of {float(ancestors[-1]['fitness']):.3f}." in text
    arrival = next(row for row in ancestors if row["block"] != "absent")
    assert f"entered that line in generation {arrival['generation']}," in text


def check_the_claim(text):
    tests = {}
    for block, name in BLOCK_FILES.items():
        (test,) = read_csv(name)
        real = f"{float(test['first_median']):.0%}"
        drift = f"{float(test['second_median']):.0%}"
        p = float(test["p"])
        verdict = "Yes" if p < THRESHOLD else "No"
        assert f"| `{block}` | {real} | {drift} | {p:.3f} | {verdict}" in text
        tests[block] = (real, drift, p)

    real, drift, p = tests["x*y"]
    assert p < THRESHOLD
    for page in (text, prose(ROOT / "README.md")):
        assert f"a median of {real} of the programs, against {drift} under drift" in page
        assert f"p = {p:.3f}" in page


def check_the_readme():
    text = prose(ROOT / "README.md")
    run = gpgm_core.open_run("real-4")
    shares = run.table("blocks", block="x*y")["share"]
    half = next(generation for generation, share in enumerate(shares) if share >= 0.5)
    assert f"went from {shares[0]:.0%} of the programs to {shares[-1]:.0%}," in text
    assert f"half of them in generation {half} " in text
    assert f"| `{run.best_program()}`," in text


def check_what_is_published():
    assert "real & drift & 0.773 & 0.0333 & 0.00794" in Path("test.tex").read_text()
    for report in ("real-1.html", "trial.html"):
        assert "drift" in Path(report).read_text(encoding="utf-8")
    if shutil.which("pdflatex"):
        ((_, paper),) = blocks(TUTORIAL, "latex")
        Path("paper.tex").write_text(paper, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
        subprocess.run(command, check=True)


@pytest.mark.long
def test_the_tutorial_ends_in_a_claim_that_survives_the_drift_control(cli, monkeypatch):
    follow_the_tutorial(cli, monkeypatch)
    text = prose(TUTORIAL)
    check_the_pilot(text)
    check_the_claim(text)
    check_the_readme()
    check_what_is_published()
