"""The table of motion sensors' samples, which goes beside the table of fixes."""

import numpy as np
import polars as pl

from lachesis.tables.fixes import TIME
from lachesis.tables.tracks import bounds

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
        # Where a recording has a speed but no positions, so that no fix can carry it.
        "speed_mps": pl.Float32(),
        "mode": pl.Categorical(),  # of transport, where the file states it
    }
)

# Where two devices of one subject recorded at once, each stretch this long is one device's alone.
TURN_US = 5_000_000
_SLICE_ROWS = 200_000


def complete(samples: pl.DataFrame) -> pl.DataFrame:
    """The columns of `SAMPLES` in order, with nulls for those that were not recorded."""
    return samples.select(
        (pl.col(name).cast(dtype) if name in samples else pl.lit(None, dtype).alias(name))
        for name, dtype in SAMPLES.items()
    )


def arrange_samples(samples: pl.DataFrame) -> pl.DataFrame:
    """Put samples in order, keeping the first of each time. Rows already in order are not copied.

    Two devices lie at different angles, so their samples must not alternate. Where a subject's
    overlap, the `device` that is first by name counts.
    """
    if samples.is_empty():
        return SAMPLES.to_frame()
    # Slice by slice, or the checks would take more memory than the samples.
    slices = [samples[at : at + _SLICE_ROWS + 1] for at in range(0, len(samples), _SLICE_ROWS)]
    if "device" in samples:
        pairs = pl.concat(each["subject", "device"].unique() for each in slices).unique()
        if pairs["subject"].is_duplicated().any():
            device, turn = pl.col("device"), pl.col("time").to_physical() // TURN_US
            return _sorted(samples.filter(device == device.min().over("subject", turn)))
    return complete(samples) if all(map(_is_in_order, slices)) else _sorted(samples)


def _is_in_order(samples: pl.DataFrame) -> bool:
    starts = bounds(samples)
    stalls = np.diff(samples["time"].to_physical().to_numpy()) <= 0
    stalls[starts[1:-1] - 1] = False
    return not stalls.any() and samples["subject"].gather(starts[:-1]).cast(pl.String).is_sorted()


def _sorted(samples: pl.DataFrame) -> pl.DataFrame:
    keys = samples.select("subject", "time").with_row_index()
    keys = keys.sort("subject", "time", maintain_order=True)
    is_new = pl.any_horizontal(
        pl.col(name).ne_missing(pl.col(name).shift()) for name in ("subject", "time")
    )
    return complete(samples[keys.filter(is_new)["index"]])
