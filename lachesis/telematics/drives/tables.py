"""The columns of what `drives` gives."""

import polars as pl

from lachesis.tables.fixes import TIME

# One row for each trip by car. `geometry` is null without GPS.
DRIVES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "reason": pl.String(),
        "train_sign": pl.String(),  # why it may have been by train: mode, speed, line or null
        "geometry": pl.Binary(),
    }
)
