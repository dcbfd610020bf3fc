"""The columns of the tables about places and trips, which `docs/methods/places.md` explains."""

from enum import StrEnum

import polars as pl

from lachesis.tables.fixes import TIME


class Role(StrEnum):
    HOME = "home"
    WORK = "work"


# What people entered. `geometry` is a WKB polygon or multipolygon in degrees.
PLACES = pl.Schema({"place": pl.String(), "name": pl.String(), "geometry": pl.Binary()})

# Only `subject`, `place`, `name` and `role` may be null.
DESTINATIONS = pl.Schema(
    {
        "destination": pl.Int64(),
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "subject": pl.String(),
        "place": pl.String(),
        "name": pl.String(),
        "radius_m": pl.Float64(),
        "visits": pl.Int64(),
        "visitors": pl.Int64(),
        "total_s": pl.Float64(),
        "typical_s": pl.Float64(),
        "first_visit": TIME,
        "last_visit": TIME,
        "night_share": pl.Float64(),
        "role": pl.String(),
        "rank": pl.Int64(),
        "timezone": pl.String(),
    }
)

VISITS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "destination": pl.Int64(),
    }
)

VISITORS = pl.Schema(
    {
        "destination": pl.Int64(),
        "subject": pl.String(),
        "visits": pl.Int64(),
        "total_s": pl.Float64(),
        "first_visit": TIME,
        "last_visit": TIME,
        "role": pl.String(),
    }
)

# Hour 0 begins on Monday at midnight, local time.
HOURS = pl.Schema(
    {"destination": pl.Int64(), "hour_of_week": pl.Int64(), "duration_s": pl.Float64()}
)

# A cluster has the id of its earliest destination. `parent` is its cluster at the next scale.
LEVELS = pl.Schema(
    {
        "scale_m": pl.Float64(),
        "cluster": pl.Int64(),
        "parent": pl.Int64(),
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "subject": pl.String(),
        "radius_m": pl.Float64(),
        "destinations": pl.Int64(),
        "visits": pl.Int64(),
        "total_s": pl.Float64(),
    }
)

# Trips before they know their destinations. The stay at each end is named by its start.
MOVES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "from_stay": TIME,
        "to_stay": TIME,
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "speed_mps": pl.Float64(),
        "open_start": pl.Boolean(),
        "open_end": pl.Boolean(),
        "geometry": pl.Binary(),
    }
)

# Only `origin`, `destination` and `path` may be null.
TRIPS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "origin": pl.Int64(),
        "destination": pl.Int64(),
        "path": pl.Int64(),
        "distance_m": pl.Float64(),
        "duration_s": pl.Float64(),
        "speed_mps": pl.Float64(),
        "open_start": pl.Boolean(),
        "open_end": pl.Boolean(),
        "geometry": pl.Binary(),
    }
)

PATHS = pl.Schema(
    {
        "path": pl.Int64(),
        "origin": pl.Int64(),
        "destination": pl.Int64(),
        "trips": pl.Int64(),
        "share": pl.Float64(),
        "typical_s": pl.Float64(),
        "distance_m": pl.Float64(),
        "geometry": pl.Binary(),
    }
)

FLOWS = pl.Schema(
    {
        "origin": pl.Int64(),
        "destination": pl.Int64(),
        "trips": pl.Int64(),
        "subjects": pl.Int64(),
        "typical_s": pl.Float64(),
        "distance_m": pl.Float64(),
        "geometry": pl.Binary(),
    }
)

COVERAGE = pl.Schema(
    {
        "subject": pl.String(),
        "first": TIME,
        "last": TIME,
        "days": pl.Int64(),
        "fixes_used": pl.Int64(),
        "timezone": pl.String(),
    }
)

# Only the median trip, the radius and the entropy may be null.
SUMMARY = pl.Schema(
    {
        "subject": pl.String(),
        "days": pl.Int64(),
        "fixes_used": pl.Int64(),
        "stays": pl.Int64(),
        "destinations": pl.Int64(),
        "trips": pl.Int64(),
        "distance_m": pl.Float64(),
        "radius_of_gyration_m": pl.Float64(),
        "entropy_bits": pl.Float64(),
        "trips_per_day": pl.Float64(),
        "distance_per_day_m": pl.Float64(),
        "median_trip_m": pl.Float64(),
        "open_trips": pl.Int64(),
        "stay_time_s": pl.Float64(),
        "travel_time_s": pl.Float64(),
        "first": TIME,
        "last": TIME,
    }
)
