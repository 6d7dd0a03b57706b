"""Plain lists of programs, perhaps mixed with the lines of a log."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from gpgm_core.errors import excerpt
from gpgm_core.readers.entries import Entry, Notes
from gpgm_core.readers.text import MAX_LINE, File

# What may stand before a program, such as "3. ", "Individual #3: " or "gen 3: ".
LABEL = re.compile(
    r"(?i)(?:(?P<generation_word>gen(?:eration)? ?)|[a-z]+ ?#?)?"
    r"(?P<number>\d{1,9})(?::|[.)](?= ))\s+(?=\S)"
)

_LINES_REMEMBERED = 256

_SPACE = re.compile(r"\s")
_SIGN_OF_A_PROGRAM = re.compile(r"\S\(|^\(|\s([-+*/%^<>]|n?and|n?or|xor)\s")
_SIGN_OF_A_LOG = re.compile(r"\t|  |[:=]|^--|(^|\s)-?\d")
_UNIT_AT_THE_END = re.compile(r" \([^\s()]+\)$")


def read_list(file: File, head: list[str], lines: Iterable[str], notes: Notes) -> Iterator[Entry]:
    """Yield the programs of a list.

    A program may have a label before it, and go on in further lines while its brackets are open.
    Those are indented, or start with a closing bracket.
    """
    notes.add_layout("list of programs")
    entry: Entry | None = None  # The latest program, which the next line may continue.
    open_brackets = 0
    is_prose = lru_cache(maxsize=_LINES_REMEMBERED)(partial(_is_prose, head=head))
    for line_number, line in enumerate(lines, 1):
        text = line.strip()
        if open_brackets <= 0 and _brackets_opened(text) == 0:
            text = text.rstrip(",;\t")
        if not text:
            continue
        if entry is not None and open_brackets > 0 and (line[0].isspace() or line[0] == ")"):
            if open_brackets + _brackets_opened(text) == 0:
                text = text.rstrip(",;")
            program = f"{entry.program} {text}"
            entry = entry._replace(program=program[:MAX_LINE])
            open_brackets += _brackets_opened(text)
            continue

        generation, text = _split_off_label(_unquoted(text))
        if is_prose(text, is_first=entry is None):
            if entry is not None:
                _warn_of_prose(line_number, text, notes)
            notes.pass_over(file, line_number)
            continue
        if entry is not None:
            yield entry
        entry = Entry(line_number, generation, fitness="", program=text)
        open_brackets = _brackets_opened(text)
    if entry is not None:
        yield entry


def _brackets_opened(text: str) -> int:
    return text.count("(") - text.count(")")


def _unquoted(text: str) -> str:
    if text[0] == '"' and text[-1] == '"' and text.count('"') == 2:
        return text[1:-1]
    return text


def _split_off_label(text: str) -> tuple[int | None, str]:
    """Return the generation, if a label gives it, and the text without its label."""
    label = LABEL.match(text)
    if label is None:
        return None, text
    generation = int(label["number"]) if label["generation_word"] else None
    return generation, text[label.end() :]


def _is_prose(text: str, head: list[str], is_first: bool) -> bool:
    """Tell a title or a log's line from a program that is one name with spaces in it.

    Such a name has a unit, or comes again inside other programs.
    """
    if not _SPACE.search(text) or _SIGN_OF_A_PROGRAM.search(text):
        return False
    if any(text in line and line.strip() != text for line in head):
        return False
    if _SIGN_OF_A_LOG.search(text):
        return True
    if not is_first or _UNIT_AT_THE_END.search(text):
        return False
    # Words above the first program are a title, unless the file holds nothing else.
    distinct_lines = {line.strip() for line in head} - {""}
    return len(distinct_lines) > 1


def _warn_of_prose(line_number: int, text: str, notes: Notes) -> None:
    """Warn of the first line that is skipped among the programs."""
    if any("taken as text" in warning for warning in notes.warnings):
        return
    notes.warn(
        f"Line {line_number}, {excerpt(text)}, and any like it are taken as text, and skipped."
    )
