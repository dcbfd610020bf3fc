"""Where each subject will be shortly, and alerts when it is not."""

from datetime import UTC, datetime
from typing import Literal

import polars as pl
from pydantic import Field, field_validator

from lachesis.alerts.tables import ALERTS, AlertParams
from lachesis.analyses.declaration import (
    MODEL,
    RECORDED,
    RESOLVED,
    Analysis,
    Kind,
    Output,
    Params,
    Scope,
    Tables,
)
from lachesis.errors import ParamError
from lachesis.forecast import tables as columns
from lachesis.forecast.tables import MethodName
from lachesis.learning.files import MODEL_FILE


class TrainingParams(Params):
    horizon_s: float | None = Field(
        None,
        ge=1,
        le=columns.MAX_HORIZON_S,
        title="Horizon",
        description="How far ahead to predict. Paths reach five times as far. Left empty, it is "
        "a minute, or the usual time between fixes if that is over five minutes.",
    )
    test_from: datetime | None = Field(
        None,
        title="Test from",
        description="Earlier fixes are trained on, and later ones are predicted and scored. Write "
        "it like 2024-03-04 18:00. Left empty, the last fifth of the fixes are the test.",
    )
    timezone: str | None = Field(
        None,
        max_length=64,
        title="Time zone",
        description="The clock that the test's start is on, unless it says. Left empty, UTC.",
    )
    predictor: Literal[
        "best", "road_lstm", "plain_lstm", "constant_velocity", "rolling_average", "staying_put"
    ] = Field(
        "best",
        title="Predictor",
        description="The best is chosen among all on the last fixes before the test. Naming one "
        "trains no other, and the last three need no training.",
    )
    epochs: float | None = Field(
        None,
        gt=0,
        le=200,
        title="Passes over the fixes",
        description="Left empty, ten, or fewer if there are millions of fixes.",
    )
    training_subjects: int | None = Field(
        None,
        ge=1,
        le=10**9,
        title="Subjects to train on",
        description="For a quick trial: so many, drawn at random. All are still predicted and "
        "scored. Left empty, all are trained on.",
    )

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        from lachesis.io.rows.zones import zone_named

        return name and zone_named(name.strip())

    @property
    def test_from_utc(self) -> datetime | None:
        from lachesis.io.rows.zones import to_utc

        if self.test_from is None or self.test_from.tzinfo:
            return self.test_from and self.test_from.astimezone(UTC)
        if utc := to_utc(pl.Series([self.test_from]), self.timezone or "UTC", "earliest").item():
            return utc
        raise ParamError({"test_from": f"The clocks in {self.timezone} skipped that time."})


class LookAheadParams(AlertParams, TrainingParams):
    pass


def compute(params: LookAheadParams, tables: Tables) -> Tables:
    from lachesis.forecast.fitting import Effort
    from lachesis.forecast.model import Forecaster
    from lachesis.forecast.study import reuse, train_and_test

    tracks, timing = tables[RECORDED], (params.horizon_s, params.test_from_utc)
    if tables[MODEL].height:
        found = reuse(Forecaster.from_table(tables[MODEL]), tracks, params, *timing)
    else:
        wanted = MethodName.__members__.get(params.predictor.upper())
        effort = Effort(wanted, params.epochs, params.training_subjects)
        found = train_and_test(tracks, params, *timing, effort)
    used = found["look_ahead_summary"].select(
        subject=pl.lit(None, pl.String),
        horizon_s="horizon_s",
        test_from=pl.col("test_from").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
    )
    chosen = [name for name in used.columns[1:] if getattr(params, name) is None]
    return found | {RESOLVED: used.select("subject", *chosen)} if chosen else found


LOOK_AHEAD = Analysis(
    name=columns.ANALYSIS,
    question="Where will they be in a minute?",
    method="Later positions were predicted by whichever did best on held-out fixes: a simple "
    "baseline, or an LSTM (Hochreiter and Schmidhuber 1997) over recent fixes with embeddings of "
    "the subject and of grid cells. Its 90% regions were sized by split conformal prediction.",
    version=2,
    params=LookAheadParams,
    scope=Scope.PROJECT,
    # Not the cleaned fixes, since whether a fix is a spike depends on those that follow it.
    takes=(RECORDED, MODEL),
    gives=(
        Output("predictions", "Predictions", Kind.TABLE, columns.PREDICTIONS),
        Output("alerts", "Alerts", Kind.POINTS, ALERTS),
        Output("look_ahead_summary", "Look-ahead summary", Kind.TABLE, columns.SUMMARY),
        Output("look_ahead_scorecard", "Look-ahead scorecard", Kind.TABLE, columns.SCORECARD),
        Output("learning_curve", "Error by training size", Kind.TABLE, columns.LEARNING_CURVE),
        Output("look_ahead_model", "Look-ahead model", Kind.MODEL, MODEL_FILE),
    ),
    compute=compute,
    kept_current=False,
    trains=lambda params: params.predictor in ("best", "road_lstm", "plain_lstm"),
)
