"""A file's lines, however it was compressed and encoded."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from gpgm_core.errors import GpgmError

MAX_LINE = 2**22
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_SAMPLE = 2**20


class FileError(GpgmError):
    """A problem at a known place in a user's file."""

    def __init__(self, name: object, line: int | None, cause: object) -> None:
        super().__init__(f"{name}{f', line {line}' if line else ''}: {str(cause).removesuffix('.')}.")


def read_lines(path: Path) -> Iterator[str]:
    """Yield a text file's lines with their ends, gzipped or not."""
    number = 0
    with path.open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        try:
            encoding = _encoding(path, stream.read(_SAMPLE))
            stream.seek(0)
            with io.TextIOWrapper(stream, encoding) as text:
                while line := text.readline(MAX_LINE + 1):
                    number += 1
                    if len(line) > MAX_LINE:
                        raise FileError(path, number, f"a line may have at most {MAX_LINE:,} characters")
                    yield line.lstrip("\ufeff")
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise FileError(path, number, "the compressed file is cut off or damaged") from None
        except UnicodeError:
            raise FileError(path, number + 1, "the encoding changes here or soon after; save it as UTF-8") from None


def _encoding(path: Path, sample: bytes) -> str:
    if len(sample) == _SAMPLE:
        while sample and sample[-1] >= 0x80:  # never judge a character that the sample cut in two
            sample = sample[:-4]
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=_WIDE if b"\0" in sample else _NARROW, threshold=1.0
    ).best()
    if match is None or "\0" in str(match):
        raise FileError(path, None, "this is not a text file; save a spreadsheet as CSV first")
    return match.encoding
