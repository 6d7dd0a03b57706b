"""A finding as plain data, which a page or a report can set in its own way."""

from dataclasses import dataclass, field

_TINY = 0.01
_NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Evidence:
    """Where a finding can be checked.

    Attributes:
        label: The words of a link to it.
        figure: The figure that shows it, by the name under which it is exported.
        options: The settings of the view that this figure needs.
    """

    label: str
    figure: str
    options: dict[str, str | int] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    """Something that a run shows.

    Attributes:
        headline: The first words, which give the answer.
        detail: The rest, from the space or the punctuation that follows the headline.
        evidence: Where it can be checked.
        code: The part of the headline that is a piece of a program, if any.
    """

    headline: str
    detail: str
    evidence: Evidence
    code: str = ""

    @property
    def text(self) -> str:
        return self.headline + self.detail


def percent(share: float) -> str:
    """Write a share, without rounding it to none or to all."""
    return _written(share, tiny="under 1%", nearly_all="over 99%")


def brief_percent(share: float) -> str:
    """Write a share as ``percent`` does, for a table's cell or a disc."""
    return _written(share, tiny="<1%", nearly_all=">99%")


def rough_percent(share: float) -> str:
    """Write an estimated share, which is never known to be none or all.

    >>> [rough_percent(share) for share in (0, 0.25, 1)]
    ['under 1%', 'about 25%', 'over 99%']
    """
    if share < _TINY:
        return "under 1%"
    if share > _NEARLY_ALL:
        return "over 99%"
    return f"about {share:.0%}"


def _written(share: float, tiny: str, nearly_all: str) -> str:
    if 0 < share < _TINY:
        return tiny
    if _NEARLY_ALL < share < 1:
        return nearly_all
    return f"{share:.0%}"
