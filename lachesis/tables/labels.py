"""What people say about stretches of a subject's time. A label beats every model."""

import polars as pl

from lachesis.tables.fixes import TIME

# Oldest first: where two overlap, the later one counts.
LABELS = pl.Schema({"subject": pl.String(), "start": TIME, "end": TIME, "value": pl.String()})

MODES = ("idle", "walk", "run", "bike", "bus", "car", "train")
# Marks a stretch in which nothing happened, which is how a false alarm is corrected.
NOTHING = "none"
EVENTS = ("brake", "acceleration", "left_turn", "right_turn", "phone_handling", "crash", NOTHING)
ROLES = ("driver", "passenger")
UNKNOWN = "unknown"

# The values that each input of labels may hold.
VALUES = {"mode_labels": MODES, "event_labels": EVENTS, "role_labels": ROLES}


def label_of(results: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """For each result, the row number of the latest label that it lies mostly inside, or null.

    Results have a `subject`, a `start` and an `end`.
    """
    pairs = (
        results.lazy()
        .select(pl.col("subject").cast(pl.String), "start", "end")
        .with_row_index("result")
        .join_where(
            labels.lazy().select(
                pl.int_range(pl.len()).alias("label"),
                pl.col("subject", "start", "end").name.prefix("label_"),
            ),
            pl.col("subject") == pl.col("label_subject"),
            pl.col("start") <= pl.col("label_end"),
            pl.col("end") >= pl.col("label_start"),
        )
    )
    shared = pl.min_horizontal("end", "label_end") - pl.max_horizontal("start", "label_start")
    length = pl.col("end") - pl.col("start")
    inside = (shared * 2 > length) | (shared == length)
    latest = pairs.filter(inside).group_by("result").agg(pl.max("label")).collect()
    nothing = pl.repeat(None, results.height, dtype=pl.Int64, eager=True).alias("label")
    return nothing.scatter(latest["result"], latest["label"])
