"""A finding as plain data, which a page or a report can set in its own way."""

from dataclasses import dataclass, field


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
    if 0 < share < 0.01:
        return "under 1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.0%}"
