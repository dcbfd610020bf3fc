"""The ways that a subject has really gone from one destination to another."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl
import shapely

from lachesis.geodesy import distance_m
from lachesis.places.geometry import near_lon
from lachesis.routines.calendar import Floats
from lachesis.routines.tables import ROUTES

UNRECORDED_SPEED_MPS = 10

Position = tuple[float, float]


def routes_of(trips: pl.DataFrame) -> pl.DataFrame:
    """For each subject and path, its own trip of middling length."""
    return (
        trips.drop_nulls("path")
        .sort("distance_m", "start")
        .group_by("subject", "origin", "destination", "path")
        .agg(pl.col("geometry").get((pl.len() - 1) // 2), pl.median("duration_s"), trips=pl.len())
        .sort(
            "subject",
            "origin",
            "destination",
            "trips",
            "path",
            descending=[False] * 3 + [True, False],
        )
        .select(ROUTES.names())
    )


@dataclass(frozen=True)
class Way:
    share: float
    duration_s: float
    line: Floats  # rows of lon and lat
    recorded: bool


class Ways:
    def __init__(self, routes: pl.DataFrame) -> None:
        self.by_ends: defaultdict[tuple[int, int], list[tuple[int, float, bytes]]] = defaultdict(
            list
        )
        for origin, destination, trips, duration_s, line in routes.drop("subject").iter_rows():
            self.by_ends[origin, destination].append((trips, duration_s, line))

    def between(self, origin: int, destination: int, start: Position, end: Position) -> list[Way]:
        """The recorded ways there, or else those back, reversed, or else a straight line."""
        for ends, direction in (((origin, destination), 1), ((destination, origin), -1)):
            if known := self.by_ends.get(ends):
                total = sum(trips for trips, _, _ in known)
                return [
                    Way(trips / total, duration_s, _points(line)[::direction], recorded=True)
                    for trips, duration_s, line in known
                ]
        line = np.array([start, end])
        line[:, 0] = near_lon(line[:, 0], start[0])
        return [Way(1, distance_m(*start, *end) / UNRECORDED_SPEED_MPS, line, recorded=False)]


def _points(line: bytes) -> Floats:
    return shapely.get_coordinates(shapely.from_wkb(line))
