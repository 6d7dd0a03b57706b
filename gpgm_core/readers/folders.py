"""The files inside folders and zip archives. Nothing is unpacked to disk."""

import hashlib
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gpgm_core.readers.text import NOT_TEXT, File, FileError, check_size

MAX_FILES = 100_000

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # The second is an empty archive's.
_ZIP_START_BYTES = 4
_ENCRYPTED_FLAG = 0x1
_SPREADSHEET_MEMBERS = {"[Content_Types].xml", "mimetype"}  # Excel's and OpenDocument's.
_GENERATION_IN_NAME = re.compile(r"(?i)(?<![a-z])gen(?:eration)?[ _.-]?(\d{1,9})")
_NUMBER_IN_NAME = re.compile(r"\d{1,9}")
_PADDED_DIGITS = 20


class FoundFile(NamedTuple):
    """A file, and whether it was inside a folder or an archive rather than named by the user."""

    file: File
    is_inside: bool


def files_in(paths: Sequence[Path], archives: ExitStack) -> Iterator[FoundFile]:
    """Yield each file. Those inside a folder or an archive come in their natural order.

    Archives stay open until ``archives`` is closed.
    """
    for path in paths:
        if path.is_dir():
            yield from _in_order(path, _folder_files(path))
        elif _is_zip(path):
            yield from _in_order(path, _archive_files(path, archives))
        else:
            size = path.stat().st_size
            check_size(path, size, size)
            yield FoundFile(path, is_inside=False)


def digest_of(paths: Sequence[Path]) -> str:
    """Return a digest of these files' contents. An archive counts as one file."""
    digest = hashlib.sha256()
    with ExitStack() as archives:
        for path in paths:
            # Listing an archive also checks it.
            files = [found.file for found in files_in([path], archives)]
            if not path.is_dir():
                files = [path]
            for file in files:
                digest.update(_file_digest(file))
    return digest.hexdigest()


def generations_in(files: Sequence[File]) -> list[int | None]:
    """Return the generation in each file's path: the number after "gen", or the one that varies."""
    # Among several files, the name of each one's folder may give it too.
    parts_read = 2 if len(files) > 1 else 1
    labels = []
    for file in files:
        last_parts = PurePath(str(file)).parts[-parts_read:]
        labels.append(_GENERATION_IN_NAME.findall("/".join(last_parts)))
    distinct_labels = {tuple(numbers) for numbers in labels if numbers}
    labels_tell_files_apart = len(distinct_labels) >= min(len(files), 2)
    if labels_tell_files_apart:
        return [int(numbers[-1]) if numbers else None for numbers in labels]
    return _varying_numbers(files)


def natural_order(file: File) -> list[str]:
    """Return a key that sorts names so that 9 comes before 10."""
    parts = re.split(r"(\d+)", str(file))
    return [part.zfill(_PADDED_DIGITS) if part.isdigit() else part for part in parts]


class _NumberedPath(NamedTuple):
    """The numbers in a path, and the pieces of text around them."""

    numbers: list[str]
    pattern: tuple[str, ...]


def _varying_numbers(files: Sequence[File]) -> list[int | None]:
    """Return the last number that varies among the paths of the usual pattern, or else None."""
    paths = []
    for file in files:
        text = str(file).removesuffix(".gz")
        pattern = tuple(_NUMBER_IN_NAME.split(text))
        paths.append(_NumberedPath(_NUMBER_IN_NAME.findall(text), pattern))
    pattern_counts = Counter(path.pattern for path in paths)
    usual_pattern, _ = pattern_counts.most_common(1)[0]
    usual_paths = [path for path in paths if path.pattern == usual_pattern]

    last_varying = None
    for index in range(len(usual_paths[0].numbers)):
        values = {path.numbers[index] for path in usual_paths}
        if len(values) > 1:
            last_varying = index

    generations: list[int | None] = []
    for path in paths:
        if last_varying is not None and path.pattern == usual_pattern:
            generations.append(int(path.numbers[last_varying]))
        else:
            generations.append(None)
    return generations


def _file_digest(file: File) -> bytes:
    content: Any
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(_ZIP_START_BYTES) in _ZIP_STARTS


def _folder_files(folder: Path) -> list[Path]:
    files = []
    for path in folder.rglob("*"):
        if path.is_file() and not _is_hidden(path.relative_to(folder)):
            files.append(path)
    size = sum(file.stat().st_size for file in files)
    check_size(folder, size, size)
    return files


def _archive_files(path: Path, archives: ExitStack) -> list[zipfile.Path]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, NotImplementedError):
        cause = "the zip file is cut off or damaged; copy or download it again"
        raise FileError(path, None, cause) from None
    if _SPREADSHEET_MEMBERS.intersection(archive.namelist()):
        raise FileError(path, None, NOT_TEXT)

    members = []
    for member in archive.infolist():
        if not member.is_dir() and not _is_hidden(PurePath(member.filename)):
            members.append(member)
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise FileError(path, None, "the zip file has a password; unpack it first")
    unpacked_size = sum(member.file_size for member in members)
    check_size(path, path.stat().st_size, unpacked_size)
    root = zipfile.Path(archive)
    return [root.joinpath(member.filename) for member in members]


def _in_order(container: Path, files: Sequence[File]) -> list[FoundFile]:
    if not 0 < len(files) <= MAX_FILES:
        cause = f"there are {len(files):,} files in it, and there should be 1 to {MAX_FILES:,}"
        raise FileError(container, None, cause)
    return [FoundFile(file, is_inside=True) for file in sorted(files, key=natural_order)]


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)
