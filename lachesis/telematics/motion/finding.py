"""A vehicle's motion along its own axes: from sensors where there are any, else from dense GPS."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lachesis.tables.fixes import REQUIRED
from lachesis.telematics.motion.alignment import align
from lachesis.telematics.motion.gps import Course
from lachesis.telematics.motion.mounts import find_mounts, tilt_rate
from lachesis.telematics.motion.recordings import Recording, recordings
from lachesis.telematics.motion.tables import MOTION, MOUNTS
from lachesis.telematics.series import Array, by_subject, covered, times_of, unbroken

# Dense GPS gives motion within `_NEAR_S` of any moment at this speed.
VEHICLE_MPS = 4.0
_NEAR_S = 300
# The confidence of motion from a fix every second. It falls as fixes thin out.
GPS_CONFIDENCE = 0.6
# A few missing fixes do not break a recording.
_DROPOUT_S = 12


def find_motion(
    fixes: pl.DataFrame, sensors: pl.DataFrame, alignment: str = "tracked"
) -> dict[str, pl.DataFrame]:
    """The tables `motion` and `mounts`, from arranged fixes and samples. Either may be empty."""
    tracks, samples = by_subject(fixes), by_subject(sensors)
    motion, mounts = [MOTION.to_frame()], [MOUNTS.to_frame()]
    for subject in sorted({*tracks, *samples}):
        course = Course.of(tracks.get(subject, REQUIRED.to_frame()))
        pieces, spans = [], []
        for recording in recordings(samples[subject]) if subject in samples else ():
            piece, found = _from_sensors(subject, recording, course, alignment)
            pieces.append(piece)
            mounts.append(found)
            spans.append(recording.seconds[[0, -1]])
        pieces += _from_gps(subject, course, np.reshape(spans, (-1, 2)))
        motion += sorted(pieces, key=lambda piece: piece["time"].to_physical()[0])
    return {"motion": pl.concat(motion, rechunk=False), "mounts": pl.concat(mounts)}


def _from_sensors(
    subject: str, recording: Recording, course: Course, alignment: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """While the phone is being moved, GPS stands in for it if it can."""
    if recording.speed is not None and course.at(recording.seconds).dense.mean() < 0.5:
        course = Course.of_speeds(recording.seconds, recording.speed)
    gps, tilting = course.at(recording.seconds), tilt_rate(recording)
    acceleration, yaw_rate, speed = gps.acceleration, np.nan_to_num(gps.yaw_rate), gps.speed
    confidence, (steady, restored) = np.zeros(len(recording)), np.zeros((2, len(recording)), bool)
    mounts = []
    for rows in find_mounts(recording, tilting):
        aligned = align(recording[rows], course, alignment)
        acceleration[rows], yaw_rate[rows] = aligned.acceleration, aligned.yaw_rate
        speed[rows] = np.where(np.isnan(aligned.speed), speed[rows], aligned.speed)
        confidence[rows], steady[rows], restored[rows] = aligned.confidence, True, aligned.restored
        span = times_of(recording.seconds[rows][[0, -1]])
        mounts.append((subject, *span, aligned.confidence.mean(), " ".join(aligned.notes)))
    sensed = {
        "speed_is_dense": gps.dense,
        "jolt": recording.jolt,
        "tilt_rate": tilting,
        "steady": steady,
        "restored": restored,
    }
    motion = _table(subject, recording.seconds, acceleration, yaw_rate, speed, confidence, sensed)
    return motion, pl.DataFrame(mounts, MOUNTS, orient="row")


def _from_gps(subject: str, course: Course, sensed: Array) -> Iterator[pl.DataFrame]:
    fast = course.seconds[course.dense & (course.speed > VEHICLE_MPS)]
    wanted = course.dense & covered(course.seconds, fast - _NEAR_S, fast + _NEAR_S)
    course = Course(*(values[wanted] for values in vars(course).values()))
    grids = [
        np.arange(course.seconds[rows.start], course.seconds[rows.stop - 1] + 1e-3)
        for rows in unbroken(course.seconds, _DROPOUT_S)
    ]
    seconds = np.concatenate([np.empty(0), *grids]).clip(max=course.seconds.max(initial=-np.inf))
    seconds = seconds[~covered(seconds, sensed[:, 0] - 1, sensed[:, 1] + 1)]
    for between in np.split(seconds, seconds.searchsorted(sensed[:, 0])):
        if len(between):
            gps = course.at(between)
            confidence = GPS_CONFIDENCE / np.maximum(gps.interval_s, 1)
            yield _table(
                subject, between, gps.acceleration, gps.yaw_rate, gps.speed, confidence, {}
            )


def _table(
    subject: str,
    seconds: Array,
    acceleration: Array,
    yaw_rate: Array,
    speed: Array,
    confidence: Array,
    sensed: dict[str, Array],
) -> pl.DataFrame:
    signals = {
        "time": times_of(seconds),
        "longitudinal": acceleration.real,
        "lateral": acceleration.imag,
        "yaw_rate": yaw_rate,
        "speed_mps": speed,
        "confidence": confidence,
    }
    table = pl.DataFrame(signals | sensed, nan_to_null=True)
    constants = {"subject": subject, "from_sensors": bool(sensed)}
    return table.select(
        (pl.col(name) if name in table else pl.lit(constants.get(name))).cast(dtype).alias(name)
        for name, dtype in MOTION.items()
    )
