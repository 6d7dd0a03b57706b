"""How a measure is declared. The declarations themselves are in ``gpgm_core/measures``."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict

from gpgm_core.analysis.generation import Analyser
from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns
from gpgm_core.trees.paths import Pair
from gpgm_core.trees.population import Population

MEASURE_NAME = "[a-z][a-z0-9-]{0,39}"

Options = Mapping[str, Any]
"""What a user chose when asking for a measure, such as the number of resamples."""

Report = Callable[[float], object]
"""Takes the share of a slow computation that is done."""


def ignore_progress(_share: float) -> None:
    """The ``Report`` for when nobody is watching."""


class Record(BaseModel):
    """What a measure finds in one generation. It is stored as JSON, by the names of its fields.

    A field that the class does not have is ignored. A field that is added later needs a default,
    so that older records stay readable, and they are computed again when they are next needed.
    """

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")

    @property
    def is_complete(self) -> bool:
        """Whether a record that was read from a file had all of today's fields."""
        return self.model_fields_set >= type(self).model_fields.keys()


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Inputs:
    """What a measure is computed from.

    Attributes:
        window: The generation itself, last, after as many earlier ones as the measure asks for
            and the run has. Each is whole, whatever part of it the run analyses, and is read only
            if it is looked at.
        result: The generation's network, if the measure asks for it.
    """

    analyser: Analyser
    window: Sequence[Population]
    result: Result | None = None
    options: Options = field(default_factory=dict)
    report: Report = ignore_progress

    @cached_property
    def population(self) -> Population:
        """The individuals that the generation's network is learned from."""
        return self.analyser.focused(self.window[-1])


class Column(NamedTuple):
    """A number for each generation, in the summary. Studies can compare treatments by it.

    Attributes:
        name: The column's name, which is also the field or property of the record that holds it.
        title: The title of its curve.
        unit: The label of its curve's vertical axis.
        curve: The name under which its curve is exported.
    """

    name: str
    title: str
    unit: str
    curve: str

    @property
    def is_fitness(self) -> bool:
        """Such values may need a logarithmic axis, and can be better when higher or when lower."""
        return self.unit == "Fitness"


@dataclass(frozen=True, eq=False)
class Measure(Generic[R]):
    """Something that is measured on a generation.

    Attributes:
        name: Names the folder of its records in a run, and its table among the exports.
        about: A few words on what it is, for help texts.
        order: Measures, and so their columns, are listed by this number. Give a new one the next.
        record: The class of what ``compute`` returns.
        compute: Must give the same record for the same inputs, in any process.
        window: How many generations it needs: 1 is the generation alone, and 3 adds two before it.
        needs_network: Whether it needs the generation's network.
        on_demand: Whether it is so slow that it is computed only when a user asks for it.
        columns: What it adds to the summary. A measure on demand can have none.
        text_columns: Fields or properties of the record that go into the summary without a curve.
        edge_columns: What it adds to the table of edges: by name, a function of the record and an
            edge's two positions.
        position_columns: Likewise for the table of positions, from the record and a position.
        table: Turns a record into a table, if it is exported as one.
        satisfies: Says whether a stored record will do for the options that a user has chosen.
    """

    name: str
    about: str
    order: int
    record: type[R]
    compute: Callable[[Inputs], R]
    window: int = 1
    needs_network: bool = False
    on_demand: bool = False
    columns: tuple[Column, ...] = ()
    text_columns: tuple[str, ...] = ()
    edge_columns: Mapping[str, Callable[[R, Pair], Any]] = field(default_factory=dict)
    position_columns: Mapping[str, Callable[[R, int], Any]] = field(default_factory=dict)
    table: Callable[[R], Columns] | None = None
    satisfies: Callable[[R, Options], bool] = lambda _record, _options: True

    @property
    def summary_names(self) -> list[str]:
        return [*(column.name for column in self.columns), *self.text_columns]

    def __post_init__(self) -> None:
        if not re.fullmatch(MEASURE_NAME, self.name):
            raise ValueError(f"The measure {self.name!r} needs a name like 'held-out'.")
        if not all(isinstance(column, Column) for column in self.columns):
            raise ValueError(f"The columns of {self.name} should be a tuple of Columns.")
        for name in self.summary_names:
            if name not in self.record.model_fields and not hasattr(self.record, name):
                raise ValueError(f"{self.name} has the column {name!r}, but its record lacks it.")
        has_columns = self.summary_names or self.edge_columns or self.position_columns
        if self.on_demand and has_columns:
            raise ValueError(f"{self.name} has columns, so every generation needs it.")
