"""The demo's commuters at the wheel: their last weeks' trips, driven again in the simulator."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from lachesis.simulate.demos.commuters import BLOCK_M, DAYS, MONDAY, MOVING_INTERVAL_S, ORIGIN
from lachesis.simulate.drives import Phone, Route, Style, simulate_drive
from lachesis.simulate.plane import Positions, to_plane
from lachesis.telematics.series import covered, seconds_of, times_of, unbroken

DRIVEN_DAYS = 14
# On these weekdays of the last week a hasty colleague drives them to work, and they cycle home.
_LIFT_DAYS = (DAYS - 7, DAYS - 5, DAYS - 3)
_COLLEAGUE = Style(1.15, 2.6, 2.5, 2.9, 0.4, 0.7, 4.0, 0.16)
_CYCLING_MPS = 4.5
_SLIPS = ("brake", "acceleration", "left_turn", "right_turn", "phone_handling", "phone_moved")


@dataclass(frozen=True)
class _Driver:
    style: Style
    phone: Phone | None
    slips_per_trip: float


DRIVERS = {
    "commuter-2": _Driver(Style(0.92, 1.3, 1.2, 1.5, 0.9), None, 0.3),
    "commuter-4": _Driver(Style(1.03), Phone(rate_hz=10), 1.5),
}


def with_drives(fixes: pl.DataFrame, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`demo_fixes` with a fix a second on two commuters' drives, and one of them's sensors."""
    random = np.random.default_rng(seed)
    tracks, samples = [], []
    for track in fixes.partition_by("subject"):
        subject = track["subject"][0]
        if subject not in DRIVERS:
            tracks.append(track)
            continue
        driver, trips, redone = DRIVERS[subject], list(_trips(track)), []
        days = [(trip["time"][0] - MONDAY).days for trip in trips]
        for number, (day, trip) in enumerate(zip(days, trips, strict=True)):
            is_lift = day in _LIFT_DAYS and days.count(day) == 2
            if is_lift and days.index(day) != number:
                redone.append(_cycled(trip))
                continue
            drive = simulate_drive(
                subject,
                trip["time"][0],
                route=Route.through(_corners(trip)),
                style=_COLLEAGUE if is_lift else driver.style,
                phone=driver.phone,
                events=random.choice(_SLIPS, random.poisson(driver.slips_per_trip)).tolist(),
                origin=ORIGIN,
                seed=random,
            )
            redone.append(drive.fixes)
            samples.append(drive.sensors)
        starts = np.array([trip["time"][0].timestamp() for trip in trips])
        ends = [max(a["time"][-1], b["time"][-1]) for a, b in zip(trips, redone, strict=True)]
        replaced = covered(seconds_of(track["time"]), starts, seconds_of(pl.Series(ends)))
        tracks.append(pl.concat([track.filter(~replaced), *redone], how="diagonal").sort("time"))
    return pl.concat(tracks, how="diagonal", rechunk=True), pl.concat(samples, rechunk=True)


def _trips(track: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The demo's phones record often only on the move."""
    seconds = seconds_of(track["time"])
    since = MONDAY.timestamp() + (DAYS - DRIVEN_DAYS) * 86_400
    for rows in unbroken(seconds, MOVING_INTERVAL_S):
        if rows.stop - rows.start > 5 and seconds[rows.start] > since:
            yield track[rows]


def _positions(trip: pl.DataFrame) -> Positions:
    return to_plane(trip["lon"].to_numpy(), trip["lat"].to_numpy(), ORIGIN)


def _corners(trip: pl.DataFrame) -> list[complex]:
    """From corner to corner of the street grid, across and then up."""
    start, end = np.round(_positions(trip)[[0, -1]] / BLOCK_M) * BLOCK_M
    return [start, complex(end.real, start.imag), end]


def _cycled(trip: pl.DataFrame) -> pl.DataFrame:
    seconds, (start, turn, end) = seconds_of(trip["time"]), _corners(trip)
    lasts_s = (abs(turn - start) + abs(end - turn)) / _CYCLING_MPS
    return trip.with_columns(
        time=times_of(np.linspace(seconds[0], seconds[0] + lasts_s, len(trip)))
    )
