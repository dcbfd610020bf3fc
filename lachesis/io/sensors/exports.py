"""The exports of Sensor Logger and phyphox, which keep each sensor in a table of its own."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from lachesis.errors import InputError
from lachesis.io.rows import cells, spellings
from lachesis.io.rows.table import LINE, SKIP, NotATrack, Table, columns_of
from lachesis.io.sensors import channels, values
from lachesis.io.sensors.channels import ACCELERATION, GRAVITY, ROTATION, Vector
from lachesis.io.sensors.values import Follower, Values
from lachesis.tables.fixes import TIME

# The tables of Sensor Logger that are the phone's own. Others are a watch's or headphones'.
SENSOR_LOGGER = ("totalacceleration", "accelerometer", "gravity", "gyroscope", "location")
PHYPHOX_TIME = "Time (s)"
# Turns a table's count into times, or leaves it as it is.
Dating = Callable[[Values], pl.Series]


@dataclass
class Part:
    sensor: str  # its name, as spelled
    table: Table

    @cached_property
    def first(self) -> pl.DataFrame:
        with closing(self.table.read()) as chunks:
            return next(chunks, pl.DataFrame()).head(1000)

    @cached_property
    def roles(self) -> dict[str, str]:
        return channels.named(columns_of(self.first), self.sensor)

    @cached_property
    def decimal_comma(self) -> bool:
        return values.has_decimal_comma(self.first[columns_of(self.first)])

    @property
    def is_located(self) -> bool:
        return any(cells.spelling(name) in spellings.LAT for name in columns_of(self.first))

    def time(self, chunk: pl.DataFrame) -> Values:
        """Both apps put it first."""
        return cells.numbers(chunk[columns_of(chunk)[0]], self.decimal_comma).to_numpy()

    def axes(self, chunk: pl.DataFrame, vector: Vector) -> Values:
        return values.numbers((chunk[self.roles[role]] for role in vector), self.decimal_comma)

    def label(self, role: str) -> str:
        """A column's name that says which sensor it is of."""
        name = self.roles[role]
        return name if channels.channel(name) else f"{self.sensor} {name}"

    def rank(self) -> int:
        found = channels.channel(self.label(next(iter(self.roles))))
        linear = self.sensor.startswith("linear")
        return 100 * linear + (found.rank if found else 0)

    def chunks(self) -> Iterator[pl.DataFrame]:
        if not self.decimal_comma:
            self.table.numeric.update([columns_of(self.first)[0], *self.roles.values()])
        return self.table.read()


def sensor_logger(name: str, tables: Mapping[str, Table]) -> Iterator[Table]:
    """Times are Unix nanoseconds. iOS gives acceleration and gravity the opposite sign."""
    parts = [Part(key, tables[key]) for key in SENSOR_LOGGER if key in tables]
    about = _first_row(tables.get("metadata"))
    sensors = {part.sensor for part in parts}
    if "accelerometer" in sensors and "totalacceleration" not in sensors and not about:
        raise InputError(
            f"{tables['accelerometer'].name} is part of a Sensor Logger export. Give the whole zip "
            "or folder: Gravity.csv and Metadata.csv say which way is up."
        )
    platform, standardised = (about.get(key, "").lower() for key in ("platform", "standardisation"))
    standard = platform != "ios" or standardised == "true"
    app = Export("Sensor Logger", name, parts, _from_nanoseconds, 1 if standard else -1)
    if about.get("deviceid", "").strip("0-"):  # so that a phone's recordings are one subject's
        app.phone = f"{about.get('devicename', 'phone')} {about['deviceid'][:8]}"
    return app.tables()


def phyphox(name: str, tables: Mapping[str, Table]) -> Iterator[Table]:
    """Times count seconds of the experiment, and stand still while it is paused."""
    parts = [Part(key, table) for key, table in tables.items() if not key.startswith("metadata")]
    return Export("phyphox", name, parts, _unpausing(tables.get("metadatatime"))).tables()


@dataclass
class Export:
    app: str
    device: str
    parts: list[Part]
    dating: Dating | None
    sign: int = 1
    phone: str | None = None

    def tables(self) -> Iterator[Table]:
        """The positions, and then the other sensors at the accelerometer's times."""
        located = [part for part in self.parts if part.is_located]
        sensed = {
            vector: min(holders, key=Part.rank)
            for vector in (ACCELERATION, GRAVITY, ROTATION)
            if (holders := [part for part in self.parts if vector[0] in part.roles])
        }
        if not located and ACCELERATION not in sensed:
            raise NotATrack(f"{self.device} has neither positions nor an accelerometer's samples.")
        for part in located[:1]:
            yield self._table(part, lambda part=part: self._positions(part))  # type: ignore[misc]
        if ACCELERATION in sensed:
            yield self._table(sensed[ACCELERATION], lambda: self._samples(sensed))

    def _table(self, part: Part, chunks: Callable[[], Iterator[pl.DataFrame]]) -> Table:
        return replace(
            part.table,
            format=self.app,
            device=self.device,
            chunks=chunks,
            numeric=set(),
            layout=self.app,
            bare_speed="speed_mps",
            starts_at_zero=not self.dating,
        )

    def _stamped(self, rows: pl.DataFrame, time: Values) -> pl.DataFrame:
        """The rows that are not empty, with their times, and their phone if the export names it."""
        moments = self.dating(time) if self.dating else pl.Series(time, nan_to_null=True)
        rows = rows.with_columns(moments.alias("time" if self.dating else PHYPHOX_TIME))
        rows = rows.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
        return rows.with_columns(device=pl.lit(self.phone)) if self.phone else rows

    def _positions(self, part: Part) -> Iterator[pl.DataFrame]:
        with closing(part.table.read()) as chunks:
            for chunk in chunks:
                rest = chunk.drop(columns_of(chunk)[0], "seconds_elapsed", strict=False)
                yield self._stamped(rest, part.time(chunk))

    def _samples(self, sensed: Mapping[Vector, Part]) -> Iterator[pl.DataFrame]:
        with ExitStack() as stack:

            def opened(part: Part) -> Iterator[pl.DataFrame]:
                return stack.enter_context(closing(part.chunks()))  # type: ignore[type-var]

            def follower(part: Part, vector: Vector) -> Follower:
                return Follower((part.time(each), part.axes(each, vector)) for each in opened(part))

            lead = sensed[ACCELERATION]
            others = {
                vector: follower(part, vector)
                for vector, part in sensed.items()
                if vector == ROTATION or (vector == GRAVITY and lead.sensor != "totalacceleration")
            }
            for chunk in opened(lead):
                time = lead.time(chunk)
                vectors = {ACCELERATION: lead.axes(chunk, ACCELERATION)}
                vectors |= {vector: each.at(time) for vector, each in others.items()}
                rows = chunk.select(name for name in (LINE, SKIP) if name in chunk)
                for vector, axes in vectors.items():
                    part, sign = sensed[vector], 1 if vector == ROTATION else self.sign
                    unit = "" if self.app == "phyphox" or vector != ROTATION else " (rad/s)"
                    rows = rows.with_columns(
                        pl.Series(part.label(role) + unit, sign * axis, nan_to_null=True)
                        for role, axis in zip(vector, axes, strict=True)
                    )
                yield self._stamped(rows, time)


def _first_row(table: Table | None) -> dict[str, str]:
    rows = Part("", table).first if table else pl.DataFrame()
    return {cells.spelling(name): "".join(cells.filled(rows[name], 1)) for name in columns_of(rows)}


def _from_seconds(seconds: Values) -> pl.Series:
    return pl.Series(np.rint(seconds * 1e6)).cast(pl.Int64, strict=False).cast(TIME)


def _from_nanoseconds(time: Values) -> pl.Series:
    return _from_seconds(time / 1e9)


def _unpausing(table: Table | None) -> Dating | None:
    """From phyphox's log of the system time at which the experiment was started each time."""
    log = Part("", table) if table else None
    if not log or not {"event", "experiment time", "system time"} <= set(log.first.columns):
        return None
    starts = log.first.filter(cells.tidy(log.first["event"]) == "START")
    elapsed, system = (
        cells.numbers(starts[name], log.decimal_comma).to_numpy()
        for name in ("experiment time", "system time")
    )

    def dated(time: Values) -> pl.Series:
        latest = (np.searchsorted(elapsed, time, "right") - 1).clip(0)
        return _from_seconds(time + (system - elapsed)[latest])

    return dated if len(starts) else None
