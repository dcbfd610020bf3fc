"""The columns of what `events` and its steps give."""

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

# What the rules found, with times in seconds, and whether that was in motion from sensors.
RULED_EVENTS = pl.Schema(
    {
        "subject": pl.String(),
        "sensed": pl.Boolean(),
        "start": pl.Float64(),
        "end": pl.Float64(),
        **{name: EVENTS[name] for name in ("event", "peak", "confidence", "source", "reason")},
    }
)

# The prefix of the tables that describe the learned model of events.
MODEL = "event"
