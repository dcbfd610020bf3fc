"""The columns of what `driver` and its steps give."""

import polars as pl

from lachesis.tables.fixes import TIME

# To be shown wherever labels are.
STYLE_LIMIT = (
    "Style can reflect the car, the phone, its mount or the route rather than the person. A lift "
    "from someone who drives alike is missed, and driving another car can look like a lift."
)

# One row for each drive. A score runs from 0 (driver) to 1 (passenger), and is null with no vote.
ROLES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "role": pl.String(),  # driver, passenger or unknown
        "passenger_score": pl.Float64(),
        "confidence": pl.Float64(),  # null where the role is unknown
        "source": pl.String(),  # label, context, style or combined; null with no vote
        "reason": pl.String(),
        # What the methods say without this drive's own correction, as do the votes after it.
        "inferred_role": pl.String(),
        "context_score": pl.Float64(),
        "style_score": pl.Float64(),  # the forest and the mixture together
        "forest_score": pl.Float64(),
        "mixture_score": pl.Float64(),
        # The loop of drives that decided the context, by its first start and last end. For a drive
        # that is in no loop, the whole time away from home.
        "loop_start": TIME,
        "loop_end": TIME,
        # Its fingerprint, projected onto the two directions in which the subject's vary most.
        "style_x": pl.Float64(),
        "style_y": pl.Float64(),
        "geometry": pl.Binary(),
    }
)

# One row for each drive that has enough dense motion.
STYLES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "recorder": pl.String(),  # sensors, GPS each second or slower GPS
        "statistics": pl.Binary(),  # float32
        "windows": pl.Binary(),  # float16
    }
)

FINGERPRINTS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "recorder": pl.String(),
        "fingerprint": pl.Binary(),  # float32
    }
)

# A row for the network and one for the statistics. `auc` is null where there was no trial.
FINGERPRINT_SCORECARD = pl.Schema(
    {
        "fingerprint": pl.String(),
        "auc": pl.Float64(),
        "drives": pl.Int64(),
        "in_use": pl.Boolean(),
        "note": pl.String(),
    }
)
