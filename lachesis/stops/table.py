"""The table that every stop detector gives."""

import polars as pl

from lachesis.tables.fixes import TIME

STAYS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,  # of the first fix
        "end": TIME,  # of the last fix
        "lon": pl.Float64(),  # of the medoid
        "lat": pl.Float64(),
        "duration_s": pl.Float64(),
        "observed_s": pl.Float64(),
        "assumed_s": pl.Float64(),  # spent in gaps between fixes
        "fixes": pl.Int64(),
        "radius_m": pl.Float64(),  # from the medoid to the farthest fix
    }
)
