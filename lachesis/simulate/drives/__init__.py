"""The drive simulator: a car's true motion, and the fixes and samples that a phone takes of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from lachesis.errors import InputError
from lachesis.simulate.drives.car import MANOEUVRES, Car, Style, drive
from lachesis.simulate.drives.phone import MISHAPS, Phone, Readings, record
from lachesis.simulate.drives.routes import Route, wander
from lachesis.simulate.plane import Floats, Origin, gps_error, to_fixes
from lachesis.tables.labels import LABELS
from lachesis.tables.sensors import SAMPLES, complete
from lachesis.telematics.series import times_of

__all__ = ["Phone", "Route", "SimulatedDrive", "Style", "simulate_drive"]

EVENTS = (*MANOEUVRES, *MISHAPS, "crash")
START = datetime(2025, 5, 5, 13, tzinfo=UTC)
ORIGIN = (-87.6868, 41.8812)


@dataclass(frozen=True)
class SimulatedDrive:
    """Each table is made when it is first asked for."""

    subject: str
    start: datetime
    origin: Origin
    car: Car
    readings: Readings | None
    # The times, positions and speeds that GPS reported.
    gps: tuple[Floats, np.ndarray, Floats]

    @property
    def end(self) -> datetime:
        return self.start + timedelta(seconds=float(self.car.seconds[-1]))

    @cached_property
    def fixes(self) -> pl.DataFrame:
        seconds, positions, speeds = self.gps
        fixes = to_fixes(self.subject, seconds, positions, self.origin)
        return fixes.with_columns(time=self._times(seconds), speed_mps=speeds)

    @cached_property
    def sensors(self) -> pl.DataFrame:
        """`car_longitudinal` and `car_lateral` are null, as they are from a phone alone."""
        if self.readings is None:
            return SAMPLES.to_frame()
        values = np.hstack([self.readings.acceleration, self.readings.rotation])
        table = pl.DataFrame(values, ["ax", "ay", "az", "gx", "gy", "gz"], orient="row")
        times = self._times(self.readings.seconds)
        return complete(table.fill_nan(None).with_columns(subject=pl.lit(self.subject), time=times))

    @cached_property
    def truth(self) -> pl.DataFrame:
        names = ("longitudinal", "lateral", "yaw_rate", "speed_mps")
        signals = {name: getattr(self.car, name) for name in names}
        return pl.DataFrame(
            {"subject": self.subject, "time": self._times(self.car.seconds), **signals}
        )

    @cached_property
    def events(self) -> pl.DataFrame:
        """What was planted, as labels."""
        planted = [*self.car.events, *(self.readings.events if self.readings else [])]
        rows = [
            (self.subject, *(self.start + timedelta(seconds=float(at)) for at in span), name)
            for name, *span in planted
        ]
        return pl.DataFrame(rows, LABELS, orient="row").sort("start")

    def _times(self, seconds: Floats) -> pl.Series:
        return times_of(self.start.timestamp() + seconds)


def simulate_drive(
    subject: str = "simulated",
    start: datetime = START,
    *,
    route: Route | float = 6_000,
    style: Style | None = None,
    phone: Phone | None = None,
    events: Sequence[str] = (),
    gps_interval_s: float = 1,
    gps_error_m: float = 3,
    origin: Origin = ORIGIN,
    seed: int | np.random.Generator = 0,
) -> SimulatedDrive:
    """Simulate one trip by car, from rest to rest.

    `route` may be a length in metres, for a random one. There are sensors only with a `phone`.
    Each of `events` happens once, where the route has room for it; a crash ends the trip.
    """
    if unknown := [event for event in events if event not in EVENTS]:
        raise InputError(f"{unknown[0]!r} cannot be simulated. Choose from: {', '.join(EVENTS)}.")
    for_car, for_gps, for_phone = np.random.default_rng(seed).spawn(3)
    route = route if isinstance(route, Route) else Route.draw(for_car, route)
    car = drive(route, style or Style(), events, for_car)
    readings = record(car, phone, events, for_phone) if phone else None
    gps = _gps(car, gps_interval_s, gps_error_m, for_gps)
    return SimulatedDrive(subject, start.astimezone(UTC), origin, car, readings, gps)


def _gps(
    car: Car, interval_s: float, error_m: float, random: np.random.Generator
) -> tuple[Floats, np.ndarray, Floats]:
    """Most of a receiver's error drifts slowly, and its speed is better than its positions."""
    seconds = np.arange(0, car.seconds[-1], interval_s, dtype=float)
    count = len(seconds)
    east, north = (wander(random, count, max(30 / interval_s, 1)) for _ in range(2))
    error = error_m * (east + 1j * north + gps_error(random, 0.1, count))
    speeds = np.interp(seconds, car.seconds, car.speed_mps)
    speeds = np.abs(speeds + random.normal(0, error_m / 25, count) * (speeds > 0.1))
    return seconds, np.interp(seconds, car.seconds, car.positions) + error, speeds
