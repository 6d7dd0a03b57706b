"""One program in full, and the front of size against fitness."""

from gpgm_core.exhibits.exhibit import Exhibit

EXHIBITS: list[Exhibit] = []
