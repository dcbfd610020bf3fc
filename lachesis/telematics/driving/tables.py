"""The columns of what `driving` gives."""

import polars as pl

from lachesis.fixes import TIME

# In the vehicle's frame, evenly sampled within a recording: from sensors, or else from dense GPS.
MOTION = pl.Schema(
    {
        "subject": pl.String(),
        "time": TIME,
        "longitudinal": pl.Float32(),  # m/s², forward
        "lateral": pl.Float32(),  # m/s², left
        "yaw_rate": pl.Float32(),  # rad/s, left
        "speed_mps": pl.Float32(),  # null without GPS
        "confidence": pl.Float32(),
        "from_sensors": pl.Boolean(),
        # The rest are null without sensors.
        "jolt": pl.Float32(),  # m/s²: the farthest that any sample's strength was from gravity's
        "tilt_rate": pl.Float32(),  # rad/s: the phone's turning that cannot be the vehicle's
        "steady": pl.Boolean(),  # false while the phone is moved: the signals are then GPS's, or 0
    }
)

# One row for each stretch in which the phone kept its place, and was aligned afresh.
MOUNTS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "confidence": pl.Float64(),
        "reason": pl.String(),
    }
)

# `lon` and `lat` are null without GPS.
EVENTS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "event": pl.String(),  # one of `labels.EVENTS`
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "peak": pl.Float64(),
        "confidence": pl.Float64(),
        "source": pl.String(),  # label, rules or model
        "reason": pl.String(),
    }
)

# One row for each trip by car. `geometry` is null without GPS.
DRIVES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "reason": pl.String(),
        "geometry": pl.Binary(),
    }
)
