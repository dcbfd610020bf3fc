"""The columns of what `motion` and `car-signals` give."""

import polars as pl

from lachesis.tables.fixes import TIME

AXES = ("longitudinal", "lateral")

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
        "speed_is_dense": pl.Boolean(),  # known every few seconds, and not just every minute or so
        "jolt": pl.Float32(),  # m/s²: the farthest that any sample's strength was from gravity's
        "tilt_rate": pl.Float32(),  # rad/s: the phone's turning that cannot be the vehicle's
        "steady": pl.Boolean(),  # false while the phone is moved: the signals are then GPS's, or 0
        "restored": pl.Boolean(),  # lasting forces are estimates: the phone had filtered them out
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

# What the car's own sensors would have read, five times a second, in m/s² forward and left.
CAR_SIGNALS = pl.Schema(
    {name: MOTION[name] for name in ("subject", "time", "longitudinal", "lateral")}
)
CAR_SCORECARD = pl.Schema(
    {
        "method": pl.String(),
        "longitudinal_correlation": pl.Float64(),
        "lateral_correlation": pl.Float64(),
        "error_mps2": pl.Float64(),
        "in_use": pl.Boolean(),
    }
)
