"""A file's lines, however it was compressed and encoded."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import charset_normalizer

from gpgm_core.errors import GpgmError

File = Path | zipfile.Path

MAX_LINE = 2**22
MAX_BYTES = 2**34
MAX_RATIO = 700
NOT_TEXT = "this is not a text file; save a spreadsheet as CSV first"

_GIGABYTE = 2**30
_BYTES_ALLOWED_AT_ANY_RATIO = 2**23
_CHARACTERS_BETWEEN_CHECKS = 2**20

_HEAD_BYTES = 2**20  # The encoding is judged from this much of the file.
_MAX_BYTES_TRIMMED = 4096
_WIDEST_CHARACTER_BYTES = 4
_FIRST_NON_ASCII_BYTE = 0x80

# Groups of encodings, in order of preference. Only text in the wide ones holds zero bytes.
_NARROW_ENCODINGS = [["utf_8"], ["cp1252"]]
_WIDE_ENCODINGS = [["utf_16", "utf_16_le", "utf_16_be", "utf_32"]]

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
    path: File, encoding: str | None = None, warn: Callable[[str], None] | None = None
) -> Iterator[str]:
    """Yield a text file's lines with their ends, gzipped or not."""
    line_number = 0
    characters = 0
    next_check = _CHARACTERS_BETWEEN_CHECKS
    try:
        with path.open("rb") as stored, _as_text(path, stored, encoding, warn) as text:
            while line := text.readline(MAX_LINE + 1):
                line_number += 1
                characters += len(line)
                if len(line) > MAX_LINE:
                    cause = f"a line may have at most {MAX_LINE:,} characters"
                    raise FileError(path, line_number, cause)
                if characters > next_check:
                    check_size(path, stored.tell(), characters)
                    next_check = characters + _CHARACTERS_BETWEEN_CHECKS
                yield line.lstrip("\ufeff")
    except _DAMAGED_COMPRESSION:
        cause = "the compressed file is cut off or damaged; copy or download it again"
        raise FileError(path, line_number, cause) from None
    except OSError as error:
        damaged_zip = "the zip file is damaged; copy or download it again"
        failure = error.strerror if isinstance(path, Path) else damaged_zip
        raise FileError(path, line_number, failure) from None
    except UnicodeError:
        cause = "the encoding changes here or soon after; save it as UTF-8"
        raise FileError(path, line_number + 1, cause) from None


def _as_text(
    path: File, stored: Any, encoding: str | None, warn: Callable[[str], None] | None
) -> io.TextIOWrapper:
    """Wrap an open binary file so that it is decompressed and decoded."""
    is_gzipped = stored.peek(len(_GZIP_START)).startswith(_GZIP_START)
    stream = gzip.GzipFile(fileobj=stored) if is_gzipped else stored
    head = stream.read(_HEAD_BYTES)
    _refuse_saved_objects(path, head)
    if encoding is None:
        encoding = _encoding(path, head)
        if warn and not encoding.startswith(("utf", "ascii")):
            warn(f"The text was read as {encoding}. If names look wrong, give --encoding.")
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding)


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


def _encoding(path: File, head: bytes) -> str:
    if len(head) == _HEAD_BYTES:
        head = _without_half_a_character(head)
    groups = _WIDE_ENCODINGS if b"\0" in head else _NARROW_ENCODINGS
    for encodings in groups:
        match = charset_normalizer.from_bytes(head, cp_isolation=encodings, threshold=1.0).best()
        if match is None:
            continue
        if "\0" in str(match):
            break
        return match.encoding
    raise FileError(path, None, NOT_TEXT)


def _without_half_a_character(head: bytes) -> bytes:
    """Shorten the start of a file until it ends in ASCII, so that no character is cut in two."""
    shortest = len(head) - _MAX_BYTES_TRIMMED
    while head[-1] >= _FIRST_NON_ASCII_BYTE and len(head) > shortest:
        head = head[:-_WIDEST_CHARACTER_BYTES]
    return head
