"""The columns of what `driving` and `driving-profile` give."""

import polars as pl

from lachesis.tables.fixes import TIME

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
