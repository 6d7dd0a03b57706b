"""What a user asks of a study, from a TOML file or from flags."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.text import FileError, read_lines
from gpgm_core.settings import Warn, stay_silent

_TABLES = ("settings", "sweep", "treatments", "groups")


class StudyRequest(NamedTuple):
    """What a TOML file, the flags or the form ask for.

    Each treatment is crossed with every value in the sweep.
    """

    name: str | None = None
    runs: Any = None
    settings: dict[str, Any] = {}  # noqa: RUF012
    sweep: dict[str, list[Any]] = {}  # noqa: RUF012
    treatments: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    groups: dict[str, list[str]] = {}  # noqa: RUF012


def read_request(path: Path, warn: Warn = stay_silent) -> StudyRequest:
    """Read a study's TOML file. A setting may stand under [settings], or above all the tables."""
    content = _read_toml(path, warn)
    _check_tables(path, content)
    settings = {key: value for key, value in content.items() if key not in StudyRequest._fields}
    settings.update(content.get("settings", {}))
    if "data" in settings:
        settings["data"] = path.parent / str(settings["data"])
    return StudyRequest(
        name=content.get("name"),
        runs=content.get("runs"),
        settings=settings,
        sweep=_as_lists(content.get("sweep", {})),
        treatments=content.get("treatments", {}),
        groups=_as_lists(content.get("groups", {})),
    )


def lists_in(texts: list[str], what: str) -> dict[str, list[str]]:
    """Read entries such as ``tournament=2,7``. An error calls such an entry ``what``."""
    lists: dict[str, list[str]] = {}
    for text in texts:
        name, equals_sign, joined_values = text.partition("=")
        name = name.strip()
        if not name or not equals_sign:
            raise GpgmError(
                f"A {what} should be a name, = and values with commas (got {excerpt(text)})."
            )
        values = [value.strip() for value in joined_values.split(",")]
        lists.setdefault(name, []).extend(value for value in values if value)
    return lists


def _read_toml(path: Path, warn: Warn) -> dict[str, Any]:
    text = "".join(read_lines(path, warn=warn))
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(path, None, f"this is not TOML: {error}") from None


def _check_tables(path: Path, content: dict[str, Any]) -> None:
    for key in _TABLES:
        if key in content and not isinstance(content[key], dict):
            raise FileError(path, None, f"{key} should be a table, under the heading [{key}]")
    for treatment in content.get("treatments", {}).values():
        if not isinstance(treatment, dict):
            cause = "each treatment should be a table, under a heading such as [treatments.small]"
            raise FileError(path, None, cause)


def _as_lists(table: dict[str, Any]) -> dict[str, list[Any]]:
    """Make a list of each value that stands alone."""
    return {key: value if isinstance(value, list) else [value] for key, value in table.items()}
