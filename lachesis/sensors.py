"""The table of motion sensors' samples, which goes beside the table of fixes."""

import polars as pl

from lachesis.fixes import TIME

# The name by which analyses take it.
SENSORS = "sensors"

# Arranged like tracks: each subject's rows together, in time order, with no time repeated. The rate
# is the recording's own and may be uneven. The axes are the device's, and right-handed.
SAMPLES = pl.Schema(
    {
        "subject": pl.Categorical(),
        "time": TIME,
        # m/s², with gravity: a device at rest reads +9.81 along the axis that points up.
        "ax": pl.Float32(),
        "ay": pl.Float32(),
        "az": pl.Float32(),
        # rad/s, anticlockwise about each axis. Null where there was no gyroscope.
        "gx": pl.Float32(),
        "gy": pl.Float32(),
        "gz": pl.Float32(),
        # The vehicle's own signals, where they were recorded too. Otherwise null.
        "car_longitudinal": pl.Float32(),  # m/s², forward
        "car_lateral": pl.Float32(),  # m/s², left
    }
)


def complete(samples: pl.DataFrame) -> pl.DataFrame:
    """The columns of `SAMPLES` in order, with nulls for those that were not recorded."""
    return samples.select(
        (pl.col(name).cast(dtype) if name in samples else pl.lit(None, dtype).alias(name))
        for name, dtype in SAMPLES.items()
    )
