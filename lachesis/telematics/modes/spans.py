"""Arithmetic on spans of subjects' time: tables with a `subject`, a `start` and an `end`."""

import numpy as np
import polars as pl

from lachesis.tables.tracks import bounds

SECONDS = (pl.col("end") - pl.col("start")).dt.total_microseconds() / 1e6
# Whether a span begins just as the one in the row above ends.
FOLLOWS_ON = (
    (pl.col("subject") == pl.col("subject").shift()) & (pl.col("start") == pl.col("end").shift())
).fill_null(False)


def rows_within(
    spans: pl.DataFrame, table: pl.DataFrame, time: str = "time", closed: bool = True
) -> np.ndarray:
    """For each span, the first row of an arranged table that is in it, and the row after the last.

    A span's end counts as inside if it is `closed`.
    """
    starts, times = bounds(table), table[time].to_physical().to_numpy()
    tracks = {str(name): at for at, name in enumerate(table["subject"].gather(starts[:-1]))}
    edges = spans.select(pl.col("start", "end").to_physical()).to_numpy()
    rows = np.zeros((2, spans.height), np.int64)
    for subject, own in spans.select("subject").with_row_index().group_by("subject").all().rows():
        if (track := tracks.get(subject)) is not None:
            own_times = times[starts[track] : starts[track + 1]]
            rows[0, own] = starts[track] + np.searchsorted(own_times, edges[own, 0])
            rows[1, own] = starts[track] + np.searchsorted(own_times, edges[own, 1] + closed)
    return rows


def members(first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every row of each range of rows, and the number of the range that it is in."""
    counts = np.maximum(end - first, 0)
    owner = np.repeat(np.arange(len(first)), counts)
    return np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner], owner


def overlay(spans: pl.DataFrame) -> pl.DataFrame:
    """What shows of each span when later rows are laid over earlier ones, in time order."""
    edges = pl.concat(spans.select("subject", time=edge) for edge in ("start", "end"))
    edges = edges.unique().sort("subject", "time")
    first, end = rows_within(spans, edges)
    slots, owners = members(first, end - 1)
    top = np.full(edges.height, -1)
    np.maximum.at(top, slots, owners)
    changes = np.flatnonzero(np.diff(top, prepend=-1))
    opens, closes = changes[:-1], changes[1:]
    shown = top[opens] >= 0
    return spans[top[opens][shown]].with_columns(
        start=edges["time"].gather(opens[shown]), end=edges["time"].gather(closes[shown])
    )


def join_up(spans: pl.DataFrame, alike: str, *summaries: pl.Expr) -> pl.DataFrame:
    """Join spans that follow on from each other and agree in a column."""
    group = (~(FOLLOWS_ON & pl.col(alike).eq_missing(pl.col(alike).shift()))).cum_sum()
    return (
        spans.group_by(group.alias("group"), maintain_order=True)
        .agg(pl.first("subject", "start"), pl.last("end"), pl.first(alike), *summaries)
        .drop("group")
    )


def covering(spans: pl.DataFrame, others: pl.DataFrame) -> np.ndarray:
    """The row of `others`, which must not overlap, at the middle of each span, or -1."""
    middle = pl.col("start") + (pl.col("end") - pl.col("start")) / 2
    middles = spans.select("subject", time=middle).with_row_index().sort("subject", "time")
    rows, owners = members(*rows_within(others, middles))
    found = np.full(spans.height, -1)
    found[middles["index"].to_numpy()[rows]] = owners
    return found
