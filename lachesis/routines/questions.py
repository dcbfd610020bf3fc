"""What can be asked of a fitted routine, in a notebook and over REST.

>>> routine = routine_of(lachesis.analyze("routine", fixes), "anna")
>>> routine.where("Tuesday 15:00")
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from lachesis.errors import InputError, ParamError
from lachesis.places.clock import on_local_clock
from lachesis.routines import listing, synthesis
from lachesis.routines.calendar import DAY_S, HOUR_S, WEEKDAYS, Clock
from lachesis.routines.history import History, slots_of, with_own_zones
from lachesis.routines.model import Routine
from lachesis.routines.presence import ELSEWHERE
from lachesis.routines.routes import Ways
from lachesis.routines.tables import SYNTHESIZED, about
from lachesis.tables.fixes import TIME
from lachesis.tables.frames import as_polars

MAX_WEEKS, MAX_TRACKED_WEEKS = 10_000, 104
MAX_SEED = 2**32
MAX_SLOTS = 10_000_000
MAX_YEARS = 200
# The forward algorithm visits each place in each slot of a week, observed or not.
MAX_STEPS = 2 * 10**9
LIKELIHOODS = pl.Schema(
    {
        "subject": pl.String(),
        "observed_s": pl.Float64(),
        "log_likelihood": pl.Float64(),
        "markovian_log_likelihood": pl.Float64(),
        "known_share": pl.Float64(),
    }
)
_WHEN = re.compile(r"([a-z]{2,9})\W*(?:at\s+)?(\d\d?)(?:[:.h]([0-5]\d))?\s*([ap]m)?")


@dataclass(frozen=True)
class FittedRoutine:
    subject: str | None  # None for a group
    model: Routine = field(repr=False)
    timezone: str  # the one in which it spent the most time
    clock: Clock
    next_week: int
    routes: pl.DataFrame = field(repr=False)

    def where(self, when: str | None = None) -> pl.DataFrame:
        """Places by probability at a local time such as "Tuesday 15:00", or through the week.

        A null `destination` is elsewhere.
        """
        if when is None:
            return listing.whereabouts(self.model)
        slot = second_of_week(when) // self.model.calendar.slot_s
        return listing.whereabouts(self.model, least=0).filter(slot_of_week=slot)

    def likelihood(
        self, stays: Any, since: datetime | None = None, until: datetime | None = None
    ) -> pl.DataFrame:
        """The mean log-likelihood per observed slot of each `subject`'s stays, the likeliest first.

        They need `start`, `end`, `lon` and `lat`, and are matched to the routine's places by
        position. `known_share` is the share of slots at one of those.
        """
        stays = _cut_to(_checked(as_polars(stays)), since, until)
        _refuse_too_long(stays, self.model.calendar.slot_s)
        stays = stays.with_columns(
            destination=self.model.places.at(stays["lon"].to_numpy(), stays["lat"].to_numpy()),
            began="start",
            timezone=pl.lit(self.timezone),
        )
        pieces = on_local_clock(with_own_zones(stays) if self.clock == "local" else stays)
        if (slots := slots_of(pieces, self.model.calendar)).is_empty():
            return LIKELIHOODS.to_frame()
        _refuse_too_many_weeks(slots, self.model)
        history = History.of(slots)
        return (
            slots.select(
                "subject",
                log_likelihood=self.model.log_likelihoods(history),
                markovian_log_likelihood=self.model.log_likelihoods(history, markovian=True),
                known_share=self.model.states(history.destination) != ELSEWHERE,
            )
            .group_by("subject")
            .agg(pl.all().mean(), observed_s=pl.len().cast(pl.Float64) * self.model.calendar.slot_s)
            .sort(-pl.col("log_likelihood"), "subject")
            .select(LIKELIHOODS.names())
        )

    def synthesize(self, weeks: int = 1, seed: int = 0, *, markovian: bool = True) -> pl.DataFrame:
        """Made-up visits, for the weeks that follow the last real one."""
        _whole("weeks", weeks, 1, MAX_WEEKS)
        _whole("seed", seed, 0, MAX_SEED)
        visits = synthesis.synthesize(
            self.model, self.next_week, self.timezone, weeks, seed, markovian=markovian
        )
        return about(self.subject, visits).select(SYNTHESIZED.names())

    def waypoints(self, weeks: int = 1, seed: int = 0, *, markovian: bool = True) -> pl.DataFrame:
        """The same weeks along real paths: the `time`, `lon` and `lat` of each turn."""
        _whole("weeks", weeks, 1, MAX_TRACKED_WEEKS)
        visits = self.synthesize(weeks, seed, markovian=markovian)
        return synthesis.waypoints(visits, Ways(self.routes), self.model.calendar.slot_s, seed)

    def track(
        self, weeks: int = 1, seed: int = 0, *, markovian: bool = True, name: str = "synthesized"
    ) -> pl.DataFrame:
        """The same weeks as the fixes of a simulated subject."""
        return synthesis.as_fixes(self.waypoints(weeks, seed, markovian=markovian), name, seed)


def routine_of(result: Mapping[str, pl.DataFrame], subject: str | None = None) -> FittedRoutine:
    """A subject's routine, or the group's, from the tables of the `routine` analysis."""
    if "routine_models" not in result:
        raise InputError("This is not a result of the analysis called routine.")
    cards, routes = result["routines"], result["routes"]
    if cards.is_empty():
        raise InputError("No routine was fitted, as no stops were found.")
    if cards["subject"].has_nulls():
        subject = None
    elif subject is None and cards.height != 1:
        raise ParamError({"subject": f"Choose one of the {cards.height} subjects."})
    elif subject is None:
        subject = cards["subject"].item()
    mine = pl.col("subject").eq_missing(subject if subject is None else str(subject))
    if (model := result["routine_models"].filter(mine)).is_empty():
        why = cards.filter(mine)["note"].first() or "No routine was fitted to this subject."
        raise ParamError({"subject": str(why)})
    return FittedRoutine(
        subject,
        Routine.from_table(model.select("file")),
        **cards.filter(mine).select("timezone", "clock").row(0, named=True),
        next_week=model["next_week"].item(),
        routes=routes if subject is None else routes.filter(mine),
    )


def second_of_week(when: str) -> int:
    """Read "Tuesday 15:00", "tue 15" or "Tuesday at 3 pm"."""
    if found := _WHEN.fullmatch(when.strip().lower()):
        name, hour, minute, half = found.groups()
        days = [day for day, full in enumerate(WEEKDAYS) if full.lower().startswith(name)]
        if days and int(hour) <= (12 if half else 23):
            hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
            return days[0] * DAY_S + hours * HOUR_S + int(minute or 0) * 60
    raise ParamError({"when": "Give a weekday and a time, such as Tuesday 15:00."})


def _whole(name: str, value: float, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= value <= most):
        raise ParamError({name: f"Choose a whole number from {least} to {most:,}."})


def _checked(stays: pl.DataFrame) -> pl.DataFrame:
    if missing := [name for name in ("start", "end", "lon", "lat") if name not in stays.columns]:
        raise InputError(f"A history needs a column called {missing[0]}.")
    written = (edge for edge in ("start", "end") if stays.schema[edge] == pl.String)
    stays = stays.with_columns(
        pl.col(edge).str.to_datetime("%+", time_zone="UTC", strict=False) for edge in written
    )
    if not all(getattr(stays.schema[edge], "time_zone", None) for edge in ("start", "end")):
        raise InputError("A history's start and end must be times with a time zone.")
    subject = pl.col("subject") if "subject" in stays.columns else pl.lit(None)
    stays = stays.select(
        pl.col("start", "end").cast(TIME),
        pl.col("lon", "lat").cast(pl.Float64, strict=False),
        subject=subject.cast(pl.String),
    )
    usable = (
        (pl.col("start") <= pl.col("end"))
        & (pl.col("lon").abs() <= 180)
        & (pl.col("lat").abs() <= 90)
    )
    if len(wrong := np.flatnonzero(~stays.select(usable.fill_null(False)).to_series())):
        raise InputError(
            f"Stay {wrong[0] + 1} needs a position, and an end after its start. "
            "Times are written like 2025-01-07T15:00:00Z."
        )
    return stays


def _cut_to(stays: pl.DataFrame, since: datetime | None, until: datetime | None) -> pl.DataFrame:
    first, last = (pl.lit(edge).cast(TIME) for edge in (since, until))
    return stays.with_columns(
        pl.max_horizontal("start", first), pl.min_horizontal("end", last)
    ).filter(pl.col("start") < pl.col("end"))


def _refuse_too_long(stays: pl.DataFrame, slot_s: int) -> None:
    slots, years = stays.select(
        slots=(pl.col("end") - pl.col("start")).dt.total_seconds().sum() / slot_s,
        years=(pl.max("end").dt.year() - pl.min("start").dt.year()).fill_null(0),
    ).row(0)
    if slots > MAX_SLOTS or years > MAX_YEARS:
        raise InputError(f"Score at most {MAX_SLOTS:,} slots within {MAX_YEARS} years at a time.")


def _refuse_too_many_weeks(slots: pl.DataFrame, model: Routine) -> None:
    weeks = slots.select("subject", pl.col("slot") // model.calendar.per_week).n_unique()
    if weeks > (most := MAX_STEPS // model.pi.size):
        raise InputError(
            f"This routine scores {most:,} weeks at a time, and these are {weeks:,}. "
            "Choose fewer subjects or dates."
        )
