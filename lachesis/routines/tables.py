"""The columns of the tables about routines. `docs/methods/routines.md` says what each one means.

`subject` is null in the rows of a group's model, and `destination` is null for elsewhere.
"""

import polars as pl

from lachesis.tables.fixes import TIME

_TEXT, _COUNT, _NUMBER = pl.String(), pl.Int64(), pl.Float64()

ROUTINES = pl.Schema(
    {
        "subject": _TEXT,
        "observed_s": _NUMBER,
        "weeks": _COUNT,
        "places": _COUNT,
        "log_likelihood": _NUMBER,
        "markovian_log_likelihood": _NUMBER,
        "clock": _TEXT,
        "timezone": _TEXT,
        "note": _TEXT,
    }
)
MODELS = pl.Schema({"subject": _TEXT, "next_week": _COUNT, "file": pl.Binary()})
WEEKS = pl.Schema(
    {
        "subject": _TEXT,
        "week_start": TIME,
        "log_likelihood": _NUMBER,
        "markovian_log_likelihood": _NUMBER,
        "monday": _TEXT,
        "observed_s": _NUMBER,
        "surprise": _NUMBER,
        "unusual": pl.Boolean(),
    }
)
SLOTS = pl.Schema(
    {
        "subject": _TEXT,
        "time": TIME,
        "monday": _TEXT,
        "slot_of_week": _COUNT,
        "destination": _COUNT,
        "expected": _COUNT,
        "log_likelihood": _NUMBER,
        "surprise": _NUMBER,
    }
)
WHEREABOUTS = pl.Schema(
    {
        "subject": _TEXT,
        "weekday": _TEXT,
        "clock": _TEXT,
        "slot_of_week": _COUNT,
        "destination": _COUNT,
        "lon": _NUMBER,
        "lat": _NUMBER,
        "probability": _NUMBER,
    }
)
TRANSITIONS = pl.Schema(
    {
        "subject": _TEXT,
        "weekday": _TEXT,
        "clock": _TEXT,
        "origin": _COUNT,
        "destination": _COUNT,
        "probability": _NUMBER,
    }
)
SYNTHESIZED = pl.Schema(
    {
        "subject": _TEXT,
        "start": TIME,
        "end": TIME,
        "lon": _NUMBER,
        "lat": _NUMBER,
        "destination": _COUNT,
        "week": _COUNT,
        "slot_of_week": _COUNT,
        "slots": _COUNT,
        "elsewhere": pl.Boolean(),
        "simulated": pl.Boolean(),
    }
)
SCORES = pl.Schema(
    {
        "subject": _TEXT,
        "method": _TEXT,
        "slots": _COUNT,
        "accuracy": _NUMBER,
        "log_likelihood": _NUMBER,
    }
)
REALISM = pl.Schema(
    {
        "subject": _TEXT,
        "source": _TEXT,
        "time_share_error": _NUMBER,
        "moves_per_day": _NUMBER,
        "median_stay_s": _NUMBER,
        "stay_length_error": _NUMBER,
    }
)
BY_WEEKDAY, BY_MONTH = (
    pl.Schema(
        {
            "subject": _TEXT,
            period: _TEXT,
            "destination": _COUNT,
            "duration_s": _NUMBER,
            "share": _NUMBER,
        }
    )
    for period in ("weekday", "month")
)
ROUTES = pl.Schema(
    {
        "subject": _TEXT,
        "origin": _COUNT,
        "destination": _COUNT,
        "trips": _COUNT,
        "duration_s": _NUMBER,
        "geometry": pl.Binary(),
    }
)

PREDICTIONS = pl.Schema(
    {
        "subject": _TEXT,
        "time": TIME,
        "rank": _COUNT,
        "destination": _COUNT,
        "lon": _NUMBER,
        "lat": _NUMBER,
        "probability": _NUMBER,
        "origin": _COUNT,
        "has_left": pl.Boolean(),
        "leaves_at": TIME,
        "leaves_from": TIME,
        "leaves_until": TIME,
    }
)
LIKELY_PATHS = pl.Schema(
    {
        "subject": _TEXT,
        "time": TIME,
        "rank": _COUNT,
        "destination": _COUNT,
        "probability": _NUMBER,
        "duration_s": _NUMBER,
        "recorded": pl.Boolean(),
        "geometry": pl.Binary(),
    }
)
RANKING_SCORES = pl.Schema(
    {
        "subject": _TEXT,
        "method": _TEXT,
        "moves": _COUNT,
        "top_1": _NUMBER,
        "top_5": _NUMBER,
        "top_1_on_leaving": _NUMBER,
        "top_5_on_leaving": _NUMBER,
        "in_use": pl.Boolean(),
    }
)
OUTLOOKS = pl.Schema(
    {
        "subject": _TEXT,
        "moves": _COUNT,
        "moves_needed": _COUNT,
        "new_place_share": _NUMBER,
        "leaving_error_s": _NUMBER,
        "plain_leaving_error_s": _NUMBER,
        "note": _TEXT,
    }
)


def stacked(schema: pl.Schema, tables: list[pl.DataFrame]) -> pl.DataFrame:
    """Tables that have at least these columns, one under another."""
    conformed = (table.select(schema.names()).cast(schema) for table in tables)
    return pl.concat([schema.to_frame(), *conformed], rechunk=True)


def about(subject: str | None, table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(subject=pl.lit(subject, pl.String))
