"""From a recording's rows to samples, and to the fixes that lie among them."""

from collections import defaultdict

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.io.questions import Answers
from lachesis.io.report import UNREADABLE
from lachesis.io.rows import asking, attributes, cells, times, zones
from lachesis.io.rows.names import Names
from lachesis.io.rows.table import SKIP, Table
from lachesis.io.rows.tally import Tally
from lachesis.io.sensors import channels, mixing, values
from lachesis.io.sensors.channels import ACCELERATION, CAR, GRAVITY, ROTATION, Vector
from lachesis.io.sensors.located import Located
from lachesis.io.sensors.recognising import Layout
from lachesis.io.sensors.stream import Stream, Times
from lachesis.io.sensors.units import Units, gravity_in
from lachesis.io.sensors.values import Mask, Values
from lachesis.tables.fixes import TIME

Vectors = dict[Vector, Values]
Rows = NDArray[np.uint32]


class Recording:
    """Reads the chunks of one table in order. Unless samples are `wanted`, it only counts them."""

    def __init__(
        self, table: Table, found: Layout, layout: str, answers: Answers, wanted: bool
    ) -> None:
        self.table, self.found, self.layout, self.answers = table, found, layout, answers
        self.roles, self.timing = found.roles, found.timing
        self.clock, self.names, self.tally = self.timing.clock, Names(table), Tally(table)
        self.timing.check(found.sample)
        self._located = Located(table, found, layout, answers)
        self._streams: defaultdict[tuple[str, str], Stream] = defaultdict(Stream)
        first = self._vectors(found.sample)
        # Apps write zeros until the sensor first reports. With gravity, no real sample is that.
        self._zero_is_silence = gravity_in(first[ACCELERATION]) > 0
        self._units = None
        if wanted and "ax" in self.roles:
            self._units = Units(first, self.roles, self.timing.step_s, answers)

    def read(self, chunk: pl.DataFrame, extras: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The chunk's fixes and its samples. Either may be a table with no columns."""
        subject, device = self.names.of(chunk, self.roles)
        rows = self.timing.read(chunk, device).with_columns(subject=subject, device=device)
        vectors, speed = self._vectors(chunk), self._located.speeds(chunk)
        position, is_fix = self._located.positions(chunk)  # so that bad ones are accounted for
        self._ask(chunk, rows, position)

        garbled = self._garbled(chunk, vectors)
        sound = rows["time"].is_not_null().to_numpy() & ~garbled
        if SKIP in chunk:
            sound &= chunk[SKIP].is_null().to_numpy()
        measured = vectors[ACCELERATION]
        sampled = (
            sound & values.whole(measured) & (measured.any(axis=0) | (not self._zero_is_silence))
        )
        turned = sound & values.whole(vectors.get(ROTATION, measured)) & ~values.whole(measured)
        time = rows["time"].to_physical().fill_null(0).to_numpy(writable=True)
        is_fix &= sound
        for key, at in _by_device(rows, sound):
            stream, own = self._streams[key], at[sampled[at]]
            time[own] = stream.spread(time[own], measured[:, own])
            at = at[np.argsort(time[at], kind="stable")] if stream.tick_us else at
            if self._located.has_columns:
                is_fix[at] |= stream.new_fixes(time[at], position[:, at], speed[at], sampled[at])
            for vector in vectors.keys() & {GRAVITY, ROTATION}:
                _fill(vectors[vector], time, at, own)

        rows = rows.with_columns(time=pl.Series(time).cast(TIME).set(rows["time"].is_null(), None))
        fixes = self._located.fixes(chunk, rows["time"], is_fix, extras)
        self._count(chunk, rows.with_columns(garbled=garbled), sampled | turned | is_fix, sampled)
        if not values.whole(position).any() and not np.isnan(speed).all():
            vectors[("speed_mps",)] = speed[None]
        if "mode" in self.roles:
            rows = rows.with_columns(mode=cells.names(chunk[self.roles["mode"]]))
        return fixes, self._samples(rows, vectors, sampled)

    def finish(self) -> list[str]:
        """Complete the tally, and return what the user should know of how the table was read."""
        report, notes = self.tally.report, list(self._units.notes) if self._units else []
        report.columns = dict(self.roles)
        report.timezone, report.date_order = self.clock.used_zone, self.clock.order
        if self.timing.unit not in (None, "s"):
            notes.append(f"has times that are read as {self.timing.unit} since its start")
        if any(stream.tick_us for stream in self._streams.values()):
            notes.append("gives many samples one time, so they are spaced out evenly")
        if self._located.interpreter:
            located = self._located.interpreter.tally
            located.check()
            report.fixes, report.crs = located.report.fixes, located.report.crs
            for reason in located.examples.keys() & UNREADABLE:
                notes.append(f"has positions that are left out: {located.examples[reason][:-1]}")
        return [f"{self.table.name} {note}." for note in notes]

    def _cells(self, chunk: pl.DataFrame, vector: Vector) -> list[pl.Series]:
        return [chunk[self.roles[role]] for role in vector]

    def _vectors(self, chunk: pl.DataFrame) -> Vectors:
        vectors: Vectors = {
            vector: values.numbers(self._cells(chunk, vector), self.found.decimal_comma)
            for vector in (ACCELERATION, GRAVITY, ROTATION, CAR[:1], CAR[1:])
            if vector[0] in self.roles
        }
        # An app's table of positions has none.
        return vectors or {ACCELERATION: np.full((3, len(chunk)), np.nan)}

    def _garbled(self, chunk: pl.DataFrame, vectors: Vectors) -> Mask:
        garbled = np.zeros(len(chunk), bool)
        for vector, read in vectors.items():
            if vector[0] in self.roles:
                garbled |= values.unreadable(self._cells(chunk, vector), read)
        return garbled

    def _ask(self, chunk: pl.DataFrame, rows: pl.DataFrame, position: Values) -> None:
        is_first = not self.tally.report.rows
        questions = mixing.asked(self.table, self.found, chunk, rows, bool(self.answers.columns))
        if is_first or not self.clock.zone:
            questions += self.timing.open_questions(_a_place(position))
        if questions := questions + (self._units.questions if self._units else []):
            raise asking.needs_input(self.table, chunk, self.layout, questions)
        if is_first and not self.found.decimal_comma:
            sensed = (name for role, name in self.roles.items() if role in channels.ROLES)
            self.table.numeric.update(sensed, attributes.numeric(self.roles))

    def _samples(self, rows: pl.DataFrame, vectors: Vectors, sampled: Mask) -> pl.DataFrame:
        if not self._units or self._units.left_out:
            return pl.DataFrame()
        gravity = vectors.pop(GRAVITY, None)
        vectors[ACCELERATION] = self._units.acceleration(vectors[ACCELERATION], gravity)
        if ROTATION in vectors:
            vectors[ROTATION] = self._units.rotation(vectors[ROTATION])
        measures = [
            pl.Series(role, axis.astype(np.float32), nan_to_null=True)
            for vector, axes in vectors.items()
            for role, axis in zip(vector, axes, strict=True)
        ]
        samples = rows.drop("local").hstack(measures)
        sampled = sampled & values.whole(vectors[ACCELERATION])
        return samples if sampled.all() else samples.filter(sampled)

    def _count(self, chunk: pl.DataFrame, rows: pl.DataFrame, used: Mask, sampled: Mask) -> None:
        skipped = {} if used.all() else self._explain(chunk.filter(~used), rows.filter(~used))
        kept = 0 if self._units and self._units.left_out else int(sampled.sum())
        self.tally.add(rows["time"].filter(used), skipped, samples=kept)

    def _explain(self, chunk: pl.DataFrame, rows: pl.DataFrame) -> dict[str, int]:
        when = cells.tidy(times.joined(chunk, self.roles))
        tests = {
            "malformed": pl.lit(chunk.get_column(SKIP, default=None), pl.String).is_not_null(),
            "no_time": pl.lit(when.is_null()),
            **zones.failures(rows["local"], self.clock.zone, pl.col("time").is_null()),
            "bad_sample": pl.col("garbled"),
            "no_sample" if "ax" in self.roles else "no_position": pl.lit(True),
        }
        sensed = [chunk[name] for role, name in self.roles.items() if role in channels.ROLES]
        written = pl.select(pl.concat_str(sensed or [when], separator=", ", ignore_nulls=True))
        shown = {"bad_sample": written.to_series()}
        return self.tally.explain(chunk, rows, tests, self.roles, when, shown)


def _a_place(position: Values) -> tuple[float, float] | None:
    on_earth = (np.abs(position) <= [[180], [90]]).all(axis=0) & position.any(axis=0)
    lon, lat = position[:, on_earth.argmax()].tolist()
    return (lon, lat) if on_earth.any() else None


def _by_device(rows: pl.DataFrame, kept: Mask) -> list[tuple[tuple[str, str], Rows]]:
    """The numbers of each device's rows, in order of time."""
    numbered = rows.select("subject", "device", "time").with_row_index().filter(kept)
    if not numbered["time"].is_sorted():
        numbered = numbered.sort("time", maintain_order=True)
    groups = numbered.group_by("subject", "device", maintain_order=True).agg("index")
    keys = groups.select("subject", "device").rows()
    return [(key, at.to_numpy()) for key, at in zip(keys, groups["index"], strict=True)]


def _fill(vector: Values, time: Times, at: Rows, sampled: Rows) -> None:
    """Where sensors take turns in the rows, bring this one to the accelerometer's."""
    lacking = sampled[~values.whole(vector)[sampled]]
    if len(lacking):
        vector[:, lacking] = values.resampled(time[at] / 1, vector[:, at], time[lacking] / 1)
