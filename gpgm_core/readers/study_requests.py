"""A user's description of a study, from a TOML file or from flags."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.text import FileError, read_lines

_TABLES = ("settings", "sweep", "treatments", "groups")


class StudyRequest(NamedTuple):
    """What a TOML file, the flags or the form ask for. Each treatment is crossed with every value in the sweep."""

    name: str | None = None
    runs: Any = None
    settings: dict[str, Any] = {}  # noqa: RUF012
    sweep: dict[str, list[Any]] = {}  # noqa: RUF012
    treatments: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    groups: dict[str, list[str]] = {}  # noqa: RUF012


def read_request(path: Path) -> StudyRequest:
    try:
        content = tomllib.loads("".join(read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(path, None, f"this is not TOML: {error}") from None
    loose = {key: content.pop(key) for key in list(content) if key not in StudyRequest._fields}
    for key in _TABLES:
        if not isinstance(content.get(key, {}), dict):
            raise FileError(path, None, f"{key} should be a table, under the heading [{key}]")
    request = StudyRequest(**content | {"settings": loose | content.get("settings", {})})
    if not all(isinstance(values, dict) for values in request.treatments.values()):
        raise FileError(
            path,
            None,
            "each treatment should be a table, under a heading such as [treatments.small]",
        )
    if "data" in request.settings:
        request.settings["data"] = path.parent / str(request.settings["data"])

    def listed(table: dict[str, Any]) -> dict[str, list[Any]]:
        return {
            key: values if isinstance(values, list) else [values] for key, values in table.items()
        }

    return request._replace(sweep=listed(request.sweep), groups=listed(request.groups))


def lists_in(texts: list[str], what: str) -> dict[str, list[str]]:
    """Read entries such as ``tournament=2,7``."""
    found: dict[str, list[str]] = {}
    for text in texts:
        key, equals, values = text.partition("=")
        if not (key.strip() and equals):
            raise GpgmError(
                f"A {what} should be a name, = and values with commas (got {excerpt(text)})."
            )
        found.setdefault(key.strip(), []).extend(
            value.strip() for value in values.split(",") if value.strip()
        )
    return found
