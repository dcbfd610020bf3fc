"""Finds long stops that follow a jolt, away from where the subject usually parks."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lachesis.places.geometry import arcs_m, in_space
from lachesis.telematics.events.rules import SIMULATED, halts_after, shaking
from lachesis.telematics.events.stretches import Stretch
from lachesis.telematics.motion.gps import positions_at
from lachesis.telematics.series import RATE_HZ, Array, during, runs, seconds_of
from lachesis.units import spell

# Harder than a pothole, and for GPS alone an emergency stop.
_JOLT_MPS2, _BRAKE_MPS2 = 20.0, 6.0
_HALTS_WITHIN_S = 15
_SPOT_M = 100
_LONGEST_S = 6 * 3600


def stops_after_jolts(
    stretch: Stretch,
    fixes: pl.DataFrame,
    motion: pl.DataFrame,
    drives: pl.DataFrame,
    least_s: float,
) -> Iterator[tuple[float, float, str]]:
    """The start, end and reason of each. The tables are those of the stretch's subject."""
    force = stretch["jolt"] if stretch.sensed else stretch.pushes["brake"]
    limit = _JOLT_MPS2 if stretch.sensed else _BRAKE_MPS2
    for rows in runs(force > limit, bridge=60 * stretch.rate_hz):
        at_s = stretch.seconds[rows.start]
        if not halts_after(stretch, at_s, _HALTS_WITHIN_S):
            continue
        halted_s = at_s + _HALTS_WITHIN_S
        until_s = _in_place_until(fixes, halted_s) or _quiet_until(motion, at_s, halted_s)
        if until_s - at_s >= least_s and not _is_usual(fixes, drives, halted_s):
            cause = "a jolt" if stretch.sensed else "braking, by GPS alone,"
            yield (
                at_s,
                until_s,
                f"Stood for {spell('stood_s', round(until_s - at_s), 2)} after {cause} of "
                f"{force[rows].max():.0f} m/s², away from the usual stops. {SIMULATED}",
            )


def _in_place_until(fixes: pl.DataFrame, from_s: float) -> float | None:
    if (after := during(fixes, from_s, from_s + _LONGEST_S)).is_empty():
        return None
    near = _away_m(after["lon"].to_numpy(), after["lat"].to_numpy()) < _SPOT_M
    return float(seconds_of(after["time"])[runs(near)[0].stop - 1])


def _quiet_until(motion: pl.DataFrame, jolt_s: float, from_s: float) -> float:
    """With no GPS: until the road's vibration comes back, or the recording breaks off."""
    road = shaking(during(motion, jolt_s - 10, jolt_s - 1)["jolt"].to_numpy())
    until_s, step_s = from_s, 10
    while until_s < from_s + _LONGEST_S:
        jolt = during(motion, until_s, until_s + step_s)["jolt"].to_numpy()
        if len(jolt) < step_s * RATE_HZ / 2 or not shaking(jolt) < road / 2:
            break
        until_s += step_s
    return until_s


def _is_usual(fixes: pl.DataFrame, drives: pl.DataFrame, at_s: float) -> bool:
    """Whether a drive began or ended here before, or ended here on another day."""
    starts, ends = seconds_of(drives["start"]), seconds_of(drives["end"])
    others = ends[(ends < at_s - 600) | (ends > at_s + 86_400)]
    lon, lat = positions_at(fixes, np.concatenate([[at_s], starts[starts < at_s - 60], others]))
    return bool((_away_m(lon, lat)[1:] < _SPOT_M).any())


def _away_m(lon: Array, lat: Array) -> Array:
    """How far each position is from the first."""
    points = in_space(np.array(lon), np.array(lat))
    return arcs_m(points, points[:1])
