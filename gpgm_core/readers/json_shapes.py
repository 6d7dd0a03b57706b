"""Finding the individuals in a JSON value, however it nests them."""

import re
from functools import lru_cache
from typing import Any

from gpgm_core.readers.birth_columns import ID, role_of
from gpgm_core.readers.column_names import plain, roles_named
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.settings import Reading

Record = dict[str, Any]

_POPULATION_KEYS = ("population", "programs", "individuals")
# Keys under which there may be programs or names, but no population.
_ASIDE = re.compile(
    r"best.*|halloffame|hof|elites?|archive|(pareto)?front|mutations|schema|stat(istic)?s"
    r"|config(uration)?|options|(hyper)?param(eter)?s|settings|meta(data)?"
    r"|functions?(set)?|terminals?(set)?|primitives|operators|features|variables"
)
# Keys such as "3" or "gen_3", and "seed 2".
_GENERATION_KEY = re.compile(r"(?i)(?:gen(?:eration)?|iter(?:ation)?|epoch|g)?[ _-]?(\d{1,9})")
_RUN_KEY = re.compile(r"(?i)(?:run|seed|trial|rep(?:eat|licate)?|fold)[ _-]?(\d{1,9})")
_COUNT_OF_GENERATIONS = re.compile(r"ngen.*|gen(eration)?s(num|number)?")
_COMPOUND = re.compile(r"\(|\s[-+*/]\s|\w[*+]\w")  # a bracket or an operator
_DURATION = re.compile("(?i)time|sec|elapsed|duration")
_CONTAINERS = (dict, list)


def individuals_in(value: Any, reading: Reading) -> list[Any]:
    """Return a record for each individual, with the fields of whatever encloses it.

    A value in which none is found is returned as the one record, or as the records that it lists.
    """
    if isinstance(value, dict):
        if not any(isinstance(each, _CONTAINERS) for each in value.values()):
            return [value]
        return _Search(reading).in_object(value, {}, None) or [value]
    if not isinstance(value, list) or not all(isinstance(each, _CONTAINERS) for each in value):
        return [value]
    if all(_is_row(each) for each in value):
        return value
    return _Search(reading).in_list("programs", value, {}, {}, None) or value


class _Search:
    """Walks down a value.

    In each method, ``outer`` has the fields that pass down, and ``number`` is the generation that a
    key or a place in a list gives. A field that names the generation overrules that number.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def in_object(self, value: Record, outer: Record, number: int | None) -> list[Record]:
        if _is_split_frame(value):
            rows = [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
            return [_record(row, outer, number) for row in rows]
        if _is_column_frame(value):
            labels = next(iter(value.values()))
            rows = [{key: cells[label] for key, cells in value.items()} for label in labels]
            return [_record(row, outer, number) for row in rows]

        keys = [key for key in _POPULATION_KEYS if isinstance(value.get(key), _CONTAINERS)]
        has_program = any(self._is_program(key, each) for key, each in value.items())
        has_fitness = any(_is_one_fitness(key, each) for key, each in value.items())
        if not keys and has_program and (has_fitness or not _holds_records(value)):
            return [_record(value, outer, number)]
        found = self._in_children(keys[:1] or self._child_keys(value), value, outer, number)
        if not found and (has_program or (has_fitness and _has_compound(value.values()))):
            return [_record(value, outer, number)]
        return found

    def in_list(
        self, key: str, members: list[Any], beside: Record, outer: Record, number: int | None
    ) -> list[Record]:
        """Search a list. Each list ``beside`` it has one value for each member."""
        program_key = key if self._names_program(key) else "program"
        found = []
        for index, member in enumerate(members):
            own = {name: values[index] for name, values in beside.items()}
            if isinstance(member, list):
                found += self._in_children([key], {**own, key: member}, outer, index)
            elif isinstance(member, dict):
                inner = self.in_object(member, outer | own, number)
                if len(inner) > 1 and "run" not in plain(key):
                    inner = [_record(record, {}, index) for record in inner]
                if not inner and (key in _POPULATION_KEYS or _has_compound(member.values())):
                    inner = [_record(member, outer | own, number)]
                found += inner
            else:
                found.append(_record({**own, program_key: member}, outer, number))
        return found

    def _in_children(
        self, keys: list[str], value: Record, outer: Record, number: int | None
    ) -> list[Record]:
        outer = outer | {key: each for key, each in value.items() if _passes_down(key, each)}
        groups = {}
        for key in keys:
            child = value[key]
            run = _RUN_KEY.fullmatch(key)
            fields = outer | {"run": run[1]} if run else outer
            generation = _GENERATION_KEY.fullmatch(key)
            inner_number = int(generation[1]) if generation else number
            if isinstance(child, list):
                beside = _lists_beside(key, value)
                groups[key] = self.in_list(key, child, beside, fields, inner_number)
            elif key.isdecimal() and self._is_individual(child):
                groups[key] = [_record(child, fields, number)]  # The key numbers a row.
            else:
                groups[key] = self.in_object(child, fields, inner_number)
        filled = {key: records for key, records in groups.items() if records}
        found = []
        for key, records in filled.items():
            if len(filled) > 1 and len(records) > 1 and not _GENERATION_KEY.fullmatch(key):
                records = [{"run": key} | record for record in records]
            found += records
        return found

    def _child_keys(self, value: Record) -> list[str]:
        """Return the keys under which individuals may be."""
        nested = []
        texts = []
        for key, child in value.items():
            if not child or not isinstance(child, _CONTAINERS) or _is_aside(key):
                continue
            if isinstance(child, dict) or isinstance(child[0], dict):
                nested.append(key)
            elif self._lists_programs(key, value):
                texts.append(key)
        if all(_GENERATION_KEY.fullmatch(key) or _RUN_KEY.fullmatch(key) for key in texts):
            return nested + texts
        return [max(texts, key=self._rank_as_programs)]

    def _rank_as_programs(self, key: str) -> tuple[bool, bool]:
        return key == self._reading.program_column, "program" in _roles(_singular(key))

    def _lists_programs(self, key: str, value: Record) -> bool:
        """Tell a population from other lists, and from the several trees of one individual."""
        members = value[key]
        if isinstance(members[0], list):
            members = members[0]
        texts = [each for each in members if isinstance(each, str)]
        if all(map(is_fitness, texts)) or self._reading.tree > 0:
            return False
        if any(_is_one_fitness(name, each) for name, each in value.items()):
            return False
        if "program" in _roles(key):
            return bool(_lists_beside(key, value)) or len(value) == 1
        is_named = any(self._rank_as_programs(key)) or key.isdecimal()
        return is_named or _has_compound(texts)

    def _is_individual(self, value: Record) -> bool:
        return any(self._is_program(key, each) for key, each in value.items()) and not any(
            key in value for key in _POPULATION_KEYS
        )

    def _is_program(self, key: str, value: Any) -> bool:
        return self._names_program(key) and isinstance(value, str)

    def _names_program(self, key: str) -> bool:
        return "program" in _roles(key) or key == self._reading.program_column


@lru_cache(maxsize=1024)
def _roles(key: str) -> frozenset[str]:
    is_id = role_of(key) == ID
    return frozenset(roles_named([key]) | ({ID} if is_id else set()))


@lru_cache(maxsize=1024)
def _is_aside(key: str) -> bool:
    return bool(_ASIDE.fullmatch(plain(key)))


def _singular(key: str) -> str:
    return key[:-2] if key.endswith("sses") else key.removesuffix("s")


def _record(fields: Record, outer: Record, number: int | None) -> Record:
    record = outer | fields
    if number is not None and not any("generation" in _roles(key) for key in record):
        record["generation"] = str(number)
    return record


def _passes_down(key: str, value: Any) -> bool:
    """Say whether a field of a generation or a run is true of each individual in it."""
    if isinstance(value, _CONTAINERS) or _roles(key) & {"program", "fitness", ID}:
        return False
    return not _COUNT_OF_GENERATIONS.fullmatch(plain(key))


def _lists_beside(key: str, value: Record) -> Record:
    """Return the other lists that are as long as this one. "losses" is also given as "loss"."""
    if _GENERATION_KEY.fullmatch(key):
        return {}
    beside = {}
    for name, other in value.items():
        if name != key and isinstance(other, list) and len(other) == len(value[key]):
            beside[name] = other
    if not any("fitness" in _roles(name) for name in beside):
        for name in list(beside):
            if "fitness" in _roles(_singular(name)):
                beside[_singular(name)] = beside[name]
    if key not in _POPULATION_KEYS and not any("fitness" in _roles(name) for name in beside):
        unknown = [name for name in beside if _may_be_fitness(name, beside[name])]
        if len(unknown) == 1:
            beside[f"fitness ({unknown[0]})"] = beside[unknown[0]]
    return beside


def _may_be_fitness(key: str, values: list[Any]) -> bool:
    """Say whether a list under an unknown key holds numbers that are not all whole."""
    if _roles(key) or role_of(key) or _DURATION.search(key):
        return False
    numbers = [each for each in values if isinstance(each, str) and is_fitness(each)]
    return any("." in number for number in numbers)


def _holds_records(value: Record) -> bool:
    """Say whether a field has several records, so that "model" beside it names no individual."""
    for key, child in value.items():
        if not child or not isinstance(child, _CONTAINERS) or role_of(key):
            continue
        members = child.values() if isinstance(child, dict) else child
        if all(isinstance(member, _CONTAINERS) for member in members):
            return True
    return False


def _is_one_fitness(key: str, value: Any) -> bool:
    return isinstance(value, str) and "fitness" in _roles(key) and is_fitness(value)


def _has_compound(values: Any) -> bool:
    return any(isinstance(each, str) and _COMPOUND.search(each) for each in values)


def _is_row(value: Any) -> bool:
    """Say whether a list starts as a table's row does, with a number among its cells."""
    if not isinstance(value, list) or any(isinstance(each, dict) for each in value):
        return False
    return any(not isinstance(each, str) or is_fitness(each) for each in value)


def _is_split_frame(value: Record) -> bool:
    """Say whether this is pandas's orient "split"."""
    columns = value.get("columns")
    rows = value.get("data")
    if not isinstance(columns, list) or not isinstance(rows, list):
        return False
    has_names = all(isinstance(name, str) for name in columns)
    return has_names and all(isinstance(row, list) for row in rows)


def _is_column_frame(value: Record) -> bool:
    """Say whether this is pandas's orient "columns", in which each column numbers its cells."""
    columns = list(value.values())
    if not columns or not all(isinstance(column, dict) for column in columns):
        return False
    labels = columns[0].keys()
    if any(column.keys() != labels for column in columns):
        return False
    is_flat = any(isinstance(cell, str) for column in columns for cell in column.values())
    has_program = any("program" in _roles(key) for key in value)
    return is_flat and (has_program or all(label.isdecimal() for label in labels))
