"""Turns one mount's readings into the vehicle's axes."""

from dataclasses import dataclass, replace

import numpy as np

from lachesis.telematics.motion import levelling
from lachesis.telematics.motion.gps import Course
from lachesis.telematics.motion.heading import Expectation, find_heading
from lachesis.telematics.motion.recordings import Recording
from lachesis.telematics.series import RATE_HZ, Array, drift, slope, smoothed

# A phone's GPS reports what happened up to a few seconds ago.
_LAGS_S = np.arange(-1, 4.1, 0.5)
# What is assumed of the speed in turns, when GPS does not say.
_TURNING_MPS, _TURNING_SPREAD_MPS = 7.0, 4.0
# In radians per √s: a mount barely creeps, but axes that follow a compass do.
_MOUNT_WANDER, _COMPASS_WANDER = 0.002, 0.03
# Axes are taken to be the Earth's only if that is this much likelier, in log-likelihood.
_EARTH_ODDS = 10
# Signals that correlate this well with what was expected are trusted in full.
_GOOD_FIT = 0.6
_VIBRATION_S, _ROCKING_S = 0.5, 1.5


@dataclass(frozen=True)
class Aligned:
    acceleration: Array  # forward + left × 1j
    yaw_rate: Array
    speed: Array
    confidence: Array
    log_likelihood: float
    notes: tuple[str, ...]
    restored: bool = False


def align(mount: Recording, course: Course, method: str = "tracked") -> Aligned:
    """`method` is "tracked", or "fused" for a gyroscope-fused gravity and a single heading."""
    level, tilting, yaw_rate = levelling.levelled(mount)
    level = levelling.without_sag(level)
    gps = course.at(mount.seconds + _lag_s(level, mount.seconds, course))
    expected = _expectation(mount, gps, yaw_rate)
    known = np.where(gps.dense, expected.acceleration, 0)
    if method == "fused":
        if tilting is not None and yaw_rate is not None:
            level = level - levelling.fused_gravity(level, tilting, yaw_rate)
        return _turned(level, gps, yaw_rate, expected, None, drift(known, levelling.FUSION_S))

    absorbed = levelling.was_absorbed(level, known if gps.dense.mean() > 0.5 else None)
    lost = drift(known, levelling.SETTLED_S)

    def turned(level: Array, wander: Array) -> Aligned:
        level = levelling.restored(level) if absorbed else level
        return _turned(level, gps, yaw_rate, expected, wander, lost)

    best = turned(level, np.full(len(mount), _MOUNT_WANDER))
    if yaw_rate is not None:
        with_the_car = level * np.exp(-1j * yaw_rate.cumsum() / RATE_HZ)
        earth = turned(with_the_car, _COMPASS_WANDER + abs(yaw_rate) / 5)
        if earth.log_likelihood > best.log_likelihood + _EARTH_ODDS:
            best = replace(earth, notes=(*earth.notes, "The axes were the Earth's."))
    if absorbed:
        note = "The phone had filtered out lasting accelerations, so their sizes are estimates."
        best = replace(best, notes=(*best.notes, note), restored=True)
    return best


def _lag_s(level: Array, seconds: Array, course: Course) -> float:
    half_seconds = slice(None, None, RATE_HZ // 2)
    felt, times = smoothed(level, 1)[half_seconds], seconds[half_seconds]
    reach = len(_LAGS_S) - 1
    change = course.at(times[0] + _LAGS_S[0] + np.arange(len(times) + reach) / 2).longitudinal
    matches = abs(np.correlate(np.nan_to_num(change), felt, "valid"))
    chance = np.sqrt(np.nansum(change**2) * np.sum(abs(felt) ** 2))
    return float(_LAGS_S[np.argmax(matches)]) if matches.max() > 0.4 * chance else 0.0


def _expectation(mount: Recording, gps: Course, yaw_rate: Array | None) -> Expectation:
    """The change of speed, and speed × yaw rate, from whatever tells of them."""
    forward = np.where(gps.dense, gps.longitudinal, _starts_and_stops(mount))
    along = np.where(gps.dense, 0.6, 1.0)
    speed = np.where(gps.dense, gps.speed, _TURNING_MPS)
    if yaw_rate is None:
        left = gps.acceleration.imag
        across = np.hypot(np.where(gps.dense, 0.6, 0.7), left / 2)
    else:
        turning = smoothed(yaw_rate, 1)
        left = speed * turning
        across = np.hypot(0.45, turning * np.where(gps.dense, 2.0, _TURNING_SPREAD_MPS))
    return Expectation(forward.clip(-8, 8) + 1j * left.clip(-8, 8), along, across)


def _starts_and_stops(mount: Recording) -> Array:
    """A rough acceleration from vibration, which rises as a vehicle gathers speed."""
    shake = smoothed(np.abs(np.diff(mount.jolt, prepend=mount.jolt[0])), 2)
    moving = np.minimum(shake / max(np.quantile(shake, 0.6), 0.02), 1)
    return _TURNING_MPS * slope(drift(moving, 4))


def _turned(
    level: Array,
    gps: Course,
    yaw_rate: Array | None,
    expected: Expectation,
    wander: Array | None,
    lost: Array,
) -> Aligned:
    """`lost` is the lasting acceleration that went with gravity, as far as GPS knows it."""
    expected = replace(expected, acceleration=expected.acceleration - lost)
    steady = smoothed(level, 1)
    # A crash must not outvote the rest of the drive.
    steady /= np.maximum(abs(steady) / 5, 1)
    heading = find_heading(steady, expected, wander)
    fit = _correlation(steady / heading.forward, expected)
    helpers = ["the speed"] * bool(gps.dense.mean() > 0.5) + ["the gyroscope"] * (
        yaw_rate is not None
    )
    note = f"Forward was found with {' and '.join(helpers) or 'vibration alone'}."
    acceleration = smoothed(level, _VIBRATION_S) / heading.forward + lost
    if yaw_rate is None:
        speed = np.nan_to_num(gps.speed, nan=_TURNING_MPS)
        yaw_rate = smoothed(acceleration.imag, 1) * speed / (speed**2 + 4)
    else:
        # The car rocks the phone sideways, so quick changes are better told by speed × yaw rate.
        yaw_rate = smoothed(yaw_rate, _VIBRATION_S)
        rocking = np.where(gps.dense, acceleration.imag - gps.speed * yaw_rate, 0)
        acceleration -= 1j * gps.dense * (rocking - drift(rocking, _ROCKING_S))
    confidence = heading.confidence * np.clip(fit / _GOOD_FIT, 0, 0.99)
    return Aligned(
        acceleration,
        yaw_rate,
        gps.speed,
        confidence,
        heading.log_likelihood,
        (note,),
    )


def _correlation(found: Array, expected: Expectation) -> float:
    """Of the axis that agrees best, since without GPS little is known of the forward one."""

    def along(one: Array, other: Array) -> float:
        return float(one @ other / max(np.sqrt((one @ one) * (other @ other)), 1e-9))

    wanted = expected.acceleration
    return max(along(found.real, wanted.real), along(found.imag, wanted.imag))
