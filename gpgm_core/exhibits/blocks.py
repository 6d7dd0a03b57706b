"""Building blocks, and the use of each symbol."""

from gpgm_core.exhibits.exhibit import Exhibit

EXHIBITS: list[Exhibit] = []
