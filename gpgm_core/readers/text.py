"""A file's lines, however it was compressed and encoded."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import charset_normalizer

from gpgm_core.errors import GpgmError

File = Path | zipfile.Path

MAX_LINE, MAX_BYTES, MAX_RATIO = 2**22, 2**34, 700
_NARROW, _WIDE = (
    [["utf_8"], ["cp1252"]],
    [["utf_16", "utf_16_le", "utf_16_be", "utf_32"]],
)  # in order of preference
_SAMPLE = 2**20
_PICKLE = re.compile(
    rb"\x80[\x02-\x05]|\(l(p0)?\n|\(dp0\n|c(copy_?reg|deap\.\w+|gplearn\.\w+)\n|\x78[\x01\x5e\x9c\xda][\x80-\xff]"
)
_TOO_DENSE = f"it unpacks to over {MAX_RATIO} times its size; if that is right, unpack it first"


class FileError(GpgmError):
    """A problem at a known place in a user's file."""

    def __init__(self, name: object, line: int | None, cause: object) -> None:
        super().__init__(
            f"{name}{f', line {line}' if line else ''}: {str(cause).removesuffix('.')}."
        )


def check_size(name: object, stored: int, unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise FileError(
            name, None, f"this is more than {MAX_BYTES // 2**30} GB of text, which is the limit"
        )
    if unpacked > max(2**23, MAX_RATIO * stored):
        raise FileError(name, None, _TOO_DENSE)


def read_lines(path: File) -> Iterator[str]:
    """Yield a text file's lines with their ends, gzipped or not."""
    number = characters = checked = 0
    raw: Any
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            encoding = _encoding(path, stream.read(_SAMPLE))
            stream.seek(0)
            with io.TextIOWrapper(stream, encoding) as text:
                while line := text.readline(MAX_LINE + 1):
                    number, characters = number + 1, characters + len(line)
                    if len(line) > MAX_LINE:
                        raise FileError(
                            path, number, f"a line may have at most {MAX_LINE:,} characters"
                        )
                    if characters > checked + _SAMPLE:
                        check_size(path, raw.tell(), checked := characters)
                    yield line.lstrip("\ufeff")
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError):
        raise FileError(path, number, "the compressed file is cut off or damaged") from None
    except OSError as error:
        raise FileError(
            path, number, error.strerror if isinstance(path, Path) else "the zip file is damaged"
        ) from None
    except UnicodeError:
        raise FileError(
            path, number + 1, "the encoding changes here or soon after; save it as UTF-8"
        ) from None


def _encoding(path: File, sample: bytes) -> str:
    if _PICKLE.match(sample) or {".pkl", ".pickle", ".joblib"} & set(
        Path(path.name.lower()).suffixes
    ):
        raise FileError(
            path,
            None,
            "this is a pickle, which can run code and so is never opened. Export text from the program that made it: "
            r"print(generation, fitness, program, sep='\t') for each individual",
        )
    if sample.startswith(b"\xac\xed"):
        raise FileError(
            path,
            None,
            "this is a Java checkpoint; have ECJ print its populations with printPopulation",
        )
    if len(sample) == _SAMPLE:
        while (
            sample and sample[-1] >= 0x80 and len(sample) > _SAMPLE - 4096
        ):  # never judge half a character
            sample = sample[:-4]
    groups = _WIDE if b"\0" in sample else _NARROW
    matches = (
        charset_normalizer.from_bytes(sample, cp_isolation=group, threshold=1.0).best()
        for group in groups
    )
    match = next((match for match in matches if match is not None), None)
    if match is None or "\0" in str(match):
        raise FileError(path, None, "this is not a text file; save a spreadsheet as CSV first")
    return match.encoding
