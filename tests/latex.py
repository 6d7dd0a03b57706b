"""Compiling exported files with plain pdflatex."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

needs_pdflatex = pytest.mark.skipif(
    not shutil.which("pdflatex") and not os.environ.get("CI"), reason="no pdflatex"
)


def compiled(folder, *contents):
    """Input each content into one bare article, and return pdflatex's log."""
    inputs = []
    for number, content in enumerate(contents):
        Path(folder, f"part{number}.tex").write_bytes(content)
        inputs.append(f"\\input{{part{number}}}\n\n")
    article = "\\documentclass{article}\n\\begin{document}\n" + "".join(inputs) + "\\end{document}"
    Path(folder, "article.tex").write_text(article)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "article.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = Path(folder, "article.log").read_text(errors="replace")
    assert result.returncode == 0, log[-2000:]
    assert "Missing character" not in log
    return log
