"""From a recording's rows to samples, and to the fixes that lie among them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import polars as pl

from lachesis.errors import InputError
from lachesis.fixes import TIME
from lachesis.io.questions import Answers, Question
from lachesis.io.report import UNREADABLE
from lachesis.io.sensors import channels, values
from lachesis.io.sensors.channels import ACCELERATION, CAR, GRAVITY, ROTATION, Vector
from lachesis.io.sensors.recognising import Layout
from lachesis.io.sensors.stream import SECOND_US, Mask, Stream
from lachesis.io.sensors.units import Units
from lachesis.io.sensors.values import Values
from lachesis.io.tables import asking, attributes, cells, columns, positions, times, zones
from lachesis.io.tables.interpreter import Interpreter
from lachesis.io.tables.names import Names
from lachesis.io.tables.table import LINE, SKIP, Table, columns_of
from lachesis.io.tables.tally import Tally

PEOPLE = ("driver", "rider", "volunteer")


class Recording:
    """Reads the chunks of one table in order. Unless samples are `wanted`, it only counts them."""

    def __init__(
        self, table: Table, found: Layout, layout: str, answers: Answers, wanted: bool
    ) -> None:
        self.table, self.layout, self.answers = table, layout, answers
        self.roles, self.timing, self._comma = found.roles, found.timing, found.decimal_comma
        self.clock, self.names, self.tally = self.timing.clock, Names(table), Tally(table)
        self.timing.check(found.sample)
        self._streams: defaultdict[tuple[str, str], Stream] = defaultdict(Stream)
        self._interpreter: Interpreter | None = None
        self._units = None
        if wanted and "ax" in self.roles:
            step_s = self.timing.step_s or 0
            self._units = Units(self._vectors(found.sample), self.roles, step_s, answers)
        if "ax" in self.roles and channels.is_plain(ACCELERATION, self.roles["ax"]):
            table.bare_speed = "speed_mps"

    def read(self, chunk: pl.DataFrame, extras: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The chunk's fixes and its samples. Either may be a table with no columns."""
        subject, device = self.names.of(chunk, self.roles)
        rows = self.timing.read(chunk, device).with_columns(subject=subject, device=device)
        vectors, position = self._vectors(chunk), self._positions(chunk)
        self._ask(chunk, rows, position)

        nothing = np.full((3, len(chunk)), np.nan)
        timed = rows["time"].is_not_null().to_numpy()
        if SKIP in chunk:
            timed = timed & chunk[SKIP].is_null().to_numpy()
        measured = vectors.get(ACCELERATION, nothing)
        sampled = timed & values.whole(measured)
        if not (self._units and self._units.adds_gravity):
            sampled &= measured.any(axis=0)  # Apps write zeros until the sensor first reports.
        time = rows["time"].to_physical().fill_null(0).to_numpy(writable=True)
        speed = self._speeds(chunk)
        is_fix = np.zeros(len(chunk), bool)
        used = sampled | (timed & values.whole(position))
        for vector in vectors.keys() - {ACCELERATION}:
            used |= timed & values.whole(vectors[vector])
        for key, at in _by_device(rows, timed):
            stream, own = self._streams[key], at[sampled[at]]
            time[own] = stream.spread(time[own], measured[:, own])
            at = at[np.argsort(time[at], kind="stable")] if stream.tick_us else at
            is_fix[at] = stream.new_fixes(time[at], position[:, at], speed[at], sampled[at])
            for vector in vectors.keys() & {GRAVITY, ROTATION}:
                _fill(vectors[vector], time, at, own)

        rows = rows.with_columns(time=pl.Series(time).cast(TIME).set(rows["time"].is_null(), None))
        is_fix |= timed & self._unreadable_positions(chunk, position)
        fixes = self._fixes(chunk, rows["time"], is_fix, extras)
        self._count(chunk, rows, used, sampled)
        if not values.whole(position).any() and not np.isnan(speed).all():
            vectors[("speed_mps",)] = speed[None]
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
        if self._interpreter:
            located = self._interpreter.tally
            located.check()
            report.fixes, report.crs = located.report.fixes, located.report.crs
            for reason in located.examples.keys() & UNREADABLE:
                notes.append(f"has positions that are left out: {located.examples[reason][:-1]}")
        return [f"{self.table.name} {note}." for note in notes]

    def _vectors(self, chunk: pl.DataFrame) -> dict[Vector, Values]:
        return {
            vector: values.numbers(chunk, [self.roles[role] for role in vector], self._comma)
            for vector in (ACCELERATION, GRAVITY, ROTATION, CAR[:1], CAR[1:])
            if vector[0] in self.roles
        }

    def _positions(self, chunk: pl.DataFrame) -> Values:
        if not columns.has_position(self.roles):
            return np.full((2, len(chunk)), np.nan)
        return np.stack([axis.to_numpy() for axis in positions.coordinates(chunk, self.roles)])

    def _unreadable_positions(self, chunk: pl.DataFrame, position: Values) -> Mask:
        """These go on as fixes, so that they are counted and explained as a track's are."""
        if columns.has_position(self.roles) and not values.whole(position).all():
            x, y = positions.written(chunk, self.roles)
            if x.dtype == y.dtype == pl.String:
                filled = cells.tidy(x).is_not_null() & cells.tidy(y).is_not_null()
                return filled.to_numpy() & ~values.whole(position)
        return np.zeros(len(chunk), bool)

    def _speeds(self, chunk: pl.DataFrame) -> Values:
        """In m/s where that is known. Beside positions, any unit tells moving from standing."""
        bare = "speed_mps" if columns.has_position(self.roles) else self.table.bare_speed
        roles = {
            bare if role == "speed" else role: name
            for role, name in self.roles.items()
            if role in columns.SPEED_ROLES
        }
        speeds = (
            attributes.optional(chunk[list(roles.values())], roles, self._comma) if roles else []
        )
        return speeds[0].to_numpy() if speeds else np.full(len(chunk), np.nan)

    def _ask(self, chunk: pl.DataFrame, rows: pl.DataFrame, position: Values) -> None:
        questions = self._whose(chunk, rows)
        if not self.tally.report.rows or not self.clock.zone:
            on_earth = position[
                :, (np.abs(position) <= [[180], [90]]).all(axis=0) & position.any(0)
            ]
            place = (float(on_earth[0, 0]), float(on_earth[1, 0])) if on_earth.size else None
            questions += self.timing.open_questions(place)
        if questions := questions + (self._units.questions if self._units else []):
            raise asking.needs_input(self.table, chunk, self.layout, questions)
        if not (self._comma or self.tally.report.rows):
            sensed = (name for role, name in self.roles.items() if role in channels.ROLES)
            self.table.numeric.update(
                sensed, attributes.numeric(self.roles) - {*self.timing.columns}
            )

    def _whose(self, chunk: pl.DataFrame, rows: pl.DataFrame) -> list[Question]:
        """Ask before several subjects' samples, or several recordings on one clock, become one."""
        others = attributes.unused(chunk, self.roles)
        restart = None if self.timing.has_date else self._restart(rows)
        if restart is not None:
            changing = [name for name in others if chunk[name][restart] != chunk[name][restart - 1]]
            suspects = [name for name in changing if 20 * chunk[name].n_unique() <= len(chunk)]
            if self.answers.columns or not suspects:
                raise InputError(
                    f"{self.table.place(chunk[LINE][restart])}: the time goes back, and has no "
                    "date. If a new recording starts here, give each in a file of its own."
                )
        elif self.answers.columns or {"subject", "device"} & self.roles.keys():
            return []
        else:
            suspects = [
                name
                for name in others
                if (columns.is_identifier(name) or cells.spelling(name) in PEOPLE)
                and 1 < chunk[name].drop_nulls().n_unique() <= len(chunk) / 20
            ]
        if not suspects:
            return []
        text, roles = columns.other_subject(suspects[-1 if restart else 0], self.roles)
        return [asking.which_columns(text, chunk, roles)]

    def _restart(self, rows: pl.DataFrame) -> int | None:
        """The first row at which a clock runs against its own direction."""
        time = pl.col("time").to_physical().forward_fill()
        step = time.diff().over("subject", "device")
        back = step * step.sign().sum().sign() < -SECOND_US
        return rows.select(back.arg_true().first()).item()

    def _fixes(
        self, chunk: pl.DataFrame, time: pl.Series, is_fix: Mask, extras: bool
    ) -> pl.DataFrame:
        if not is_fix.any():
            return pl.DataFrame()
        name = self.timing.columns[-1]
        taken = {role: each for role, each in self.roles.items() if role in channels.ROLES}
        spare = [each for each in columns_of(chunk) if channels.channel(each)]
        rows = chunk.drop({*taken.values(), *spare, *self.timing.columns})
        rows = rows.with_columns(time.alias(name)).filter(is_fix)
        if not self._interpreter:
            roles = {
                role: each
                for role, each in self.roles.items()
                if role not in (*taken, *times.TIME_ROLES)
            }
            chosen = {"subject": "", "device": "", **roles, "time": name}
            answers = self.answers.model_copy(update={"columns": chosen})
            table = replace(self.table, roles={}, numeric=set())
            self._interpreter = Interpreter(table, rows, self.layout, answers)
        return self._interpreter.read(rows, extras)

    def _samples(
        self, rows: pl.DataFrame, vectors: dict[Vector, Values], sampled: Mask
    ) -> pl.DataFrame:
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
        samples = rows.select("subject", "device", "time", *measures)
        sampled = sampled & values.whole(vectors[ACCELERATION])
        return samples if sampled.all() else samples.filter(sampled)

    def _count(self, chunk: pl.DataFrame, rows: pl.DataFrame, used: Mask, sampled: Mask) -> None:
        skipped = {} if used.all() else self._explain(chunk.filter(~used), rows.filter(~used))
        kept = 0 if self._units and self._units.left_out else int(sampled.sum())
        self.tally.add(rows["time"].filter(used), skipped, samples=kept)

    def _explain(self, chunk: pl.DataFrame, rows: pl.DataFrame) -> dict[str, int]:
        when, shown = cells.tidy(times.joined(chunk, self.roles)), {}
        tests = {
            "malformed": pl.lit(chunk.get_column(SKIP, default=None), pl.String).is_not_null(),
            "no_time": pl.lit(when.is_null()),
            **zones.failures(rows["local"], self.clock.zone, pl.col("time").is_null()),
        }
        if "ax" in self.roles:
            x, y, z = (cells.tidy(chunk[self.roles[role]]) for role in ACCELERATION)
            shown["bad_sample"] = written = x + ", " + y + ", " + z
            read = values.whole(self._vectors(chunk)[ACCELERATION])
            tests["bad_sample"] = pl.lit(written.is_not_null() & pl.Series(~read))
        tests["no_sample" if "ax" in self.roles else "no_position"] = pl.lit(True)
        return self.tally.explain(chunk, rows, tests, self.roles, when, shown)


def _by_device(rows: pl.DataFrame, kept: Mask) -> list[tuple[tuple[str, str], np.ndarray]]:
    """The numbers of each device's rows, in order of time."""
    numbered = rows.select("subject", "device", "time").with_row_index().filter(kept)
    if not numbered["time"].is_sorted():
        numbered = numbered.sort("time", maintain_order=True)
    groups = numbered.group_by("subject", "device", maintain_order=True).agg("index")
    keys = groups.select("subject", "device").rows()
    return [(key, at.to_numpy()) for key, at in zip(keys, groups["index"], strict=True)]


def _fill(vector: Values, time: np.ndarray, at: np.ndarray, sampled: np.ndarray) -> None:
    """Where sensors take turns in the rows, bring this one to the accelerometer's."""
    lacking = sampled[~values.whole(vector[:, sampled])]
    if len(lacking):
        vector[:, lacking] = values.resampled(time[at] / 1, vector[:, at], time[lacking] / 1)
