"""The table of fixes, which every reader gives and every analysis starts from."""

from enum import StrEnum

import polars as pl

TIME = pl.Datetime("us", "UTC")

# Never null, except `subject` in a fix that was on nobody. Degrees are WGS 84.
REQUIRED = pl.Schema(
    {"subject": pl.Categorical(), "time": TIME, "lon": pl.Float64(), "lat": pl.Float64()}
)

# Present where the source has them. A table may also carry the user's own columns.
OPTIONAL = pl.Schema(
    {
        "device": pl.Categorical(),
        "altitude_m": pl.Float64(),
        "speed_mps": pl.Float64(),
        "heading_deg": pl.Float64(),
        "accuracy_m": pl.Float64(),
        "dop": pl.Float64(),
        "satellites": pl.Int16(),
        "mode": pl.Categorical(),
        "occupied": pl.Boolean(),  # whether a taxi has a passenger
        "flag": pl.Categorical(),
    }
)

# An optional Boolean column, true where a person has overruled any flag on the fix.
VOUCHED = "vouched_for"


class Flag(StrEnum):
    """Why a fix is left out of analyses. A null `flag` means that it is used."""

    MARKED_IN_FILE = "marked_in_file"
    BY_HAND = "by_hand"
    OUTSIDE_DEPLOYMENT = "outside_deployment"
    FUTURE_TIME = "future_time"
    REPEATED_TIME = "repeated_time"
    SECOND_DEVICE = "second_device"
    POOR_FIX = "poor_fix"
    FAR_OFF_END = "far_off_end"
    SPIKE = "spike"
    IMPOSSIBLE_SPEED = "impossible_speed"
    FROZEN = "frozen"
