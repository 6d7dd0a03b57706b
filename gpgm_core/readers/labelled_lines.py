"""Refusing logs whose values have labels, with a line pattern that reads them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gpgm_core.readers.birth_columns import ID, OPERATOR, PARENT, role_of
from gpgm_core.readers.column_names import roles_named
from gpgm_core.readers.entries import HEADING, WORDED_HEADING
from gpgm_core.readers.text import File, FileError

_CHARACTERS_READ = 2000
# A name before ":" or "=", or a known word before a number, as in "gen 3".
_LABEL = re.compile(
    r"(?i)(?<![\w.])(?:(?P<name>[a-z_]\w{0,39}) ?[:=](?![=:])"
    r"|(?P<word>gen|generation|epoch|iter|iteration|step|round|fit|fitness|loss|score|mse|error)"
    r"(?= -?\d))"
)
# A sign of a program, in call style, Lisp or infix.
_CALL = re.compile(r"\w\(|\([-+*/\w]+ |\w [-+*/] \w")
_NUMBER_AND_MORE = re.compile(r"\s*[-+.\d]\S*\s+\S")
_GAP = r"[\s,;|:]*"
# What each group of a suggested pattern matches.
_VALUES = {
    "program": ".+?",
    "generation": r"\d+",
    "fitness": r"[(\[].*?[)\]]|[^\s,;|:)\]]+",
    "run": r"[^\s,;|]+",
    ID: r"[^\s,;|]*",
    PARENT: r"[(\[].*?[)\]]|[^\s,;|]*",
    OPERATOR: r"[^\s,;|]*",
}


class _Field(NamedTuple):
    label: str
    role: str | None
    value: str


def refuse_labelled_lines(file: File, head: Sequence[str]) -> None:
    """Stop if most of the first programs have a label, or labelled values beside them."""
    lines = [line[:_CHARACTERS_READ].strip() for line in head]
    fields = [_fields(line) for line in lines]
    roles = {field.role for line_fields in fields for field in line_fields}
    labelled = []
    plain_programs = 0
    for index, line in enumerate(lines):
        if _labels_a_program(line, fields[index], has_fitness="fitness" in roles):
            labelled.append(index)
        elif not fields[index] and _CALL.search(line):
            plain_programs += 1
    if len(labelled) <= plain_programs:
        return

    sample = max(labelled, key=lambda index: bool(_CALL.search(lines[index])))
    is_record = len(fields[sample]) == 1 and fields[sample][0].role == "program"
    layout = "'Key: value' records" if is_record else "labelled log lines"
    pattern = _pattern(lines, fields, sample)
    cause = f"these are {layout}, which need a pattern. Try --line-pattern '{pattern}' on them"
    raise FileError(file, labelled[0] + 1, cause)


def _fields(line: str) -> list[_Field]:
    """Return a line's labelled values. Labels inside a call are its keyword arguments."""
    labels = []
    for label in _LABEL.finditer(line):
        before = line[: label.start()].removesuffix(" (")
        if before.count("(") <= before.count(")"):
            labels.append(label)
    ends = [label.start() for label in labels[1:]] + [len(line)]
    fields = []
    for label, end in zip(labels, ends, strict=False):
        name = label["name"] or label["word"]
        role = min(roles_named([name]), default=None) or role_of(name)
        value = line[label.end() : end]
        if role == "program" and len(labels) > 1 and value.strip(" ,;|").isdecimal():
            role = ID if name.lower().startswith("ind") else role
        fields.append(_Field(label[0], role, value))
    return fields


def _labels_a_program(line: str, fields: list[_Field], has_fitness: bool) -> bool:
    """Tell a log's line from an equation, as in "y = x", and from "gen 3: x"."""
    if len(fields) > 1:
        has_program = any(field.role == "program" for field in fields)
        is_listed = fields[0].role == "generation" and fields[0].value.strip().endswith(":")
        return (has_program or bool(_CALL.search(line))) and not (is_listed and not has_fitness)
    if not fields:
        return False
    label, role, value = fields[0]
    if role == "program":
        return bool(value.strip()) and (has_fitness or label.endswith(":"))
    if role == "fitness":
        is_equation = line.startswith(label) and not _NUMBER_AND_MORE.match(value)
        return bool(_CALL.search(line)) and not is_equation
    return role is None and has_fitness and label.endswith(":") and bool(_CALL.search(value))


def _pattern(lines: list[str], fields: list[list[_Field]], sample: int) -> str:
    """Return one alternative for the program's line, and one for each other kind of line."""
    used: set[str] = set()
    alternatives = [_program_line(lines[sample], fields[sample], used)]
    for line, line_fields in zip(lines, fields, strict=True):
        heading = HEADING.fullmatch(line) or WORDED_HEADING.fullmatch(line)
        if heading and "generation" not in used:
            word = re.findall(r"[A-Za-z]+", line[: heading.start(1)])[-1]
            alternatives.append(rf"\b{word}\W*{_group('generation', used)}")
        elif line_fields and all(field.role in _VALUES.keys() - used for field in line_fields):
            pieces = [_labelled(field, field.role, used) for field in line_fields]
            alternatives.append(r"^\W*" + ".*?".join(pieces))
    return "|".join(alternatives)


def _program_line(line: str, fields: list[_Field], used: set[str]) -> str:
    roles = [field.role for field in fields]
    start = ""
    end = r"[\s,;|]*$"
    if "program" not in roles:
        with_calls = [index for index, field in enumerate(fields) if _CALL.search(field.value)]
        if not with_calls:
            start = rf"^(?:[\w #]+[:.] )?{_group('program', used)}[\s,;|(\[]+"
            end = ""
        elif roles[with_calls[-1]] in (None, "program"):
            roles[with_calls[-1]] = "program"
    pieces = [_labelled(field, role, used) for field, role in zip(fields, roles, strict=True)]
    for index, field in enumerate(fields[:-1]):
        if roles[index] != "program" and " " in field.value.strip(" ,;|:"):
            pieces[index] += ".*?"  # Other words stand before the next label.
    if "program" not in used:
        pieces.append(_group("program", used))
    elif roles[-1] != "program":
        end = ""
    return start + _GAP.join(pieces) + end


def _labelled(field: _Field, role: str | None, used: set[str]) -> str:
    value = _group(role, used) if role in _VALUES and role not in used else ".*?"
    return rf"\b{field.label}\s*{value}"


def _group(role: str, used: set[str]) -> str:
    used.add(role)
    return f"(?P<{role}>{_VALUES[role]})"
