"""The columns of the tables about activities. A stop is named by its `subject` and `start`."""

from enum import StrEnum

import polars as pl

from lachesis.tables.fixes import TIME

# The activity of a stop that nothing explains.
UNKNOWN = "unknown"
# The activity of a category whose POIs count for nothing.
IGNORE = "ignore"


class Basis(StrEnum):
    """What a stop's activity rests on: the values of `source`."""

    PERSON = "person"
    MODEL = "model"
    POIS = "pois"
    NONE = "none"


# What people entered.

# Only `poi`, `category` and `geometry` are never null.
POIS = pl.Schema(
    {
        "poi": pl.String(),  # an id
        "name": pl.String(),
        "category": pl.String(),
        "geometry": pl.Binary(),  # WKB of any type, in degrees, as `check_geometry` gives it
        "season": pl.String(),  # such as "Nov-Apr" or "winter"; see `check_season`
        "hours": pl.String(),  # OpenStreetMap's opening_hours, on the local clock
        "valid_from": pl.Date(),  # the first and the last local day on which it is there
        "valid_until": pl.Date(),
        "confirmed": pl.Boolean(),  # a person's label for the stops inside it, which beats a model
    }
)

# Letter case and underscores in a category do not matter. One with no row is looked up in the
# starter sets, or else is its own activity. The activity `IGNORE` leaves its POIs out.
CATEGORIES = pl.Schema({"category": pl.String(), "activity": pl.String()})

# What a person found or decided. With no `end`, it applies to the stop that covers `time`. With
# one, it applies to the stops that lie mostly inside the interval, or else to that same stop.
CHECKS = pl.Schema({"subject": pl.String(), "time": TIME, "end": TIME, "activity": pl.String()})

# What the `activities` analysis gives.

# The part of a stop that belongs to one episode, or a brief visit, which has no `stop_start`.
# From `lon` on, the columns describe the whole episode.
SPELLS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "stop_start": TIME,
        "episode": pl.Int64(),
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "episode_s": pl.Float64(),  # at the spot
        "night_s": pl.Float64(),
        "nights": pl.Int64(),
        "returns": pl.Int64(),
        "arrival_hour": pl.Float64(),  # by the sun, with noon at 12
        "came_from_m": pl.Float64(),  # the median distance on the day before, if that was seen
        "rival_s": pl.Float64(),  # the longest other episode close by, within a day
    }
)

# A row for each stop. Checks, and a model learned from them, can do two things more: divide a stop
# where its activity changes, and add a row for a brief visit to an episode's spot.
ACTIVITIES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "activity": pl.String(),
        "share": pl.Float64(),  # 1 for a person's label, and null for `UNKNOWN`
        "alternatives": pl.String(),  # the other close activities, joined by ", ", or null
        "source": pl.String(),  # a `Basis`
        "reason": pl.String(),
        "reach_m": pl.Float64(),
        "episode": pl.Int64(),  # a number within the subject; repeat stops at a spot share one
        "duration_s": pl.Float64(),
        "stop_start": TIME,  # the `start` under which scores and evidence are listed
    }
)

# The inverse-square model: a row for each stop and each activity that has a POI in reach.
SCORES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "activity": pl.String(),
        "rank": pl.Int64(),
        "share": pl.Float64(),
        "pois": pl.Int64(),
        "nearest_m": pl.Float64(),
    }
)

# A row for each stop and each POI that counted. A stop's shares add up to 1.
EVIDENCE = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "poi": pl.String(),
        "name": pl.String(),
        "category": pl.String(),
        "activity": pl.String(),
        "distance_m": pl.Float64(),
        "nearest_lon": pl.Float64(),  # the POI's nearest point, or the stop if that is inside it
        "nearest_lat": pl.Float64(),
        "share": pl.Float64(),
    }
)

# Time at stops. Shares add up to 1 for each subject, season and light.
BUDGETS = pl.Schema(
    {
        "subject": pl.String(),
        "season": pl.String(),  # spring, summer, autumn or winter, in the stop's hemisphere
        "light": pl.String(),  # day or night, by the sun
        "activity": pl.String(),
        "duration_s": pl.Float64(),
        "share": pl.Float64(),
    }
)

# A row for each run of stops with one activity.
SEQUENCES = pl.Schema(
    {
        "subject": pl.String(),
        "step": pl.Int64(),  # counts from 1 in each subject
        "start": TIME,
        "end": TIME,
        "activity": pl.String(),
        "stops": pl.Int64(),
        "duration_s": pl.Float64(),  # at the stops, without the moves between them
    }
)

UNMATCHED_CHECKS = pl.Schema({**CHECKS, "reason": pl.String()})

# The prefix of the learned model's tables; see `lachesis.analyses.models`.
MODEL = "activity"
WEIGHTS = pl.Schema({"activity": pl.String(), "feature": pl.String(), "weight": pl.Float64()})

# What the `sites` analysis gives.

# A row for each destination, the most used first.
SITES = pl.Schema(
    {
        "name": pl.String(),  # short and unique, for a GPS unit
        "description": pl.String(),  # which shows this beside it
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "rank": pl.Int64(),
        "destination": pl.Int64(),
        "radius_m": pl.Float64(),
        "total_s": pl.Float64(),
        "visits": pl.Int64(),
        "visitors": pl.Int64(),  # `site_users` says who they are
        "encounters": pl.Int64(),
        "first_visit": TIME,
        "last_visit": TIME,
        "labelled": pl.Boolean(),  # a POI is there; `poi` and `category` are the nearest one's
        "poi": pl.String(),
        "category": pl.String(),
        "checked": pl.Boolean(),  # a check applies to a visit; `activity` is the latest one's
        "activity": pl.String(),
    }
)

# Who uses each site. `rank` and `share` are among that subject's own sites.
SITE_USERS = pl.Schema(
    {
        "destination": pl.Int64(),
        "subject": pl.String(),
        "rank": pl.Int64(),
        "share": pl.Float64(),
        "total_s": pl.Float64(),
        "visits": pl.Int64(),
    }
)

# Two subjects at one destination at once: a row for each of them, with the same `encounter`.
ENCOUNTERS = pl.Schema(
    {
        "encounter": pl.Int64(),
        "subject": pl.String(),
        "destination": pl.Int64(),
        "start": TIME,
        "end": TIME,
        "duration_s": pl.Float64(),
    }
)
