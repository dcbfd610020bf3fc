"""A subject's visits as a sequence in which no place follows itself."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from lachesis.places.geometry import in_space
from lachesis.routines.calendar import EPOCH_AFTER_MONDAY_US, HOUR_S, Floats, Integers
from lachesis.routines.history import local_pieces

MAX_VISITS = 3000  # the latest, of each subject
# Unseen for longer than this between two visits to one place, a subject has arrived anew.
LONGEST_BREAK_S = HOUR_S
LATER_SHARE = 0.3


@dataclass(frozen=True)
class Itinerary:
    subject: str
    # Places are numbered in the order of their first visits. For each of them:
    destinations: Integers
    points: Floats  # in space
    # For each visit:
    place: Integers
    arrived_s: Floats
    left_s: Floats
    clock_s: Floats  # `arrived_s` on the local clock, from a Monday's midnight

    @classmethod
    def of(cls, visits: pl.DataFrame) -> Self:
        """From one subject's rows of `merged_visits`."""
        places = visits.unique("destination", keep="first", maintain_order=True)
        ids = places["destination"].to_numpy()
        order = ids.argsort()
        return cls(
            visits["subject"][0],
            ids,
            in_space(places["lon"].to_numpy(), places["lat"].to_numpy()),
            order[ids[order].searchsorted(visits["destination"].to_numpy())],
            *(visits[name].to_numpy(writable=True) for name in ("arrived_s", "left_s", "clock_s")),
        )

    @property
    def moves(self) -> int:
        return len(self.place) - 1

    @property
    def earlier(self) -> int:
        """How many moves are learned from. The later ones are held out."""
        return int(self.moves * (1 - LATER_SHARE))


def merged_visits(visits: pl.DataFrame, destinations: pl.DataFrame) -> pl.DataFrame:
    """One row for each run of visits to one destination, timed by its last unbroken stretch."""
    clocks = (
        local_pieces(visits, destinations)
        .group_by("subject", "destination", "began")
        .agg(clock_s=(pl.min("start") + EPOCH_AFTER_MONDAY_US) / 1e6)
        .rename({"began": "start"})
    )
    moved = pl.struct("subject", "destination").rle_id()
    broke = pl.col("arrived_s") - pl.col("left_s").shift() > LONGEST_BREAK_S
    return (
        visits.join(clocks, ["subject", "destination", "start"])
        .sort("subject", "start", "destination")
        .select(
            "subject",
            "destination",
            "clock_s",
            arrived_s=pl.col("start").dt.epoch("us") / 1e6,
            left_s=pl.col("end").dt.epoch("us") / 1e6,
        )
        .with_columns(run=moved, stretch=broke.fill_null(False).cum_sum())
        .with_columns(pl.col("left_s").max().over("run"))
        .unique(["run", "stretch"], keep="first", maintain_order=True)
        .unique("run", keep="last", maintain_order=True)
        .filter(pl.int_range(pl.len()).reverse().over("subject") < MAX_VISITS)
        .join(
            destinations.select("destination", "lon", "lat"), "destination", maintain_order="left"
        )
    )
