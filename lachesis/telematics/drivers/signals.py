"""Reduces a drive's motion to what may show a style: statistics, and windows for the network."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lachesis.telematics.drivers.tables import STYLES
from lachesis.telematics.motion.finding import GPS_CONFIDENCE
from lachesis.telematics.series import by_subject

CHANNELS = ("longitudinal", "lateral", "yaw_rate")
WINDOW_S = 128
MAX_WINDOWS = 8
MOVING_MPS = 2
MIN_MOVING_S = 60
# Comparing like speeds with like keeps a motorway from passing for a calm driver.
SPEED_BANDS_MPS = ((2, 6), (6, 12), (12, np.inf))
_MIN_SAMPLES = 10
_SLOW_GPS_S = 1.5
_SMOOTHING = np.array([1, 4, 6, 4, 1]) / 16


def describe(drives: pl.DataFrame, motion: pl.DataFrame) -> pl.DataFrame:
    """`STYLES` for those drives that have a minute of motion."""
    rows = []
    for subject, start, recorder, samples in _recorded(drives, motion):
        signals, speed = _each_second(samples)
        moving = ~(speed < MOVING_MPS)
        if moving.sum() >= MIN_MOVING_S:
            # What alignment leaves of gravity is an offset, which would give the mount away.
            signals -= np.median(signals[moving], axis=0)
            described = _statistics(signals, speed, moving), _windows(signals[moving])
            rows.append((subject, start, recorder, *(each.tobytes() for each in described)))
    return pl.DataFrame(rows, STYLES, orient="row")


def unpacked(column: pl.Series) -> np.ndarray:
    """A row of numbers for each drive's statistics or fingerprint. There must be a drive."""
    return np.frombuffer(b"".join(column), np.float32).reshape(len(column), -1).astype(float)


def windows_in(packed: bytes) -> np.ndarray:
    return np.frombuffer(packed, np.float16).reshape(-1, len(CHANNELS), WINDOW_S)


def _recorded(
    drives: pl.DataFrame, motion: pl.DataFrame
) -> Iterator[tuple[str, int, str, np.ndarray]]:
    """Each drive's main recorder, and its samples from that: the second, speed and the channels."""
    spans = drives.select("subject", pl.col("start", "end").to_physical()).rows_by_key("subject")
    for subject, own in by_subject(motion).items():
        time = own["time"].to_physical().to_numpy()
        columns = [time, *(own[name].to_numpy() for name in ("speed_mps", *CHANNELS))]
        sensed, confidence = own["from_sensors"].to_numpy(), own["confidence"].to_numpy()
        steady = own["steady"].fill_null(True).to_numpy()
        for start, end in spans.get(subject, []):
            rows = slice(*np.searchsorted(time, [start, end + 1]))
            samples = np.column_stack([column[rows] for column in columns])
            samples[:, 0] = (samples[:, 0] - samples[:1, 0] + 500_000) // 1_000_000
            usable = np.isfinite(samples[:, 2:]).all(axis=1) & steady[rows]
            by_gps, by_sensors = usable & ~sensed[rows], usable & sensed[rows]
            if len(np.unique(samples[by_sensors, 0])) > by_gps.sum():
                yield subject, start, "sensors", samples[by_sensors]
            elif by_gps.any():
                slow = np.median(confidence[rows][by_gps]) < GPS_CONFIDENCE / _SLOW_GPS_S
                yield subject, start, "slower GPS" if slow else "GPS each second", samples[by_gps]


def _each_second(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The channels and the speed. Vibration of the mount and the engine averages away."""
    _, firsts, counts = np.unique(samples[:, 0], return_index=True, return_counts=True)
    means = np.add.reduceat(samples[:, 1:], firsts) / counts[:, None]
    return means[:, 1:], means[:, 0]


def _statistics(signals: np.ndarray, speed: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """Percentiles, so that nothing grows with the drive's length. None is of speed itself."""
    smooth = [np.convolve(channel, _SMOOTHING, "same") for channel in signals.T]
    forward, sideways, turning = smooth[0], np.abs(smooth[1]), np.abs(smooth[2])
    jerk, sideways_jerk = np.abs(np.gradient(smooth[0])), np.abs(np.gradient(smooth[1]))
    found = [
        _percentiles(forward[moving], 2, 10, 25, 75, 90, 98),
        _percentiles(sideways[moving], 50, 75, 90, 98),
        _percentiles(turning[moving], 50, 90, 98),
        _percentiles(jerk[moving], 25, 50, 75, 95),
        _percentiles(sideways_jerk[moving], 50, 90),
    ]
    for channel in (0, 1):
        unsteadiness = np.abs(signals[:, channel] - smooth[channel])
        found.append(_percentiles(unsteadiness[moving], 25, 50, 75, 90))
    for low, high in SPEED_BANDS_MPS:
        band = (speed >= low) & (speed < high)
        found += [
            _percentiles(forward[band], 5, 95),
            _percentiles(sideways[band], 95),
            _percentiles(jerk[band], 75),
        ]
    statistics = np.concatenate(found)
    # The root brings their long upper tails near to a bell's.
    return (np.sign(statistics) * np.sqrt(np.abs(statistics))).astype(np.float32)


def _percentiles(values: np.ndarray, *percents: int) -> np.ndarray:
    if len(values) < _MIN_SAMPLES:
        return np.full(len(percents), np.nan)
    return np.sort(values)[np.array(percents) * len(values) // 100]


def _windows(signals: np.ndarray) -> np.ndarray:
    """Spread evenly over the drive. One too short for a window repeats."""
    count = min(-(-len(signals) // WINDOW_S), MAX_WINDOWS)
    firsts = np.linspace(0, max(len(signals) - WINDOW_S, 0), count, dtype=int)
    rows = (firsts[:, None] + np.arange(WINDOW_S)) % len(signals)
    return signals[rows].clip(-20, 20).transpose(0, 2, 1).astype(np.float16)
