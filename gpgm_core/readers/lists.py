"""Plain lists of programs, perhaps mixed with the lines of a log."""

import re
from collections.abc import Iterable, Iterator

from gpgm_core.errors import excerpt
from gpgm_core.readers.entries import TITLES, Entry, Notes
from gpgm_core.readers.text import MAX_LINE

LABEL = re.compile(r"(?i)(?:(gen(?:eration)? ?)|[a-z]+ ?#?)?(\d{1,9})(?::|[.)](?= ))\s+(?=\S)")


def read_list(sample: list[str], lines: Iterable[str], notes: Notes) -> Iterator[Entry]:
    """A program may have a label before it, and go on in indented lines while its brackets are open."""
    notes.layouts["list of programs"] = None
    entry, unclosed = None, 0
    for number, line in enumerate(lines, 1):
        if not (
            text := line.strip().rstrip(
                ",;\t" if unclosed <= 0 and line.count("(") == line.count(")") else ""
            )
        ):
            continue
        if entry and unclosed > 0 and line[0].isspace():
            entry = entry._replace(program=f"{entry.program} {text}"[:MAX_LINE])
            unclosed += text.count("(") - text.count(")")
            continue
        if text[0] == text[-1] == '"' and text.count('"') == 2:
            text = text[1:-1]
        if label := LABEL.match(text):
            text = text[label.end() :]
        if _is_prose(text, sample, first=entry is None):
            if entry and not any("taken as text" in warning for warning in notes.warnings):
                notes.warnings[
                    f"Line {number}, {excerpt(text)}, and any like it are taken as text, and skipped."
                ] = None
            notes.skipped[TITLES] += 1
            continue
        if entry:
            yield entry
        entry, unclosed = (
            Entry(number, int(label[2]) if label and label[1] else None, "", text),
            text.count("(") - text.count(")"),
        )
    if entry:
        yield entry


def _is_prose(text: str, sample: list[str], first: bool) -> bool:
    """Tell a title or a log's line from a lone name with spaces, which has a unit or comes again inside programs."""
    if not re.search(r"\s", text) or re.search(r"\S\(|^\(|\s([-+*/%^<>]|n?and|n?or|xor)\s", text):
        return False
    if any(text in other and other.strip() != text for other in sample):
        return False
    logged = re.search(r"\t|  |[:=]|^--|(^|\s)-?\d", text)
    return bool(logged) or (
        first
        and not re.search(r" \([^\s()]+\)$", text)
        and len(set(map(str.strip, sample)) - {""}) > 1
    )
