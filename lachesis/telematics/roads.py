"""Speed limits, from a layer of roads."""

import polars as pl

SPEED_LIMITS = pl.Schema({"limit_mps": pl.Float64(), "geometry": pl.Binary()})
