"""Lists of programs as Python prints them, in square brackets and perhaps in quotes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gpgm_core.readers.entries import Entry, Notes
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.readers.text import File, FileError

_LINES_JUDGED = 3
# A quoted string, a bracket or comma, the text between those, or a stray quote.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[()\[\],]|[^'"()\[\],]+|.""")
_QUOTES = ("'", '"')
# An item that is itself a list, an object or a tuple, or that has quotes inside it.
_NOT_A_PROGRAM = re.compile(r"""[\[{]|\(.*,|.*['"].""")


def is_printed_list(head: Sequence[str]) -> bool:
    """Say whether a file starts with a list of programs, rather than a row or a log's tag."""
    lines = [line.strip() for line in head if line.strip()]
    for index, line in enumerate(lines[:_LINES_JUDGED]):
        if line.startswith("["):
            return _starts_a_list(lines[index:])
        if "(" in line or "{" in line:
            break
    return False


def read_printed_lists(file: File, lines: Iterable[str], notes: Notes) -> Iterator[Entry]:
    """Yield the programs of each list."""
    notes.add_layout("printed list of programs")
    splitter = _Splitter()
    line_number = 0
    for line_number, line in enumerate(lines, 1):
        text = line.strip()
        if not text:
            continue
        if splitter.depth == 0 and not text.startswith("["):
            notes.pass_over(file, line_number)
            continue
        if splitter.depth == 0 and splitter.lists > 0 and not notes.has_headings:
            notes.warn(
                f"{file} has several lists, which are read as one generation. "
                "If each is a generation, print a heading such as 'Generation 3' above it."
            )
        for item in splitter.items(text):
            yield Entry(line_number, None, fitness="", program=_unquoted(item))
    if splitter.depth > 0:
        notes.bad_row(file, line_number, "the list is cut off before its closing bracket")
    if splitter.has_ellipsis:
        raise FileError(file, None, "'...' stands for part of the list; print every program")


class _Splitter:
    """Cuts a list at its own commas, line after line."""

    def __init__(self) -> None:
        self.depth = 0
        self.lists = 0
        self.has_ellipsis = False
        self._tokens: list[str] = []

    def items(self, line: str) -> Iterator[str]:
        """Yield the items that end in this line."""
        for token in _TOKEN.findall(line + " "):
            if self.depth == 0:
                if token == "[":
                    self.depth = 1
                    self.lists += 1
                continue
            # NumPy prints no commas between strings.
            is_next_string = token.startswith(_QUOTES) and self._holds_a_string()
            if self.depth == 1 and (token in (",", "]") or is_next_string):
                item = "".join(self._tokens).strip()
                self._tokens = [token] if is_next_string else []
                if item.endswith("..."):
                    self.has_ellipsis = True
                elif item:
                    yield item
            elif self._tokens or token.strip():
                self._tokens.append(token)
            if token in ("(", "["):
                self.depth += 1
            elif token in (")", "]"):
                self.depth -= 1

    def _holds_a_string(self) -> bool:
        return bool(self._tokens) and self._tokens[0].startswith(_QUOTES)


def _starts_a_list(lines: list[str]) -> bool:
    splitter = _Splitter()
    items: list[str] = []
    for line in lines:
        items.extend(splitter.items(line))
        if splitter.depth == 0:
            if not line.removesuffix(",").endswith("]"):
                return False
            break
    texts = [_unquoted(item) for item in items]
    if not texts or any(_NOT_A_PROGRAM.match(text) for text in texts):
        return False
    # A row has its numbers bare, and its program in quotes.
    are_quoted = {item.startswith(_QUOTES) for item in items}
    has_compound = any(re.search(r"[(*+]| [-/] ", text) for text in texts)
    return len(are_quoted) == 1 and has_compound and not all(map(is_fitness, texts))


def _unquoted(item: str) -> str:
    if item.startswith(_QUOTES) and item[-1] == item[0]:
        return item[1:-1]
    return item
