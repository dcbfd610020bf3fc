"""The columns of what `modes` and its steps give."""

import numpy as np
import polars as pl

from lachesis.tables.fixes import TIME
from lachesis.tables.labels import MODES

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

# What `features.describe` gives.
FEATURES = (
    *("distance_m", "duration_s", "spacing_s", "mean_mps", "lower_mps", "median_mps", "upper_mps"),
    *("usual_mps", "cruise_mps", "slow_mps", "typical_mps", "top_mps", "speed_range", "halted"),
    *("walking", "crawling", "tunnels", "halts_per_km", "hop_m", "metro_hops", "surge"),
    *("hard_surges", "wavering", "coasting", "cornering", "unevenness", "directness", "bend_deg"),
    *("riding_bend_deg", "straights", "corners"),
)
_LOG_ODDS = pl.Array(pl.Float64, len(MODES))
_WEIGHED = {
    **STRETCHES,
    # A row is a stretch or a label. Only labels have these two, and no labels overlap.
    "label": pl.String(),
    "reason": pl.String(),
    "is_open": pl.Boolean(),  # a stretch that no label covers
    "sensed_s": pl.Float64(),
    "odds": _LOG_ODDS,
    "route_odds": _LOG_ODDS,  # what the subject's labels on the same route add
}
# `odds` are the rules'. `cubes` are the places that it rode through.
EVIDENCE = pl.Schema(
    {**_WEIGHED, **dict.fromkeys(FEATURES, pl.Float64()), "cubes": pl.List(pl.Int64)}
)
# `odds` are those of the model of GPS, where it `is_learned`.
ODDS = pl.Schema({**_WEIGHED, "walking": pl.Float64(), "is_learned": pl.Boolean()})

# The phone's signals in the middle of a label, as float32.
CLIPS = pl.Schema({"subject": pl.String(), "start": TIME, "signals": pl.Binary()})

MODEL, SENSOR_MODEL = "mode", "sensor_mode"

# Whether a span has enough GPS to learn from.
IS_TRACKED = pl.col("duration_s") >= 40
IS_EXAMPLE = IS_TRACKED & pl.col("label").is_not_null()


def odds_column(odds: np.ndarray) -> pl.Series:
    return pl.Series(odds, dtype=_LOG_ODDS)


def numbered(modes: pl.Series) -> np.ndarray:
    """Each one's place in `MODES`, or -1."""
    places = modes.replace_strict(MODES, range(len(MODES)), default=-1, return_dtype=pl.Int64)
    return places.cast(pl.Int64).to_numpy()
