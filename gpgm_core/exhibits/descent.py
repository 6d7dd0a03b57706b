"""Founders, lines of descent and the success of operators."""

from gpgm_core.exhibits.exhibit import Exhibit

EXHIBITS: list[Exhibit] = []
