"""Showing the settings that a function takes as ``**settings`` in its signature and its help.

The function itself is not wrapped. It still gets only the keywords that were given, and still
refuses those that it does not know.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic.fields import FieldInfo

from gpgm_core.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])

_HELP_WIDTH = 88
_MODULE_NAMES = re.compile(r"\b(?:collections|gpgm_core)[\w.]*\.")
_LIMIT_WORDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Keyword(NamedTuple):
    name: str
    annotation: Any
    default: Any
    about: str

    @property
    def parameter(self) -> inspect.Parameter:
        kind = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(self.name, kind, default=self.default, annotation=self.annotation)

    @property
    def heading(self) -> str:
        """Its name, type and default, as its help begins."""
        type_name = self.annotation
        if not isinstance(type_name, str):
            type_name = _MODULE_NAMES.sub("", inspect.formatannotation(self.annotation))
        return f"{self.name} ({type_name}, default {self.default!r})"


def keywords_of(*groups: type[Settings], only: Container[str] | None = None) -> list[Keyword]:
    """Return a keyword for each setting in these groups, or for those that ``only`` names."""
    return [
        Keyword(name, field.annotation, field.default, _about(name, field))
        for group in groups
        for name, field in group.model_fields.items()
        if only is None or name in only
    ]


def takes(
    keywords: Iterable[Keyword], exports: Mapping[str, str] | None = None
) -> Callable[[F], F]:
    """Add keywords to a function's signature, before its ``**``, and to its docstring.

    Args:
        exports: Each value that the function's ``what`` can have, with a few words on it.
    """
    added = list(keywords)

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *declared, remaining = signature.parameters.values()
        parameters = [*declared, *(keyword.parameter for keyword in added), remaining]
        vars(function)["__signature__"] = signature.replace(parameters=parameters)

        sections = [inspect.getdoc(function) or ""]
        if exports:
            sections.append(_section("Choices of what", exports))
        sections.append(_section("Keyword Args", {each.heading: each.about for each in added}))
        function.__doc__ = "\n\n".join(sections)
        return function

    return decorate


def _about(name: str, field: FieldInfo) -> str:
    """Describe a setting by its title, unless that only repeats its name, and its limits."""
    sentences = []
    if str(field.title).lower() != name.replace("_", " "):
        sentences.append(f"{field.title}.")
    sentences.append(str(field.description))
    limits = [
        f"{words} {getattr(rule, end):,.10g}"
        for end, words in _LIMIT_WORDS.items()
        for rule in field.metadata
        if hasattr(rule, end)
    ]
    if limits:
        sentences.append(" and ".join(limits).capitalize() + ".")
    return " ".join(sentences)


def _section(title: str, entries: Mapping[str, str]) -> str:
    wrapper = textwrap.TextWrapper(
        _HELP_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
    )
    lines = [wrapper.fill(f"{heading}: {about}") for heading, about in entries.items()]
    return "\n".join([f"{title}:", *lines])
