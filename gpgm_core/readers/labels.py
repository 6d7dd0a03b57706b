"""Which spellings in a table are the same label."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

_WHOLE_WITH_DECIMALS = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
_SHORTEST_WORD = 3  # In shorter labels, such as the genotypes Aa and aa, case has a meaning.


def label_key(cell: str) -> str:
    """Return what all the spellings of one label share.

    >>> label_key("1.0"), label_key("1.10"), label_key("New  York")
    ('1', '1.10', 'New York')
    """
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    whole = _WHOLE_WITH_DECIMALS.fullmatch(text)
    return whole[1] if whole else text


def merged_labels(cells: Iterable[str]) -> dict[str, str]:
    """Return the label of each distinct cell, which is the shortest spelling of it that occurs."""
    spellings = defaultdict(list)
    for cell in cells:
        spellings[label_key(cell)].append(cell)
    labels = {}
    for same in spellings.values():
        shortest = min(sorted(same), key=len)
        labels.update(dict.fromkeys(same, unicodedata.normalize("NFC", shortest)))
    return labels


def differing_in_case(labels: Mapping[str, str]) -> tuple[str, str] | None:
    """Return two labels that differ only in case, if there are any."""
    first_spelling: dict[str, str] = {}
    for label in labels.values():
        first = first_spelling.setdefault(label.casefold(), label)
        if first != label and len(label) >= _SHORTEST_WORD:
            return first, label
    return None
