"""What the parsers of all notations share: their result, and the wording of their errors."""

from gpgm_core.errors import GpgmError

Program = list[tuple[str, int]]
"""The name and arity of each node, in prefix order. Plain pairs are the fastest to make."""

QUOTED = r"'[^']*+'|\"[^\"]*+\""
NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eEf][-+]?\d++)?"
NOT_FINITE = r"(?i:inf(?:inity)?|nan)(?:16|32)?\b"
USUAL_FUNCTIONS = "a?sinh?|a?cosh?|a?tanh?|exp|r?log|sqrt|abs|neg|inv|add|sub|mul|div|min|max"


def empty_program() -> GpgmError:
    return GpgmError("the program is empty")


def text_after_the_end() -> GpgmError:
    return GpgmError("text follows the end of the program")


def left_open(brackets: int) -> GpgmError:
    return GpgmError(f"the program is cut off, with {brackets} '(' left open")


def missing_argument(token: str) -> GpgmError:
    """Return the error for a ',' or a ')' that comes where an argument should."""
    return GpgmError(f"an argument is missing before a {token!r}")


def stray(token: str) -> GpgmError:
    """Return the error for a ',' or a ')' that belongs to no '('."""
    if token == ")":
        return GpgmError("a ')' closes nothing")
    return GpgmError("a ',' stands outside every call")
