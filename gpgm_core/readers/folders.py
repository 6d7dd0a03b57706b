"""The files inside folders and zip archives. Nothing is unpacked to disk."""

import hashlib
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePath

from gpgm_core.readers.text import File, FileError, check_size

MAX_FILES = 100_000


def files_in(paths: Sequence[Path], archives: ExitStack) -> Iterator[tuple[File, bool]]:
    """Yield each file, and whether it was found inside another. Those inside come in their natural order."""
    for path in paths:
        if path.is_dir():
            found = [
                file
                for file in path.rglob("*")
                if file.is_file() and _visible(file.relative_to(path))
            ]
            check_size(path, size := sum(file.stat().st_size for file in found), size)
            yield from _inside(path, found)
        elif _is_zip(path):
            yield from _inside(path, _members(path, archives))
        else:
            check_size(path, size := path.stat().st_size, size)
            yield path, False


def digest_of(paths: Sequence[Path]) -> str:
    """Return what identifies these files' contents."""
    digest = hashlib.sha256()
    with ExitStack() as archives:
        for path in paths:
            files = [file for file, _ in files_in([path], archives)]
            for file in files if path.is_dir() else [path]:
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())  # type: ignore[call-overload]
    return digest.hexdigest()


def generations_in(files: Sequence[File]) -> list[int | None]:
    """Return the generation that each file's path gives: the number after "gen", or else the one that varies."""
    ends = ["/".join(PurePath(str(file)).parts[-1 - (len(files) > 1) :]) for file in files]
    said = [re.findall(r"(?i)(?<![a-z])gen(?:eration)?[ _.-]?(\d{1,9})", end) for end in ends]
    if any(said) and (len(files) == 1 or len({tuple(found) for found in said if found}) > 1):
        return [int(found[-1]) if found else None for found in said]
    pieces = [re.split(r"(\d{1,9})", str(file).removesuffix(".gz")) for file in files]
    usual = Counter(tuple(parts[::2]) for parts in pieces).most_common(1)[0][0]
    alike = [parts for parts in pieces if tuple(parts[::2]) == usual]
    varying = [at for at in range(1, len(alike[0]), 2) if len({parts[at] for parts in alike}) > 1]
    return [
        int(parts[varying[-1]]) if varying and tuple(parts[::2]) == usual else None
        for parts in pieces
    ]


def natural_order(file: File) -> list[str]:
    """Sort names so that 9 comes before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(file))]


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _members(path: Path, archives: ExitStack) -> list[zipfile.Path]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, NotImplementedError):
        raise FileError(path, None, "the zip file is cut off or damaged") from None
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise FileError(path, None, "this is not a text file; save a spreadsheet as CSV first")
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and _visible(PurePath(member.filename))
    ]
    if any(member.flag_bits & 1 for member in members):
        raise FileError(path, None, "the zip file has a password; unpack it first")
    check_size(path, path.stat().st_size, sum(member.file_size for member in members))
    root = zipfile.Path(archive)
    return [root.joinpath(member.filename) for member in members]


def _inside(path: Path, files: Sequence[File]) -> Iterator[tuple[File, bool]]:
    if not 0 < len(files) <= MAX_FILES:
        raise FileError(
            path,
            None,
            f"there are {len(files):,} files in it, and there should be 1 to {MAX_FILES:,}",
        )
    return ((file, True) for file in sorted(files, key=natural_order))


def _visible(path: PurePath) -> bool:
    return not any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)
