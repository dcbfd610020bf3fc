"""The columns of what `modes` gives."""

import polars as pl

from lachesis.tables.fixes import TIME

# A subject's legs never overlap. `geometry` is null where sensors recorded and GPS did not.
LEGS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "mode": pl.String(),  # one of `labels.MODES`, or unknown
        "confidence": pl.Float64(),
        "source": pl.String(),  # label, rules, gps model or sensor model
        "reason": pl.String(),
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "geometry": pl.Binary(),
    }
)

# Shares are of each subject's own total.
SPLIT = pl.Schema(
    {
        "subject": pl.String(),
        "mode": pl.String(),
        "legs": pl.Int64(),
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "share_of_distance": pl.Float64(),
        "share_of_time": pl.Float64(),
    }
)

SPANS = pl.Schema({"subject": pl.String(), "start": TIME, "end": TIME})

# Fixes, thinned to a few seconds apart.
WAYPOINTS = pl.Schema(
    {"subject": pl.String(), "time": TIME, "lon": pl.Float64(), "lat": pl.Float64()}
)

# How a phone moved in each few seconds, whichever way up it was.
SHAKES = pl.Schema(
    {
        **SPANS,
        "shake": pl.Float32(),  # m/s²: the spread of the acceleration's size
        "rhythm": pl.Float32(),  # the share of that which is at the pace of footsteps, or NaN
        "swerve": pl.Float32(),  # m/s²: slow, level acceleration, as from braking or a bend
    }
)

# Spans of one gait, found without labels. `gait` is one of `cutting.GAITS`.
STRETCHES = pl.Schema({**SPANS, "gait": pl.String()})

MODEL, SENSOR_MODEL = "mode", "sensor_mode"
