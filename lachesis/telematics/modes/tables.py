"""The columns of what `modes` gives."""

import polars as pl

from lachesis.fixes import TIME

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
