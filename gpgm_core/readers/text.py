"""A file's lines, however it was compressed and encoded."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, cast

import chardet

from gpgm_core.errors import GpgmError, excerpt

File = Path | zipfile.Path

MAX_LINE = 2**22
MAX_BYTES = 2**34
MAX_RATIO = 700
MAX_EMPTY_LINES = 200_000
NOT_TEXT = "this is not a text file; save a spreadsheet as CSV first"

# The fewer encodings compete, the more short files are read rightly. Any other can be given.
DETECTED_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1251", "koi8-r", "cp932", "euc-jp"),
)

_NOT_TEXT_OR_UNKNOWN = f"{NOT_TEXT}. If it is text, name its encoding with --encoding"

_GIGABYTE = 2**30
_BYTES_ALLOWED_AT_ANY_RATIO = 2**23
_BLOCK_CHARACTERS = 2**16
_HEAD_BYTES = 2**20  # The encoding is judged from this much of the file.

_EMPTY_LINES_ALLOWED_PER_FILLED_LINE = 5
_EMPTY_LINE = re.compile(r"\n[^\w\n]*+(?=\n)")  # It has no letter or digit.
_ONLY_SEPARATORS = re.compile(r"[\n\t ,;|]*+")

# Bytes that do not fit the encoding become a character that no text holds, to find their line.
_MISFIT = "\udfff"
_MARK_MISFITS = "gpgm-mark-misfits"
codecs.register_error(_MARK_MISFITS, lambda error: (_MISFIT, cast(UnicodeDecodeError, error).end))

_GZIP_START = b"\x1f\x8b"
_JAVA_OBJECT_START = b"\xac\xed"
_PICKLE_START = re.compile(
    rb"\x80[\x02-\x05]"  # The binary protocols.
    rb"|\(l(p0)?\n|\(dp0\n|c(copy_?reg|deap\.\w+|gplearn\.\w+)\n"  # The text protocol.
    rb"|\x78[\x01\x5e\x9c\xda][\x80-\xff]"  # Compressed with zlib, as by joblib.
)
_PICKLE_SUFFIXES = {".pkl", ".pickle", ".joblib"}
_DAMAGED_COMPRESSION = (
    EOFError,
    zlib.error,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    NotImplementedError,
)


class FileError(GpgmError):
    """A problem at a known place in a user's file."""

    def __init__(self, name: object, line: int | None, cause: object) -> None:
        place = f"{name}, line {line}" if line else f"{name}"
        sentence = str(cause).removesuffix(".")
        super().__init__(f"{place}: {sentence}.")


def check_size(name: object, stored: int, unpacked: int) -> None:
    """Refuse a file that is too large, or that is compressed suspiciously well."""
    if unpacked > MAX_BYTES:
        cause = f"this is more than {MAX_BYTES // _GIGABYTE} GB of text, which is the limit"
        raise FileError(name, None, cause)
    if unpacked > max(_BYTES_ALLOWED_AT_ANY_RATIO, MAX_RATIO * stored):
        cause = f"it unpacks to over {MAX_RATIO} times its size; if that is right, unpack it first"
        raise FileError(name, None, cause)


def read_lines(
    path: File, encoding: str | None = None, warn: Callable[[str], object] | None = None
) -> Iterator[str]:
    """Yield a text file's lines with their ends, gzipped or not.

    Unless the encoding is given, it is detected, and ``warn`` is told of one that is not Unicode.
    Blank lines at the end of the file may be left out.
    """
    try:
        with path.open("rb") as stored, _as_text(path, stored, encoding, warn) as text:
            for lines in _lines_by_block(path, _blocks(path, stored, text)):
                yield from lines
    except _DAMAGED_COMPRESSION:
        cause = "the compressed file is cut off or damaged; copy or download it again"
        raise FileError(path, None, cause) from None
    except OSError as error:
        damaged_zip = "the zip file is damaged; copy or download it again"
        failure = error.strerror if isinstance(path, Path) else damaged_zip
        raise FileError(path, None, failure) from None
    except UnicodeError:
        # A few codecs refuse a file as a whole, as utf-16 does one without a byte-order mark.
        raise FileError(path, 1, _does_not_fit(encoding)) from None


def _blocks(path: File, stored: Any, text: io.TextIOWrapper) -> Iterator[str]:
    """Yield the text in blocks of whole lines, which are much faster to check than single lines."""
    first_line = 1
    characters = 0
    while True:
        block = text.read(_BLOCK_CHARACTERS) + text.readline(MAX_LINE + 1)
        if not block:
            return
        characters += len(block)
        check_size(path, stored.tell(), characters)
        if "\0" in block:
            raise FileError(path, None, _NOT_TEXT_OR_UNKNOWN)
        if _MISFIT in block:
            line = first_line + block.count("\n", 0, block.index(_MISFIT))
            raise FileError(path, line, _does_not_fit(text.encoding))
        last_line_start = block.rfind("\n", 0, -1) + 1
        if len(block) - last_line_start > MAX_LINE:
            line = first_line + block.count("\n", 0, last_line_start)
            raise FileError(path, line, f"a line may have at most {MAX_LINE:,} characters")
        first_line += block.count("\n")
        # Files that were joined have a byte-order mark at the start of each part.
        yield block.replace("\ufeff", "")


def _lines_by_block(path: File, blocks: Iterable[str]) -> Iterator[Iterable[str]]:
    """Yield the lines of each block, and refuse a file that is nearly all empty lines.

    Blank blocks are held back until more text follows. So the million blank rows that a
    spreadsheet may leave below a table cost no time, and do not count.
    """
    held_back = 0
    empty = 0
    total = 0
    for block in blocks:
        if _ONLY_SEPARATORS.fullmatch(block):
            held_back += block.count("\n")
            continue
        lines = io.StringIO(block).readlines()
        empty += held_back + len(_EMPTY_LINE.findall(block))
        total += held_back + len(lines)
        filled = total - empty
        if empty > max(MAX_EMPTY_LINES, _EMPTY_LINES_ALLOWED_PER_FILLED_LINE * filled):
            cause = (
                f"most of its lines are empty or hold only punctuation, and the limit for such "
                f"a file is {MAX_EMPTY_LINES:,} of them; delete those lines"
            )
            raise FileError(path, None, cause)
        yield repeat("\n", held_back)
        yield lines
        held_back = 0


def _does_not_fit(encoding: str | None) -> str:
    return f"the text here is not {encoding}; name the file's encoding with --encoding"


def _as_text(
    path: File, stored: Any, encoding: str | None, warn: Callable[[str], object] | None
) -> io.TextIOWrapper:
    """Wrap an open binary file so that it is decompressed and decoded."""
    is_gzipped = stored.peek(len(_GZIP_START)).startswith(_GZIP_START)
    stream = gzip.GzipFile(fileobj=stored) if is_gzipped else stored
    head = stream.read(_HEAD_BYTES)
    _refuse_saved_objects(path, head)
    if encoding is None:
        encoding = detect_encoding(head)
        if encoding is None:
            raise FileError(path, None, _NOT_TEXT_OR_UNKNOWN)
        if warn is not None and not encoding.startswith("utf"):
            # No file is named, so that a folder of files gives one warning.
            warn(
                f"Text that is not Unicode was read as {encoding}, which is a guess. "
                "If names look wrong, give the right encoding with --encoding."
            )
    else:
        _check_encoding(encoding)
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors=_MARK_MISFITS)


def detect_encoding(head: bytes) -> str | None:
    """Return the encoding of a file that starts with these bytes, or None if it is not text."""
    encoding = chardet.detect(
        head, max_bytes=_HEAD_BYTES, include_encodings=DETECTED_ENCODINGS, compat_names=False
    )["encoding"]
    # ASCII is a part of UTF-8, and the rest of the file may use more of it.
    return "utf-8" if encoding == "ascii" else encoding


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise GpgmError(
            f"{excerpt(encoding)} is not a text encoding. "
            "Give --encoding a name such as utf-8, cp1252, cp1251 or shift-jis."
        ) from None


def _refuse_saved_objects(path: File, head: bytes) -> None:
    suffixes = Path(path.name.lower()).suffixes
    if _PICKLE_START.match(head) or _PICKLE_SUFFIXES.intersection(suffixes):
        cause = (
            "this is a pickle, which can run code and so is never opened. "
            "Export text from the program that made it: "
            r"print(generation, fitness, program, sep='\t') for each individual"
        )
        raise FileError(path, None, cause)
    if head.startswith(_JAVA_OBJECT_START):
        cause = "this is a Java checkpoint; have ECJ print its populations with printPopulation"
        raise FileError(path, None, cause)
