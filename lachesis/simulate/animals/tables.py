"""The tables of the comparison of stop detectors."""

import polars as pl

# The `detector` that calls every fix a stop.
BASELINE = "Everything a stop"

# A row for the baseline, and two for each detector. No row was tuned on what it is scored on.
SCORES = pl.Schema(
    {
        "subject": pl.String(),
        "detector": pl.String(),
        "tuned": pl.Boolean(),  # or else with its defaults
        "simulated": pl.Boolean(),  # scored on a generated track, for want of labels
        "stop_accuracy": pl.Float64(),
        "move_accuracy": pl.Float64(),
        "accuracy": pl.Float64(),
        "recommended": pl.Boolean(),
        "analysis": pl.String(),
        "params": pl.String(),  # a JSON object, for that analysis
    }
)

# The generator as fitted to each subject, or the `problem` that kept it from being.
MOVEMENT = pl.Schema(
    {
        "subject": pl.String(),
        "interval_s": pl.Float64(),
        "stop_step_m": pl.Float64(),  # medians
        "move_step_m": pl.Float64(),
        "stop_turn_deg": pl.Float64(),
        "move_turn_deg": pl.Float64(),
        "leave_chance": pl.Float64(),
        "radius_m": pl.Float64(),
        "problem": pl.String(),
    }
)

# Histograms of recorded and generated steps and turns.
LIKENESS = pl.Schema(
    {
        "subject": pl.String(),
        "measure": pl.String(),  # step_m or turn_deg
        "low": pl.Float64(),  # a bin runs from here to the next row's
        "recorded_share": pl.Float64(),
        "generated_share": pl.Float64(),
    }
)
