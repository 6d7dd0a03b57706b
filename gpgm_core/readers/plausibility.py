"""Checking that what was read is plausible as a run of programs.

The parsers take almost any text as a name, because features are called ``LDL-C`` or ``a:b``. So a
name is judged by where it stands: an argument may be called anything, a function may not, and a
whole program that is an argument nowhere may be a line of something else. A user who gives the
syntax vouches for the names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.parsing import NOT_FINITE, NUMBER, QUOTED, USUAL_FUNCTIONS
from gpgm_core.readers.syntax import parse
from gpgm_core.readers.text import FileError
from gpgm_core.trees.population import Population, Symbol, number_in

_MAX_CHARACTERS_JUDGED = 2_000
_MIN_WORDS_IN_SENTENCE = 6
_MIN_WORDS_IN_CLAUSE = 3
_MIN_GENERATIONS_OF_ONE = 3
_SHARE_USED_ONCE = 0.7
_WORDS_IN_PROSE = {"and", "or", "nor", "not"}
_OPERATORS_IN_PROSE = {"and", "or", "nor", "not", "-", "/", "&", "%", "!"}

# Notations that are not read.
_PUSH_TYPE = "exec|code|int|integer|float|bool|boolean|string"
_PUSH_ACTION = r"add|sub|mult?|div|mod|dup|swap|pop|rot|yank|if|eq|[lg]te?|and|or|not|[-+*/<>=]"
# An instruction that ends its list has no arguments, as it would in a tree.
_PUSH = re.compile(rf"(?i)[^\s,] (?:{_PUSH_TYPE})[_.](?:{_PUSH_ACTION}) ?(?:\)|$)")
# An imaginary number, such as 2j or 1.5im, inside a text or as a whole name.
_COMPLEX = re.compile(rf"(?<![\w.]){NUMBER}(?:im|j)(?![\w.])")
_COMPLEX_NAME = re.compile(rf"[-+]?(?:{NUMBER}[-+])?{NUMBER}(?:im|j)")
# A product without its sign, such as 2x, 2(x) or 2 sin(x), inside a text or as a whole name.
_SIDE_BY_SIDE = re.compile(
    rf"(?:^|[-+*/(] ?){NUMBER} ?(?:[a-zA-Z]\d*\b|\(|(?:{USUAL_FUNCTIONS})\()"
)
_NUMBER_AND_VARIABLE = re.compile(rf"-?{NUMBER}(?:[a-zA-Z]_?\d*|{USUAL_FUNCTIONS})")

# Usual names, such as add and sin, or x, ARG0 and v[1].
_OPERATION = re.compile(r"[-+*/%^]|\*\*|add|sub|mul|div")
_FUNCTION = re.compile(rf"{_OPERATION.pattern}|{USUAL_FUNCTIONS}")
_VARIABLE = re.compile(rf"(?i)[-+]?{NOT_FINITE}|[t-z]|(?:[t-z]|arg|in|var)_?\d+|\w+\[.*\]")
# Words, unlike x or ARG0, and a call with square brackets, such as Sin[x].
_WORDS = re.compile(r"[^\W\d_]{3}[^_]*(?<!\d)|[^\W\d_]+ .*")
_SQUARE_CALL = re.compile(rf"(?i)(?:{USUAL_FUNCTIONS}|arc\w+|power|plus|times)\[(?!\d+\])")

# Parts of a name that may hold anything: quotes, a subscript, a vector and a unit.
_ENCLOSED = re.compile(rf"{QUOTED}|(?<=\w)\[[^\[\]]*+\]|\[[-\d., ]*+\]| \([^()]*+\)")

# Signs that a name is something else. A label is like "best: x", "y = x" or, if tight, "gen=3".
_LABEL = re.compile(r"\w ?:(?: |$)|\w :?= |\w ~ ")
_END_OF_SENTENCE = re.compile(r"[^\W\d]{2}[.!]$")
_TIGHT_LABEL = re.compile(r"\w[:=][\w-]")
_SEPARATOR = re.compile(r"[,;\t]| \| ")
_SPACED_OPERATOR = re.compile(r" [-+*/^] ")
_OPERATOR_INSIDE_NAME = re.compile(r"\w[-+*/^]+\w")
_BRACKETED_AMOUNT = re.compile(r"\(\d++(?:\.\d*+)?\)")

_IS_PUSH = (
    "this looks like a Push program, which runs on stacks and is not a tree. "
    "Only trees can be read, such as (+ x 1)"
)
_IS_COMPLEX = (
    "complex constants cannot be read. Print each as a real number, or as a name such as const"
)
_IS_FLAT = (
    "this looks like prefix or postfix notation without brackets, which does not say how many "
    "arguments a function has. Print the programs with brackets, as in add(x, sin(y))"
)
_IS_PRODUCT = "a product seems to be written side by side, as in 2x. Print it with its sign: 2*x"
_WHERE_PROGRAMS_ARE = (
    "If the programs are elsewhere on their lines, give --program-column or --line-pattern"
)


def explained(error: GpgmError, text: str) -> GpgmError:
    """Return a parser's error, with the name of the notation if it is one that is not read."""
    text = text[:_MAX_CHARACTERS_JUDGED]
    if _PUSH.search(text):
        return GpgmError(f"{error}; {_IS_PUSH}")
    if _COMPLEX.search(text):
        return GpgmError(f"{error}; {_IS_COMPLEX}")
    if _is_flat(text):
        return GpgmError(f"{error}; {_IS_FLAT}")
    if "operator is missing" in str(error) and _SIDE_BY_SIDE.search(text):
        return GpgmError(f"{error}; {_IS_PRODUCT}")
    return error


def check_fitness(cell: str, notes: Notes) -> None:
    """Warn of a number alone in brackets, which is a list of one to some, and a loss to others."""
    if cell[:1] == "(" and _BRACKETED_AMOUNT.fullmatch(cell):
        notes.warn(
            "A fitness in brackets, such as (3.5), is read as positive. If a spreadsheet meant "
            "-3.5, save it with minus signs."
        )


class Plausibility:
    """The check of one run. Its work is by the distinct name, not by the row.

    A place is an individual's number among all the rows. ``origin`` gives its file and line.
    ``sample`` has the texts of some programs, by place.

    Attributes:
        names: The names that were met, numbers aside.
    """

    def __init__(
        self,
        notes: Notes,
        syntax: str,
        origin: Callable[[int], tuple[str, int]],
        sample: dict[int, str],
    ) -> None:
        self.names: set[str] = set()
        self._notes = notes
        self._syntax = syntax
        self._origin = origin
        self._sample = sample
        self._has_fitness = False
        self._leaves = 0  # In the distinct programs of every generation, constants included.
        self._is_vouched_for = notes.reading.syntax != "auto" or notes.from_ecj
        self._sizes: list[int] = []
        self._first_place = 0
        self._places: dict[Symbol, int] = {}  # Where each symbol is first used, constants aside.
        self._arguments: set[str] = set()  # The terminals that some function takes.
        self._alone: Counter[str] = Counter()  # How many individuals are only this terminal.

    def check_texts(self) -> None:
        """Refuse notations that would parse as something else."""
        if self._is_vouched_for:
            return
        flat_places = []
        for place, whole_text in self._sample.items():
            text = whole_text[:_MAX_CHARACTERS_JUDGED]
            if _PUSH.search(text):
                raise FileError(*self._origin(place), _IS_PUSH)
            if _is_flat(text):
                flat_places.append(place)
        if len(flat_places) > len(self._sample) / 2:
            raise FileError(*self._origin(flat_places[0]), _IS_FLAT)

    def add(self, population: Population, places: np.ndarray) -> None:
        """Take note of a generation, and check the symbols that are new in it."""
        if len(population) == 0:
            return
        if not self._sizes:
            self._first_place = int(places[0])
        self._sizes.append(len(population))

        is_lone = population.sizes == 1
        lone_codes = population.nodes[population.starts[:-1][is_lone]]
        symbol_count = len(population.symbols)
        uses = np.bincount(population.nodes, minlength=symbol_count)
        is_argument = (uses > np.bincount(lone_codes, minlength=symbol_count)).tolist()
        copies = np.bincount(lone_codes, population.copies[is_lone], symbol_count).tolist()

        if not self._has_fitness:
            self._has_fitness = not np.isnan(population.fitness).all()
            self._leaves += int(np.count_nonzero(population.arities == 0))

        new_codes = []
        for code, symbol in enumerate(population.symbols):
            if symbol.arity == 0 and number_in(symbol.name) is not None:
                continue
            if symbol not in self._places:
                new_codes.append(code)
            if symbol.arity == 0 and is_argument[code]:
                self._arguments.add(symbol.name)
            if copies[code]:
                self._alone[symbol.name] += int(copies[code])
        if new_codes:
            first_places = _first_places(population, places)
            for code in new_codes:
                self._add_symbol(population.symbols[code], int(first_places[code]))

    def finish(self) -> None:
        """Check the run as a whole, once every generation is added."""
        if not self._is_vouched_for:
            self._check_lone_names()
            self._check_for_functions()
            self._check_for_prose()
            self._check_for_phrases()
            self._check_variables_as_functions()
            self._check_words_before_functions()
            self._check_functions_as_data()
            self._check_for_arithmetic()
        has_one_each = len(self._sizes) >= _MIN_GENERATIONS_OF_ONE and max(self._sizes) == 1
        if has_one_each and not self._notes.best_only:
            self._notes.warn(
                "Each generation has one program. If it is only the best, record them all. "
                "If the column only numbers the rows, give --generation-column none."
            )

    def _add_symbol(self, symbol: Symbol, place: int) -> None:
        self._places[symbol] = place
        self.names.add(symbol.name)
        name = symbol.name
        if symbol.arity > 0 and number_in(name) is not None:
            advice = _IS_PUSH if self._syntax == "lisp" else _IS_PRODUCT
            cause = f"the number {excerpt(name)} is used as a function; {advice}"
            if not self._is_vouched_for:
                raise FileError(*self._origin(place), cause)
            if not any("is used as a function" in warning for warning in self._notes.warnings):
                self._notes.warn(str(FileError(*self._origin(place), cause)))
        if self._is_vouched_for:
            return
        if _COMPLEX_NAME.fullmatch(name):
            raise FileError(
                *self._origin(place), f"{excerpt(name)} is imaginary, and {_IS_COMPLEX}"
            )
        if self._syntax == "c" and _NUMBER_AND_VARIABLE.fullmatch(name):
            raise FileError(*self._origin(place), f"in {excerpt(name)}, {_IS_PRODUCT}")
        if _SQUARE_CALL.match(name):
            cause = f"{excerpt(name)} is read as one name, but seems to be a call"
            self._warn_once(place, cause, "Print calls with round brackets, as in sin(x)")
        fault = _fault_of_function(name) if symbol.arity > 0 else None
        if fault:
            cause = f"{excerpt(name)} is read as a function's name, but {fault}"
            raise self._refusal(place, f"{cause}. {_WHERE_PROGRAMS_ARE}")

    def _check_lone_names(self) -> None:
        """Doubt the odd names that are whole programs, and never arguments."""
        faults = {}
        for name in self._alone:
            fault = None if name in self._arguments else _fault_of_name(name)
            if fault:
                faults[name] = fault
        if not faults:
            return
        name = min(faults, key=lambda name: self._places[Symbol(name, 0)])
        place = self._places[Symbol(name, 0)]
        cause = f"the program {excerpt(name)} is read as one name, but {faults[name]}"
        if not _is_flat(name):
            cause += f". {_WHERE_PROGRAMS_ARE}"
        doubted = sum(self._alone[name] for name in faults)
        if doubted >= sum(self._sizes) / 2:
            raise self._refusal(place, cause)
        self._warn(place, cause)

    def _check_for_functions(self) -> None:
        """Refuse nothing but lone leaves, unless they are named as variables or were asked for."""
        if any(symbol.arity > 0 for symbol in self._places):
            return
        cause = (
            "no program has a function: each is one name or number, as in a text or a table of "
            f"data. {_WHERE_PROGRAMS_ARE}"
        )
        are_variables = bool(self.names) and all(map(_VARIABLE.fullmatch, self.names))
        if are_variables:
            return
        if not self._notes.reading.program_column:
            raise self._refusal(self._first_place, cause)
        self._warn(self._first_place, cause)

    def _check_for_prose(self) -> None:
        """Refuse sentences in which a word such as "and" was taken as an operator."""
        functions = {symbol.name for symbol in self._places if symbol.arity > 0}
        terminals = [symbol for symbol in self._places if symbol.arity == 0]
        endings = [symbol for symbol in terminals if _END_OF_SENTENCE.search(symbol.name)]
        if not functions or not endings:
            return
        clauses = [each for each in terminals if len(each.name.split()) >= _MIN_WORDS_IN_CLAUSE]
        are_clauses = functions <= _OPERATORS_IN_PROSE and len(clauses) >= len(terminals) / 2
        # In ECJ's C style, every second word is an operator.
        if are_clauses or self._syntax == "c":
            cause = f"{excerpt(endings[0].name)} is read as a name, but seems to end a sentence"
            raise self._refusal(self._places[endings[0]], cause)

    def _check_for_phrases(self) -> None:
        """Doubt text with a chance function in it. A population uses its terminals again."""
        terminals = [symbol for symbol in self._places if symbol.arity == 0]
        words = [symbol for symbol in terminals if _WORDS.fullmatch(symbol.name)]
        phrases = [each for each in words if each.name not in self._arguments]
        if self._has_fitness or not words or len(terminals) == len(self._places):
            return
        lone_count = sum(self._alone[symbol.name] for symbol in phrases)
        has_odd_function = any(
            symbol.arity > 0 and (" " in symbol.name or symbol.name in _WORDS_IN_PROSE)
            for symbol in self._places
        )
        if lone_count > sum(self._sizes) / 2:
            example = phrases[0]
            cause = "most programs are lone words that no function takes"
        elif len(words) > _SHARE_USED_ONCE * self._leaves and (phrases or has_odd_function):
            example = words[0]
            cause = "the terminals are words that hardly ever come again"
        else:
            return
        cause += f", such as {excerpt(example.name)}, so this may be text and not a population"
        self._warn(self._places[example], cause)

    def _check_variables_as_functions(self) -> None:
        """Doubt ``x(x + 1)``, in which a variable is called."""
        if self._syntax == "lisp":
            return
        for symbol, place in self._places.items():
            name = symbol.name
            is_short = len(name) == 1 and name.isalpha()
            if (
                symbol.arity > 0
                and name in self._arguments
                and (is_short or _VARIABLE.fullmatch(name))
            ):
                self._warn(
                    place, f"{excerpt(name)} is both a function and a variable; {_IS_PRODUCT}"
                )
                return

    def _check_words_before_functions(self) -> None:
        """Doubt a function such as "Best add" in a run that has "add" too."""
        functions = {symbol.name: place for symbol, place in self._places.items() if symbol.arity}
        for name, place in functions.items():
            before, _, last = name.rpartition(" ")
            if before and last in functions:
                cause = f"{excerpt(name)} is read as a function, but may be a label and {last!r}"
                self._warn(place, f"{cause}. {_WHERE_PROGRAMS_ARE}")
                return

    def _check_functions_as_data(self) -> None:
        """Doubt a terminal that also heads Lisp lists of several lengths."""
        if self._syntax != "lisp":
            return
        functions = defaultdict(list)
        for symbol in self._places:
            if symbol.arity > 0 and symbol.name in self._arguments:
                functions[symbol.name].append(symbol)
        for name, symbols in functions.items():
            if len(symbols) > 1:
                cause = f"{excerpt(name)} is both data and a function of several arities"
                self._warn(self._places[symbols[0]], f"{cause}; {_IS_PUSH}")
                return

    def _check_for_arithmetic(self) -> None:
        """Warn if call style made a name of something like ``x-y``."""
        if self._syntax != "call":
            return
        for name in sorted(self.names):
            without_unit, _, _ = name.partition(" (")
            if _OPERATOR_INSIDE_NAME.search(without_unit):
                self._notes.warn(
                    f"{excerpt(name)} is read as a name. If it is arithmetic, give --syntax infix."
                )
                return

    def _refusal(self, place: int, cause: str) -> FileError:
        if self._notes.reading.skip_bad_rows or self._parses_as_it_is():
            cause += f". To read the file as it is, give --syntax {self._syntax}"
        return FileError(*self._origin(place), cause)

    def _parses_as_it_is(self) -> bool:
        try:
            for text in self._sample.values():
                parse(text, self._syntax, forced=True)
        except GpgmError:
            return False
        return True

    def _warn_once(self, place: int, cause: str, advice: str) -> None:
        if not any(advice in warning for warning in self._notes.warnings):
            self._warn(place, f"{cause}. {advice}")

    def _warn(self, place: int, cause: str) -> None:
        advised = f"{cause}. If it is read rightly, give --syntax {self._syntax}"
        self._notes.warn(str(FileError(*self._origin(place), advised)))


def _first_places(population: Population, places: np.ndarray) -> np.ndarray:
    """Return, for each symbol, the place of the first individual that uses it."""
    _, first_members = np.unique(population.members, return_index=True)
    node_places = np.repeat(places[first_members], population.sizes)
    first_places = np.full(len(population.symbols), places.max())
    np.minimum.at(first_places, population.nodes, node_places)
    return first_places


def _is_flat(text: str) -> bool:
    """Say whether a text is like ``add,x,y`` or ``x y +``, and not like ``max heart rate``."""
    if "(" in text:
        return False
    words = re.split(r"[\s,;]+", text.strip("[] "))
    if len(words) < 2 or not (_FUNCTION.fullmatch(words[0]) or _FUNCTION.fullmatch(words[-1])):
        return False
    if "," in text:
        return True
    return len(words) > 2 and any(map(_OPERATION.fullmatch, words))


def _fault_of_name(name: str) -> str | None:
    """Say why a text is unlikely to be a name. Quotes, subscripts and units may hold anything."""
    name = name[:_MAX_CHARACTERS_JUDGED]
    bare = _ENCLOSED.sub("", name)
    words = bare.split()
    if len(words) >= _MIN_WORDS_IN_SENTENCE or (len(words) > 2 and bare.endswith((".", "!"))):
        return "it looks like a sentence"
    if _LABEL.search(bare) or (len(words) > 1 and _TIGHT_LABEL.search(bare)):
        return "it holds a label, with ':' or '='"
    if _is_flat(name):
        return _IS_FLAT
    if _SEPARATOR.search(bare):
        return "it holds what separates columns"
    if _SPACED_OPERATOR.search(bare):
        return "it holds an operator"
    return None


def _fault_of_function(name: str) -> str | None:
    """Say why a text is unlikely to be a function's name."""
    if len(name) == 1:
        return None
    fault = _fault_of_name(name)
    if fault:
        return "other words stand before the function" if fault == _IS_FLAT else fault
    if re.search(r"\w=[^\W\d]", name):
        return "it holds a label, with '='"
    if any(number_in(word) is not None for word in name.split()[:-1]):
        return "it holds a number that stands apart"
    return None
