"""A recording's clock, which may tell the date, only the time of day, or the time elapsed."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime

import numpy as np
import polars as pl

from lachesis.errors import InputError
from lachesis.io.questions import Answers, Question
from lachesis.io.rows import asking, cells, columns, damage, times, zones
from lachesis.io.rows.clock import Clock
from lachesis.io.rows.table import Table, columns_of
from lachesis.tables.fixes import TIME

# Samples further apart than this show nothing of how something moves.
SLOWEST_STEP_S = 2.5
DAY_US = 86_400 * 10**6
SAMPLE_ROWS = 20_000

_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_UNIT_WORDS = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], "s"),
    **dict.fromkeys(["ms", "millis", "milliseconds"], "ms"),
    **dict.fromkeys(["us", "μs", "micros", "microseconds"], "us"),
    **dict.fromkeys(["ns", "nanos", "nanoseconds"], "ns"),
}
_ELAPSED = re.compile("elapsed|since|^time|^(seconds|millis|milliseconds|micros|nanos)$")
# Java's "SSSS" pads the milliseconds to four digits. Other apps write a fraction there.
_PADDED_MS = r"(:\d\d):0(\d{3})$"
_STAMP_IN_NAME = r"(20\d\d)\D?([01]\d)\D?([0-3]\d)(?:\D{0,2}([0-2]\d)\D?([0-5]\d)\D?([0-5]\d))?"


def stopwatch_column(header: list[str]) -> str | None:
    return next((name for name in header if _ELAPSED.search(cells.spelling(name))), None)


class Timing:
    def __init__(
        self,
        table: Table,
        first: pl.DataFrame,
        roles: Mapping[str, str],
        answers: Answers,
        decimal_comma: bool,
    ) -> None:
        self.table, self.roles, self._comma = table, roles, decimal_comma
        self.columns = [roles[role] for role in times.TIME_ROLES if role in roles]
        self.clock = Clock(table, columns_of(first), self.columns, answers, self._whole, dense=True)
        self.questions: list[Question] = []
        self.unit: str | None = None  # of a stopwatch
        self._started = answers.started
        self._origin, self._last_us = 0.0, None
        self._example: pl.Series | None = None  # of a time that needs a zone
        first = first.head(SAMPLE_ROWS)
        written = first[self.columns[-1]]
        self._padded = written.dtype == pl.String and bool(written.str.contains(_PADDED_MS).all())
        written = self._written(first)
        kind = times.kind_of(written)
        self._of_day = kind == "clock" and "".join(cells.filled(written, 1)).count(":") > 1
        self._steps = pl.Series(dtype=pl.Float64)
        if not self._settle_stopwatch(written, kind, first):
            read = self._local_and_utc(written)
            self._steps = _steps(_moments(read) / 1e6, first, roles)
            self._last_us = None

    @property
    def step_s(self) -> float | None:
        """The usual time between the first rows, if they have more than one."""
        return self._steps.median()  # type: ignore[return-value]

    @property
    def stretches_s(self) -> list[float]:
        """How long the first rows run between their pauses."""
        pause = pl.col("step") > 2 * SLOWEST_STEP_S
        stretches = self._steps.to_frame("step").group_by(stretch=pause.cum_sum())
        return stretches.agg(pl.col("step").filter(~pause).sum())["step"].to_list()

    @property
    def has_date(self) -> bool:
        return not (self.unit or self._of_day)

    def check(self, first: pl.DataFrame) -> None:
        if self.has_date:
            damage.check(self.table, first, self.roles)

    def read(self, chunk: pl.DataFrame, device: pl.Series) -> pl.DataFrame:
        """Each row's `time`, and its `local` time if it was written so."""
        read = self._local_and_utc(self._written(chunk))
        rows = read.with_columns(device=device, lon=pl.int_range(pl.len()), lat=0)
        if read["local"].count():
            self._example = self._example if self._example is not None else read["local"]
            rows = rows.with_columns(
                pl.col("utc").fill_null(zones.track_to_utc(rows, self.clock.zone or "UTC"))
            )
        return rows.select("local", time="utc")

    def open_questions(self, place: tuple[float, float] | None) -> list[Question]:
        questions = [] if self.has_date or self._start_is_known() else [self._when()]
        if self._example is not None and not self.clock.zone:
            zone = asking.which_zone(self._example.dt.strftime("%T"), place)
            zone.choices[-1].label = "UTC"
            if not place:  # Unlike collars, phones keep local time.
                zone.suggested = None
            if self.unit:
                zone.text = "Which time zone is that start in?"
            questions.append(zone)
        return questions + self.questions

    def _settle_stopwatch(
        self, written: pl.Series, kind: times.Kind | None, first: pl.DataFrame
    ) -> bool:
        if len(self.columns) > 1 or kind in ("datetime", "clock"):
            return False
        counts = cells.numbers(written, self._comma).fill_nan(None)
        steps = _steps(counts, first, self.roles)
        if 2 * counts.count() <= written.count() or steps.is_empty():
            return False
        step: float = steps.median()  # type: ignore[assignment]
        origin: float = counts.min()  # type: ignore[assignment]
        if kind == "epoch":
            per_second = next((10**n for n in (0, 3, 6) if origin < 4e9 * 10**n), 10**9)
            is_dated = step / per_second <= SLOWEST_STEP_S
        else:
            is_dated = kind == "serial" and step * 86_400 <= SLOWEST_STEP_S
        # A phone's count since it was switched on can look like a date. A collar's date is one.
        if is_dated or (kind and columns.has_position(dict(self.roles))):
            return False
        stated = (_UNIT_WORDS[word] for word in cells.words(written.name) if word in _UNIT_WORDS)
        fitting = (unit for unit, size in _SECONDS.items() if step * size <= 1.5)
        self.unit = next(stated, None) or next(fitting, "ns")
        if not self.table.starts_at_zero:
            self._origin = origin
        self._steps = steps * _SECONDS[self.unit]
        return True

    def _written(self, chunk: pl.DataFrame) -> pl.Series:
        if self._padded:
            chunk = chunk.with_columns(chunk[self.columns[-1]].str.replace(_PADDED_MS, "$1.$2"))
        return times.joined(chunk, self.roles)

    def _whole(self) -> Iterator[pl.Series]:
        return map(self._written, self.table.read())

    def _start_is_known(self) -> bool:
        return bool(self._started) and (self._of_day or len(str(self._started)) > len("2000-01-01"))

    def _local_and_utc(self, written: pl.Series) -> pl.DataFrame:
        start = datetime.fromisoformat(self._started or "2000-01-01")
        if self.unit:
            elapsed = (cells.numbers(written, self._comma) - self._origin) * _SECONDS[self.unit]
            since_us = (elapsed * 1e6).round().cast(pl.Int64, strict=False)
            utc = cells.within(since_us + self._in_utc(start), times.EARLIEST_US, times.LATEST_US)
            return pl.DataFrame({"utc": utc.cast(TIME)}).with_columns(
                local=pl.lit(None, times.LOCAL)
            )
        if self._of_day:
            written = f"{start:%Y-%m-%d} " + cells.tidy(written)
        read, questions = self.clock.parse(written)
        self.questions += questions
        return self._past_midnight(read) if self._of_day else read

    def _in_utc(self, start: datetime) -> int:
        if start.tzinfo:
            return round(start.timestamp() * 1e6)
        self._example = pl.Series([start])
        self.clock.used_zone = self.clock.zone
        moment = zones.to_utc(self._example, self.clock.zone or "UTC").to_physical()[0]
        if moment is None:
            raise InputError(
                f"{self.table.name}: the clocks skipped {start}, or showed it twice. "
                "Give the start with its offset, such as +02:00."
            )
        return int(moment)

    def _past_midnight(self, read: pl.DataFrame) -> pl.DataFrame:
        """Put each time of day on the date that keeps it nearest to the one before."""
        if not (moments := _moments(read)).count():
            return read
        steady = moments.forward_fill().backward_fill().to_numpy()
        steps = np.diff(steady, prepend=steady[0] if self._last_us is None else self._last_us)
        shift = -np.cumsum(np.rint(steps / DAY_US).astype(np.int64)) * DAY_US
        self._last_us = steady[-1] + shift[-1]
        return read.select(pl.all() + pl.Series(shift).cast(pl.Duration("us")))

    def _when(self) -> Question:
        if self._of_day:
            text = "The times have no date. On which day did the recording start?"
        else:
            text = "The times count from the start. At which date and time did the recording start?"
        suggested = None
        if stamp := re.search(_STAMP_IN_NAME, self.table.name):
            day = "-".join(stamp.group(1, 2, 3))
            suggested = (
                day if self._of_day else stamp[4] and f"{day}T{':'.join(stamp.group(4, 5, 6))}"
            )
        return Question(key="started", text=text, suggested=suggested, with_time=not self._of_day)


def _moments(read: pl.DataFrame) -> pl.Series:
    return read["utc"].to_physical().fill_null(read["local"].to_physical())


def _steps(moments: pl.Series, rows: pl.DataFrame, roles: Mapping[str, str]) -> pl.Series:
    """The steps between each device's distinct moments, in order."""
    who = {role: rows[name] for role, name in roles.items() if role in ("subject", "device")}
    table = pl.DataFrame({"moment": moments, **who}).sort(*who, "moment")
    step = pl.col("moment").diff().over(*who) if who else pl.col("moment").diff()
    return table.select(step.filter(step > 0)).to_series()
