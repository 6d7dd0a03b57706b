"""The further numbers that were kept for each individual."""

from gpgm_core.exhibits.exhibit import Exhibit

EXHIBITS: list[Exhibit] = []
