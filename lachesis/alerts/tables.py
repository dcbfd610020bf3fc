"""What alerts are asked for with, and their columns."""

from enum import StrEnum

import polars as pl
from pydantic import Field

from lachesis.analyses.declaration import Params
from lachesis.tables.fixes import TIME

WEEK_S = 7 * 86_400
YEAR_S = 365 * 86_400


class Cause(StrEnum):
    OFF_ROUTE = "off_route"
    LONG_STOP = "long_stop"
    SILENCE = "silence"


class AlertParams(Params):
    false_alerts_per_week: float = Field(
        1,
        title="False alerts per subject and week",
        description="How many alerts about ordinary movement you will put up with. A larger "
        "budget catches more, and sooner.",
        ge=0.001,
        le=1_000,
    )
    long_stop_s: float | None = Field(
        None,
        title="Long stop",
        description="A stop this long at an unknown place raises an alert. Left empty, it is 30 "
        "minutes, or longer where the budget demands it.",
        ge=1,
        le=YEAR_S,
    )
    silence_s: float | None = Field(
        None,
        title="Silence",
        description="This long without a fix raises an alert. Left empty, it is 30 minutes, or "
        "longer where the budget or a slow tracker demands it.",
        ge=1,
        le=YEAR_S,
    )


# An episode. `time` is when its alert was raised, at `lon` and `lat`, and `cause` is why. `causes`
# also lists those that followed. `start` and `end` are its first and its latest sign.
ALERTS = pl.Schema(
    {
        "subject": pl.String(),
        "time": TIME,
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "cause": pl.String(),
        "start": TIME,
        "end": TIME,
        "causes": pl.String(),
        "reason": pl.String(),
    }
)

# Where subjects have stopped, and when each of those stops ended.
HALTS = pl.Schema({"lon": pl.Float64(), "lat": pl.Float64(), "end": TIME})
