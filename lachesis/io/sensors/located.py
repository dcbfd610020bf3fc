"""The fixes that lie among a recording's rows. They are read as any track's are."""

from dataclasses import replace

import numpy as np
import polars as pl

from lachesis.io.questions import Answers
from lachesis.io.rows import attributes, columns, positions, times
from lachesis.io.rows.interpreter import Interpreter
from lachesis.io.rows.table import Table, columns_of
from lachesis.io.sensors import channels, values
from lachesis.io.sensors.recognising import Layout
from lachesis.io.sensors.values import Mask, Values


class Located:
    def __init__(self, table: Table, found: Layout, layout: str, answers: Answers) -> None:
        self.table, self.found, self.layout, self.answers = table, found, layout, answers
        self.has_columns = columns.has_position(found.roles)
        self.interpreter: Interpreter | None = None  # from the first fix on
        is_plain = channels.is_plain(channels.ACCELERATION, found.roles.get("ax", ""))
        self._bare_speed = "speed_mps" if is_plain else table.bare_speed

    def positions(self, chunk: pl.DataFrame) -> tuple[Values, Mask]:
        """Each row's x and y, and whether they are written but cannot be read."""
        if not self.has_columns:
            return np.full((2, len(chunk)), np.nan), np.zeros(len(chunk), bool)
        roles = self.found.roles
        read = np.stack([axis.to_numpy() for axis in positions.coordinates(chunk, roles)])
        return read, values.unreadable(positions.written(chunk, roles), read)

    def speeds(self, chunk: pl.DataFrame) -> Values:
        """In m/s where that is known. Beside positions, any unit tells moving from standing."""
        bare = "speed_mps" if self.has_columns else self._bare_speed
        for role in columns.SPEED_ROLES:
            if name := self.found.roles.get(role):
                named = {bare if role == "speed" else role: name}
                for speed in attributes.optional(chunk[[name]], named, self.found.decimal_comma):
                    return speed.to_numpy()
        return np.full(len(chunk), np.nan)

    def fixes(self, chunk: pl.DataFrame, time: pl.Series, kept: Mask, extras: bool) -> pl.DataFrame:
        if not kept.any():
            return pl.DataFrame()
        clock, roles = self.found.timing.columns, self.found.roles
        sensed = {name for role, name in roles.items() if role in channels.ROLES}
        sensed.update(filter(channels.channel, columns_of(chunk)))
        rows = chunk.drop({*sensed, *clock}).with_columns(time.alias(clock[-1])).filter(kept)
        if not self.interpreter:
            spent = (*channels.ROLES, *times.TIME_ROLES)
            chosen = {"subject": "", "device": "", "time": clock[-1]}
            chosen |= {role: name for role, name in roles.items() if role not in spent}
            answers = self.answers.model_copy(update={"columns": chosen})
            table = replace(self.table, roles={}, numeric=set(), bare_speed=self._bare_speed)
            self.interpreter = Interpreter(table, rows, self.layout, answers)
        return self.interpreter.read(rows, extras)
