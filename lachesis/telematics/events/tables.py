"""The columns of what `events` gives."""

import polars as pl

from lachesis.tables.fixes import TIME

# `lon` and `lat` are null without GPS.
EVENTS = pl.Schema(
    {
        "subject": pl.String(),
        "start": TIME,
        "end": TIME,
        "event": pl.String(),  # one of `labels.EVENTS`
        "lon": pl.Float64(),
        "lat": pl.Float64(),
        "peak": pl.Float64(),
        "confidence": pl.Float64(),
        "source": pl.String(),  # label, rules or model
        "reason": pl.String(),
    }
)

# The prefix of the tables that describe the learned model of events.
MODEL = "event"
