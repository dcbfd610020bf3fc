"""The columns of what `driving` gives."""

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
        "train_sign": pl.String(),  # why it may have been by train: mode, speed, line or null
        "geometry": pl.Binary(),
    }
)

# The prefix of the tables that describe the learned model of events.
MODEL = "event"

_SPAN = {"subject": pl.String(), "start": TIME, "end": TIME}
_PLACE = {"lon": pl.Float64(), "lat": pl.Float64()}

# One row for each of `DRIVES`. What its data could not show is null, and `note` says why.
DRIVE_PROFILES = pl.Schema(
    {
        **_SPAN,
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "basis": pl.String(),  # sensors, dense GPS or sparse GPS
        "events_per_100km": pl.Float64(),
        "brakes": pl.Int64(),
        "accelerations": pl.Int64(),
        "turns": pl.Int64(),
        "phone_handlings": pl.Int64(),
        "crashes": pl.Int64(),
        "smoothness": pl.Float64(),  # the share of `watched_s` with only gentle forces
        "night_s": pl.Float64(),
        "top_speed_mps": pl.Float64(),
        "speeding_s": pl.Float64(),
        "limit_known_s": pl.Float64(),
        "overtime_s": pl.Float64(),
        # The distance and the moving time over which events could have been seen.
        "watched_m": pl.Float64(),
        "watched_s": pl.Float64(),
        "note": pl.String(),
    }
)

# One row for each spell above the limit, placed where it was farthest above.
SPEEDING = pl.Schema({**_SPAN, **_PLACE, "top_speed_mps": pl.Float64(), "limit_mps": pl.Float64()})

# `warning` is driving_hours or stop_after_jolt.
WARNINGS = pl.Schema({**_SPAN, "warning": pl.String(), **_PLACE, "reason": pl.String()})

OF_DRIVING = {"drive_profiles": DRIVE_PROFILES, "speeding": SPEEDING, "warnings": WARNINGS}

# One row for each subject with a drive. Passenger trips count only in their own column.
PROFILES = pl.Schema(
    {
        "subject": pl.String(),
        "drives": pl.Int64(),
        "passenger_trips": pl.Int64(),
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "events_per_100km": pl.Float64(),
        "brakes_per_100km": pl.Float64(),
        "accelerations_per_100km": pl.Float64(),
        "turns_per_100km": pl.Float64(),
        "phone_handlings_per_100km": pl.Float64(),
        "crashes": pl.Int64(),
        "smoothness": pl.Float64(),
        "night_share": pl.Float64(),
        "speeding_share": pl.Float64(),  # of the time with a known limit
        "top_speed_mps": pl.Float64(),
        "overtime_s": pl.Float64(),
        "note": pl.String(),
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
