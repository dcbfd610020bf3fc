"""Where subjects were when each slot began. A slot with no evidence has no row."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.io.rows.zones import offset_of
from lachesis.places.clock import on_local_clock, zones_at
from lachesis.routines.calendar import Calendar, Clock, Integers, counting_up
from lachesis.tables.fixes import TIME


@dataclass(frozen=True)
class History:
    """Observed slots, in order of `track` and then of `slot`. A track is one subject's."""

    track: Integers
    slot: Integers
    destination: Integers

    @classmethod
    def of(cls, slots: pl.DataFrame) -> Self:
        track = slots["subject"].rle_id().to_numpy().astype(np.int64)
        return cls(track, slots["slot"].to_numpy(), slots["destination"].to_numpy())

    def __len__(self) -> int:
        return len(self.slot)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.track[rows], self.slot[rows], self.destination[rows])

    def follows_within(self, slots: int) -> NDArray[np.bool_]:
        """Whether each row but the first comes soon after the one before, in the same track."""
        return (np.diff(self.track) == 0) & (np.diff(self.slot) <= slots)


def with_own_zones(places: pl.DataFrame) -> pl.DataFrame:
    return places.with_columns(
        timezone=zones_at(places["lon"].to_numpy(), places["lat"].to_numpy())
    )


def on_clock(destinations: pl.DataFrame, clock: Clock | None) -> tuple[pl.DataFrame, Clock]:
    """Destinations, each with the `timezone` whose hours count there, and the clock that gave it.

    A project's zone is at first only where its tracks began, so subjects may travel out of it. One
    in which no destination lies, such as UTC, was chosen on purpose and is kept.
    """
    local = with_own_zones(destinations)
    clock = clock or ("local" if (local["timezone"] == destinations["timezone"]).any() else "fixed")
    return local if clock == "local" else destinations, clock


def local_pieces(visits: pl.DataFrame, destinations: pl.DataFrame) -> pl.DataFrame:
    """Visits with `start` and `end` on their destinations' clocks. `began` is the true start."""
    zoned = visits.select("subject", "destination", "start", "end", began="start").join(
        destinations.select("destination", "timezone"), "destination"
    )
    return on_local_clock(zoned)


def slots_of(pieces: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    """`subject`, `slot`, `destination` and `timezone`, from local pieces.

    A slot that the clocks skip is missing. One that comes twice, as they go back or the subject
    flies west, counts the first time.
    """
    pieces = pieces.sort("began", "start", "destination")
    first, after = (calendar.first_slots(pieces[edge].to_numpy()) for edge in ("start", "end"))
    rows, repeat = counting_up(after - first)
    return (
        pieces.select("subject", "destination", "timezone")[rows]
        .with_columns(slot=first[rows] + repeat)
        .unique(["subject", "slot"], keep="first")
        .sort("subject", "slot")
    )


def from_local_clock(local_us: Integers, zones: pl.Series) -> pl.Series:
    """The instants at which each zone's clock reads these times."""
    instants = local_us.copy()
    for zone in zones.unique():
        rows = (zones == zone).to_numpy()
        instants[rows] = _instants_us(local_us[rows], zone)
    return pl.Series(instants).cast(TIME)


def _instants_us(local_us: Integers, zone: str) -> Integers:
    if (fixed := offset_of(zone)) is not None:
        return local_us - fixed // timedelta(microseconds=1)
    clock, day = pl.Series(local_us).cast(pl.Datetime("us")), timedelta(days=1)
    zoned = clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    if zoned.has_nulls():  # A skipped time is read by the clock of the day before.
        before = (clock - day).dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        zoned = zoned.fill_null(before + day)
    return zoned.dt.epoch("us").to_numpy()
