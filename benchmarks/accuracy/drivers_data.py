"""Real and simulated drivers' trips, and histories into which another driver's are planted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.simulate.drives import Style, simulate_drive
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.tracks import arrange
from lachesis.telematics.drivers.signals import describe
from lachesis.telematics.motion.finding import find_motion

START = datetime(2025, 1, 6, 8, tzinfo=UTC)
APART = timedelta(hours=6)
LON, LAT = 2.35, 48.85

# Each driver's trips, which have `t` in seconds from their start, `x`, `y`, `lon` and `lat`.
Trips = list[list[pl.DataFrame]]
# A trip, by the number of its driver and its own.
Trip = tuple[int, int]


@dataclass(frozen=True)
class Case:
    own: int
    foreign: int
    history: list[Trip]
    tests: list[Trip]

    @property
    def planted(self) -> np.ndarray:
        return np.array([driver != self.own for driver, _ in self.tests])


def real_trips(data: Path, name: str) -> Trips:
    table = pl.read_parquet(data / "sensors" / "drivers" / f"{name}.parquet")
    east, north = (pl.col(axis).cast(pl.Float64) / METRES_PER_DEGREE for axis in "xy")
    table = table.select(
        "driver", "trip", "t", "x", "y", lon=LON + east / np.cos(np.radians(LAT)), lat=LAT + north
    )
    return [own.partition_by("trip") for own in table.partition_by("driver")]


def simulated_tracks(drivers: int, trips: int, spread: float, seed: int) -> Iterator[pl.DataFrame]:
    """Each driver's fixes, a second apart, on trips of 2 to 10 km."""
    random = np.random.default_rng(seed)
    for driver in range(drivers):
        style = Style.draw(random, spread)
        yield pl.concat(
            simulate_drive(
                str(driver), START + trip * APART, route=metres, style=style, seed=random
            ).fixes
            for trip, metres in enumerate(random.uniform(2_000, 10_000, trips))
        )


def simulated_styles(drivers: int, trips: int, spread: float, seed: int) -> pl.DataFrame:
    return pl.concat(map(styles_in, simulated_tracks(drivers, trips, spread, seed)))


def track(subject: str, trips: list[pl.DataFrame]) -> pl.DataFrame:
    """One subject's fixes, with a trip every six hours."""
    timed = (
        trip.select(
            subject=pl.lit(subject),
            time=pl.lit(START + number * APART) + pl.duration(milliseconds=pl.col("t") * 1_000),
            lon="lon",
            lat="lat",
        )
        for number, trip in enumerate(trips)
    )
    return pl.concat(timed).cast(REQUIRED)


def trip_number(time: str) -> pl.Expr:
    return ((pl.col(time) - START).dt.total_seconds() // int(APART.total_seconds())).alias("trip")


def styles_in(fixes: pl.DataFrame) -> pl.DataFrame:
    """The product's `STYLES`, with each trip given as one drive, and the number of the `trip`."""
    drives = fixes.group_by(pl.col("subject").cast(pl.String), trip_number("time")).agg(
        start=pl.min("time"), end=pl.max("time")
    )
    motion = find_motion(arrange(fixes), pl.DataFrame(schema={"subject": pl.String}))["motion"]
    return describe(drives.sort("start"), motion).with_columns(trip_number("start"))


def axa_cases(draws: int, history: int = 100) -> Iterator[Case]:
    """Histories come from each driver's first 100 trips, and tests from the other 100."""
    for own, foreign in permutations(range(4), 2):
        for draw in range(draws):
            random = np.random.default_rng([own, foreign, draw])
            past = mixed(random, own, foreign, range(100), history, history // 10)
            yield Case(own, foreign, past, mixed(random, own, foreign, range(100, 200), 100, 18))


def mixed(
    random: np.random.Generator, own: int, foreign: int, among: range, driven: int, lifts: int
) -> list[Trip]:
    trips = [
        (driver, trip)
        for driver, count in ((own, driven), (foreign, lifts))
        for trip in random.choice(among, count, replace=False).tolist()
    ]
    return [trips[at] for at in random.permutation(len(trips))]
