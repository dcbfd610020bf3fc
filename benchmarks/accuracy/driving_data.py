"""The real recordings that the driving benchmarks use, as Lachesis's tables."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.transform import Rotation

from lachesis.simulate.drives import ORIGIN, START
from lachesis.simulate.plane import to_fixes
from lachesis.tables.labels import LABELS
from lachesis.tables.sensors import complete
from lachesis.telematics.series import times_of

FORCE, SPIN = ["ax", "ay", "az"], ["gx", "gy", "gz"]
# Lane changes and gentle manoeuvres are labelled too. They need not be found, and are not strays.
FERREIRA_EVENTS = {
    "brake": "brake",
    "accelerate": "acceleration",
    "turn_left": "left_turn",
    "turn_right": "right_turn",
}


def clock(seconds: pl.Series) -> pl.Series:
    return times_of(START.timestamp() + seconds.to_numpy().astype(float).round(3))


def rotated(samples: pl.DataFrame, rotation: Rotation) -> pl.DataFrame:
    for names in FORCE, SPIN:
        turned = rotation.apply(samples.select(names).to_numpy(writable=True))
        samples = samples.with_columns(pl.DataFrame(turned, names, orient="row").fill_nan(None))
    return complete(samples)


def as_samples(table: pl.DataFrame, subject: pl.Expr) -> pl.DataFrame:
    return complete(table.with_columns(subject=subject, time=clock(table["t"])))


def bmw(data: Path) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Fixes, samples and the car's own signals. Positions are reckoned from speed and course."""
    phone = pl.read_parquet(data / "sensors/alignment/bmw_phone.parquet")
    seconds, speed, course = phone.select("t", "gps_speed", "gps_course").to_numpy().T.astype(float)
    steps = speed * np.diff(seconds, prepend=0) * 1j * np.exp(-1j * np.radians(course))
    fixes = to_fixes("bmw", seconds, steps.cumsum(), ORIGIN)
    fixes = fixes.with_columns(time=clock(phone["t"]), speed_mps=speed).gather_every(10)
    car = pl.read_parquet(data / "sensors/alignment/bmw_can.parquet")
    car = car.select(time=clock(car["t"]), longitudinal="a_lon", lateral=-pl.col("a_lat"))
    return fixes, as_samples(phone, pl.lit("bmw")), car


def ferreira(data: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Samples and labels, with each trip as a subject."""
    samples = pl.read_parquet(data / "sensors/events/ferreira_imu.parquet").sort("trip", "t")
    labels = pl.read_parquet(data / "sensors/events/ferreira_labels.parquet").sort("trip", "start")
    labels = labels.select(
        subject="trip",
        start=clock(labels["start"]),
        end=clock(labels["end"]),
        value=pl.col("label").replace_strict(FERREIRA_EVENTS, default="none"),
    )
    return as_samples(samples, pl.col("trip")), labels.cast(LABELS)
