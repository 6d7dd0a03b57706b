"""What surrounds the rows of a data table: comments, Markdown, and declarations of its columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from gpgm_core.errors import shortened
from gpgm_core.readers.delimited import HEAD_LINES, Row, read_rows
from gpgm_core.readers.text import FileError

_FENCE = re.compile(r"\s*(```|~~~)[\w-]*\s*")
_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*---)[-:| ]+\s*")
_COMMENT = re.compile(r"# (?!of )|#\s*$")  # "# of rooms" is a column's name.
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
# An attribute, whose name may be quoted, of any type but a list of values.
_ARFF_PLAIN_TYPE = re.compile(
    r"""(@attribute\s+(?:'[^']*'|"[^"]*"|\S+))\s+(numeric|real|integer|date|string)\b.*""",
    re.IGNORECASE,
)
_ARFF_KEYWORD = re.compile(r"^(@\w+)\s+")
_ORANGE_LABELS = {"d", "discrete", "s", "string", "text"}
_ORANGE_TYPES = {"", "c", "continuous", "t", "time", *_ORANGE_LABELS}
_ORANGE_UNUSED = {"meta", "m", "ignore", "i", "weight", "w"}
_ORANGE_ROLES = {"", "class", *_ORANGE_UNUSED}


@dataclass
class Declarations:
    """What a file says about its columns, apart from their cells.

    Attributes:
        names: The columns' names, if they are not in the first row.
        comment: The last comment above the table, which may be its header.
        first_line: The first line that is neither blank nor a comment.
        first_text: The text of that line.
    """

    names: list[str] | None = None
    comment: str = ""
    first_line: int = 0
    first_text: str = ""
    states: dict[str, list[str]] = field(default_factory=dict)
    categorical: set[str] = field(default_factory=set)
    unused: set[str] = field(default_factory=set)
    target: str | None = None


def rows_in(path: Path, lines: Iterator[str], declared: Declarations) -> Iterator[Row]:
    """Return a file's rows, and put whatever else it says into ``declared``."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip() and not line.startswith("%"):
            break
    if head and head[-1].lstrip().lower().startswith("@relation"):
        return _arff_rows(path, chain(head, lines), declared)

    head += islice(lines, HEAD_LINES)
    if _JSON_START.match("".join(head)):
        cause = (
            "this is JSON, which is not read as a table of data; "
            "save it as CSV, as pandas does with to_csv(index=False)"
        )
        raise FileError(path, None, cause)
    is_markdown = any(map(_MARKDOWN_RULE.fullmatch, head))
    plain_lines = _without_markup(_without_footer(chain(head, lines)), is_markdown, declared)
    return _without_orange_rows(path, read_rows(path, plain_lines), declared)


def _without_footer(lines: Iterable[str]) -> Iterator[str]:
    """Leave out the comments that end a file, unless they are cut into cells as the last row is."""
    held_back: list[str] = []
    last_row = ""
    for line in lines:
        if line.isspace() or (line.startswith("#") and _COMMENT.match(line)):
            held_back.append(line)
            continue
        if held_back:
            yield from held_back
            held_back = []
        last_row = line
        yield line
    separator = max(",;\t", key=last_row.count)
    for line in held_back:
        is_row = 0 < last_row.count(separator) == line.count(separator)
        yield line if is_row else "\n"


def _without_markup(
    lines: Iterable[str], is_markdown: bool, declared: Declarations
) -> Iterator[str]:
    """Blank the lines that are no rows, so that the others keep their numbers."""
    for number, line in enumerate(lines, 1):
        if not declared.first_line and _COMMENT.match(line):
            declared.comment = line.strip()
            yield "\n"
        elif _FENCE.fullmatch(line) or (is_markdown and _MARKDOWN_RULE.fullmatch(line)):
            yield "\n"
        else:
            if not declared.first_line and line.strip():
                declared.first_line = number
                declared.first_text = line
            yield line.strip().removeprefix("|").removesuffix("|") if is_markdown else line


def _arff_rows(path: Path, lines: Iterable[str], declared: Declarations) -> Iterator[Row]:
    import arff  # This is liac-arff. SciPy's reader has no strings or sparse rows.

    line_number = 0

    def with_text_types() -> Iterator[str]:
        """Declare numbers and dates as text, so that they are typed as in any other table."""
        nonlocal line_number
        for line in lines:
            line_number += 1
            spaced = _ARFF_KEYWORD.sub(r"\1 ", line.strip())
            plain = _ARFF_PLAIN_TYPE.fullmatch(spaced)
            yield f"{plain[1]} string" if plain else spaced

    try:
        content = arff.load(with_text_types(), return_type=arff.DENSE_GEN)
        declared.names = [name for name, _ in content["attributes"]]
        for name, kind in content["attributes"]:
            if isinstance(kind, list):
                declared.states[name] = kind
                declared.categorical.add(name)
        for values in content["data"]:
            yield line_number, ["" if value is None else str(value) for value in values]
    except (arff.ArffException, ValueError, IndexError) as error:
        text = _arff_fault(error)
        cause = f"this cannot be read as ARFF ({text}); correct the line, or save the table as CSV"
        raise FileError(path, line_number, cause) from None


def _arff_fault(error: Exception) -> str:
    """Return the ARFF reader's message without its line number, which it does not always know."""
    message = str(getattr(error, "message", error))
    return shortened(re.sub(r",? (at|in) line %d", "", message).rstrip("."), 100)


def _without_orange_rows(path: Path, rows: Iterator[Row], declared: Declarations) -> Iterator[Row]:
    """Take out the rows of types and of roles that Orange writes under the header."""
    top = list(islice(rows, 3))
    if len(top) < 3:
        return iter(top)
    (_, names), (types_line, types), (third_line, third) = top
    has_roles = set(third) <= _ORANGE_ROLES and ("" in third or len(third) < len(names))
    has_blank_roles = ".tab" in path.suffixes and third_line > types_line + 1
    # A list of values with spaces between them also declares a column of labels.
    are_types = all(kind in _ORANGE_TYPES or " " in kind for kind in types)
    if not are_types or not (has_roles or has_blank_roles):
        return chain(top, rows)

    for name, kind in zip(names, types, strict=False):
        if kind in _ORANGE_LABELS or " " in kind:
            declared.categorical.add(name)
    if not has_roles:
        return chain([top[0], top[2]], rows)
    for name, role in zip(names, third, strict=False):
        if role == "class":
            declared.target = name
        elif role in _ORANGE_UNUSED:
            declared.unused.add(name)
    return chain([top[0]], rows)
