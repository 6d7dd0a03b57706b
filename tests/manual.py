"""The manual's pages, and the examples in them."""

import re
import shlex

from .support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"


def blocks(page, language):
    """Return the language and the text of each code block whose language matches."""
    return re.findall(rf"```({language})\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def shell_lines(text):
    """Return the commands of a shell block, each on one line and without its comment."""
    joined = text.replace("\\\n", " ")
    lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in joined.splitlines()]
    return [line for line in lines if line]


def shell_lines_of(page):
    return [line for _, text in blocks(page, "sh") for line in shell_lines(text)]


def arguments_of(line):
    """Return what a shell would pass to gpgm. Fail if the line would do anything else."""
    unquoted = re.sub(r"'[^']*'|\"[^\"$`]*\"", "", line)
    is_plain_command = line.startswith("gpgm ") and not re.search(r"[|&;<>()$`*?]", unquoted)
    assert is_plain_command, f"The tests do not know how to run this line: {line}"
    return shlex.split(line)[1:]
