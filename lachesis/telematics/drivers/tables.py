"""The columns of what `driver` gives."""

import polars as pl

from lachesis.fixes import TIME

# One row for each drive. A score runs from 0 (driver) to 1 (passenger), and is null with no vote.
ROLES = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "role": pl.String(),  # driver, passenger or unknown
        "passenger_score": pl.Float64(),
        "confidence": pl.Float64(),
        "source": pl.String(),  # label, or the method
        "reason": pl.String(),
        "context_score": pl.Float64(),
        "forest_score": pl.Float64(),
        "mixture_score": pl.Float64(),
        # The loop of drives that decided the context, by its first start and last end.
        "loop_start": TIME,
        "loop_end": TIME,
        # Its fingerprint, projected onto the two directions in which the subject's vary most.
        "style_x": pl.Float64(),
        "style_y": pl.Float64(),
        "geometry": pl.Binary(),
    }
)
