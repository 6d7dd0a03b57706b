"""Reading a pattern in any notation, in terms of the symbols that a run has."""

from collections.abc import Collection, Iterable

from gpgm_core.blocks.patterns import Pattern
from gpgm_core.blocks.subtrees import ANY_CONSTANT, ANY_SUBTREE, Sameness, by_value, is_constant
from gpgm_core.errors import GpgmError, counted, excerpt, shortened
from gpgm_core.readers import syntax
from gpgm_core.trees.population import Symbol

WILDCARD = "?"
_CONSTANT_WORD = "const"
_LONGEST_LISTING = 160  # in letters

# In a run that lacks a function, another name from its line will do.
_SYNONYMS = (
    "+ add plus sum",
    "- sub subtract minus neg negative negate",
    "* × mul mult multiply times prod",
    "/ % ÷ div divide truediv pdiv protecteddiv protected_div safediv safe_div",
    "^ ** pow power",
    "& && and and_",
    "| || or or_",
    "! ~ not not_",
    "< lt",
    "> gt",
    "<= le",
    ">= ge",
    "== eq",
    "!= ne",
)
_MEANINGS = {name: line for line in _SYNONYMS for name in line.split()}


class LackingSymbolError(GpgmError):
    """A pattern or a setting names a symbol that the run does not have."""


class LackingConstantError(LackingSymbolError):
    """That symbol is a number."""


class Vocabulary:
    """The symbols of a run."""

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self._symbols = {by_value(symbol) for symbol in symbols}
        self._named = sorted(symbol for symbol in self._symbols if not is_constant(symbol))

    @property
    def constant_word(self) -> str:
        """The word for any constant, which is not one of the run's own."""
        word = _CONSTANT_WORD
        while Symbol(word, 0) in self._symbols:
            word = WILDCARD + word
        return word

    def sameness(self, commutative: str | None, pool_constants: bool) -> Sameness:
        """Read a list of commutative functions, which has commas or is "none"."""
        if commutative is None:
            return Sameness(None, pool_constants)
        if commutative.strip().lower() == "none":
            return Sameness(frozenset(), pool_constants)
        functions = [symbol for symbol in self._named if symbol.arity > 1]
        names: set[str] = set()
        for name in map(str.strip, commutative.split(",")):
            meant = _meant_by(name, functions)
            if not meant:
                raise LackingSymbolError(
                    f"The run has no function {excerpt(name)} of several arguments to count as "
                    f"commutative. Choose among {_listed(functions)}, or give none."
                )
            names.update(symbol.name for symbol in meant)
        return Sameness(frozenset(names), pool_constants)

    def pattern(self, text: str, sameness: Sameness) -> Pattern:
        """Read a pattern in the first notation in which all its symbols are the run's."""
        text = text.strip()
        errors = {}
        for notation in syntax.PARSERS:
            try:
                return self._read(text, notation, sameness)
            except GpgmError as error:
                errors[notation] = error
        # A reading that fails only at a number is the one that was meant.
        nearly = [error for error in errors.values() if isinstance(error, LackingConstantError)]
        cause = nearly[0] if nearly else errors[syntax.detect([text])]
        raise type(cause)(f"The pattern {excerpt(text)} cannot be used: {cause}.")

    def spelled(self, pattern: Pattern) -> list[Symbol]:
        """Return a pattern's symbols, with its wildcards as they are typed."""
        words = {ANY_SUBTREE: Symbol(WILDCARD, 0), ANY_CONSTANT: Symbol(self.constant_word, 0)}
        return [words.get(symbol, symbol) for symbol in pattern.symbols]

    def _read(self, text: str, notation: str, sameness: Sameness) -> Pattern:
        typed = [Symbol(*pair) for pair in syntax.parse(text, notation, forced=True)]
        meant = {symbol: self._resolved(symbol, sameness) for symbol in dict.fromkeys(typed)}
        return Pattern(tuple(meant[symbol] for symbol in typed), sameness)

    def _resolved(self, typed: Symbol, sameness: Sameness) -> Symbol:
        if by_value(typed) in self._symbols or (sameness.pool_constants and is_constant(typed)):
            return sameness.pooled(typed)
        if typed == Symbol(WILDCARD, 0):
            return ANY_SUBTREE
        if typed == Symbol(self.constant_word, 0):
            return ANY_CONSTANT
        if is_constant(typed):
            raise LackingConstantError(
                f"the run has no constant {excerpt(typed.name)}. "
                f"Give all its digits, or {self.constant_word} for any constant"
            )
        meant = _meant_by(typed.name, [each for each in self._named if each.arity == typed.arity])
        if len(meant) > 1:
            raise GpgmError(f"{excerpt(typed.name)} could be any of {_listed(meant)}")
        if meant:
            return meant[0]
        if not typed.arity:
            terminals = [symbol for symbol in self._named if not symbol.arity]
            raise LackingSymbolError(
                f"the run has no terminal {excerpt(typed.name)}. It has {_listed(terminals)}"
            )
        functions = [symbol for symbol in self._named if symbol.arity]
        raise LackingSymbolError(
            f"the run has no function {excerpt(typed.name)} of {counted(typed.arity, 'argument')}. "
            f"It has {_listed(functions)}"
        )


def _meant_by(name: str, symbols: Collection[Symbol]) -> list[Symbol]:
    """Return the symbols with this name or, failing that, the functions with its meaning."""
    exact = [symbol for symbol in symbols if symbol.name == name]
    if exact:
        return exact
    functions = [symbol for symbol in symbols if symbol.arity]
    return [symbol for symbol in functions if _meaning(symbol.name) == _meaning(name)]


def _meaning(name: str) -> str:
    return _MEANINGS.get(name.lower(), name.lower())


def _listed(symbols: Iterable[Symbol]) -> str:
    names = dict.fromkeys(symbol.name for symbol in symbols)
    return shortened(", ".join(names), _LONGEST_LISTING) or "none"
