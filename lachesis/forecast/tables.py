"""The columns of what a look-ahead model gives."""

from enum import StrEnum

import polars as pl

from lachesis.tables.fixes import TIME

ANALYSIS = "look-ahead"
# The share of real positions that a predicted region should hold.
COVERAGE = 0.9
MAX_HORIZON_S = 7 * 86_400.0


class MethodName(StrEnum):
    STAYING_PUT = "Staying put"
    ROLLING_AVERAGE = "Rolling average of three"
    CONSTANT_VELOCITY = "Constant velocity"
    PLAIN_LSTM = "Plain LSTM"
    ROAD_LSTM = "Road-learning LSTM"


_POSITION = {"subject": pl.String(), "time": TIME, "lon": pl.Float64(), "lat": pl.Float64()}
# An ellipse about a predicted position: its half axes, and the bearing of the longer one.
REGION = pl.Schema({"major_m": pl.Float64(), "minor_m": pl.Float64(), "bearing_deg": pl.Float64()})

# `time` is that of the fix from which the prediction was made, at `from_lon` and `from_lat`. The
# last two are null unless a later fix came when the prediction was due.
PREDICTIONS = pl.Schema(
    {
        **_POSITION,
        **REGION,
        "from_lon": pl.Float64(),
        "from_lat": pl.Float64(),
        "error_m": pl.Float64(),
        "in_region": pl.Boolean(),
    }
)
PATHS = pl.Schema({**_POSITION, "lead_s": pl.Float64(), **REGION})
# Real fixes, beside what was expected `lead_s` earlier.
SURPRISES = pl.Schema(
    {
        **_POSITION,
        "lead_s": pl.Float64(),
        "expected_lon": pl.Float64(),
        "expected_lat": pl.Float64(),
        **REGION,
        "error_m": pl.Float64(),
        "surprise": pl.Float64(),
    }
)

# `relative_error` is the mean error ÷ that of staying put. Only the method in use has `coverage`.
SCORECARD = pl.Schema(
    {
        "method": pl.String(),
        "in_use": pl.Boolean(),
        "predictions": pl.Int64(),
        "mean_error_m": pl.Float64(),
        "median_error_m": pl.Float64(),
        "relative_error": pl.Float64(),
        "coverage": pl.Float64(),
    }
)
LEARNING_CURVE = pl.Schema(
    {
        "method": pl.String(),
        "training_fixes": pl.Int64(),
        "training_subjects": pl.Int64(),
        "mean_error_m": pl.Float64(),
        "relative_error": pl.Float64(),
    }
)
# One row. `note` says why this method is in use, and how it was tested.
SUMMARY = pl.Schema(
    {
        "method": pl.String(),
        "horizon_s": pl.Float64(),
        "reach_s": pl.Float64(),
        "training_fixes": pl.Int64(),
        "training_subjects": pl.Int64(),
        "trained_until": TIME,
        "test_from": TIME,
        "note": pl.String(),
    }
)
