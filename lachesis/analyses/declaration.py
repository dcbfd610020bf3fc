"""What an analysis states about itself. Forms, schemas, jobs, layers and exports derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, TypeVar

import polars as pl
from pydantic import BaseModel, ConfigDict

from lachesis.learning.files import maker_of

Tables = Mapping[str, pl.DataFrame]

# The table that no analysis gives: every fix, arranged into tracks, before cleaning.
RECORDED = "recorded"
# The input that holds a model trained earlier. The analysis that made it applies it untrained.
MODEL = "reused_model"
# An optional extra result of `compute`: `subject`, and a column for each parameter that it chose.
RESOLVED = "resolved"


class Params(BaseModel):
    """An analysis's parameters. Give each a title and a description, and put its unit in its name.

    A default of None means "choose from the data"; report the choice under `RESOLVED`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Scope(StrEnum):
    # Rows of one subject depend on that subject alone. `compute` is still handed many at a time.
    SUBJECT = "subject"
    PROJECT = "project"


class Kind(StrEnum):
    """Decides how an output is stored, drawn and exported."""

    FIXES = "fixes"  # as large as the input, so computed again rather than stored
    STAYS = "stays"
    DESTINATIONS = "destinations"
    TRIPS = "trips"
    POINTS = "points"  # has `lon` and `lat`
    LINES = "lines"  # has `geometry`: a WKB line whose longitudes run on past ±180°
    TABLE = "table"
    MODEL = "model"  # a `ModelFile`, which people download whole


@dataclass(frozen=True)
class Output:
    name: str
    title: str
    kind: Kind
    # A subject is only ever named in a column called `subject`, so that renaming one is free.
    columns: pl.Schema = field(default_factory=pl.Schema)
    # Feeds later steps and is not offered to people.
    internal: bool = False

    @property
    def stored(self) -> bool:
        return self.kind is not Kind.FIXES

    def conform(self, table: pl.DataFrame) -> pl.DataFrame:
        """Hold a computed table to the declared columns, in their order and types."""
        if not self.stored or table.schema == self.columns:
            return table
        return table.select(pl.col(name).cast(dtype) for name, dtype in self.columns.items())


P = TypeVar("P", bound=Params)


@dataclass(frozen=True)
class Analysis(Generic[P]):
    name: str
    question: str  # the title that people see
    method: str  # a sentence, with credit, that can stand in a paper's methods section
    version: int  # raise it whenever the same input would give another result
    params: type[P]
    scope: Scope
    takes: tuple[str, ...]
    gives: tuple[Output, ...]
    compute: Callable[[P, Tables], Tables]
    # Whether these parameters need a table of `takes`. If not, a change to it recomputes nothing.
    needs: Callable[[P, str], bool] = lambda params, table: True
    # A sentence that replaces `method` and its list of settings, where those would mislead.
    as_run: Callable[[P], str | None] = lambda params: None
    # Whether the workspace repeats it after each change of data. Not for a slow, one-off study.
    kept_current: bool = True
    # Whether it may train for minutes. A server then does it apart from other work, with
    # checkpoints. Only for a `PROJECT` scope.
    trains: Callable[[P], bool] = lambda params: False
    # In place of `trains`, where it depends on what is taken, such as on having enough labels.
    trains_on: Callable[[P, Tables], bool] | None = None

    def taken(self, params: P) -> list[str]:
        return [name for name in self.takes if self.needs(params, name)]

    def run(self, params: P, tables: Tables) -> dict[str, pl.DataFrame]:
        """Compute the outputs, and `RESOLVED` if any parameter was chosen from the data."""
        taken = {name: tables[name] for name in self.taken(params)}
        if MODEL in taken and maker_of(taken[MODEL]) != self.name:
            taken[MODEL] = taken[MODEL].clear()
        computed = self.compute(params, taken)
        return dict(computed) | {out.name: out.conform(computed[out.name]) for out in self.gives}
