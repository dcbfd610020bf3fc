"""Outputs whose rows give a stretch of a subject's time a label, which people can correct."""

import numpy as np
import polars as pl

from apps.explorer.caching.tables import chosen_rows, table_of
from apps.runs.models import Run
from lachesis.maps.atlas import Choice
from lachesis.maps.timeline import Times, share_within

# The column of each that holds the label.
LABEL_COLUMNS = {"activities": "activity", "legs": "mode", "roles": "role", "events": "event"}
# A label from a browser spans whole milliseconds, which can move the start of a row.
_SLACK_US = 1_000


def successor(run: Run, name: str, key: str) -> pl.DataFrame:
    """The row that has absorbed the one with this key, as when two parts get the same label."""
    subject, _, start = key.partition("_")
    at = pl.lit(start).cast(pl.Int64, strict=False) + _SLACK_US
    covers = at.is_between(pl.col("start").dt.epoch("us"), pl.col("end").dt.epoch("us"))
    return table_of(run, name).filter(covers, subject=subject).tail(1)


def lanes(run: Run, name: str, choice: Choice, edges: Times) -> dict[str, dict[str, pl.DataFrame]]:
    """By subject and label, each `bin` that it falls in, and its `share` of that bin."""
    rows = chosen_rows(run, name, choice).sort("start")
    rows = rows.select("subject", pl.col("start", "end").dt.epoch("us"), label=LABEL_COLUMNS[name])
    found: dict[str, dict[str, pl.DataFrame]] = {}
    for (subject, label), spans in rows.group_by("subject", "label"):
        shares = share_within(spans["start"].to_numpy(), spans["end"].to_numpy(), edges)
        bins = np.flatnonzero(shares)
        found.setdefault(subject, {})[label] = pl.DataFrame(
            {"bin": bins, "share": shares[bins].round(2).clip(0.01)}
        )
    return found
