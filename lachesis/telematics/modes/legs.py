"""From stretches and labels to legs."""

import numpy as np
import polars as pl
import shapely

from lachesis.places.moves import trace_lines
from lachesis.tables.labels import MODES, UNKNOWN
from lachesis.telematics.modes import reasons
from lachesis.telematics.modes.features import describe
from lachesis.telematics.modes.spans import (
    FOLLOWS_ON,
    SECONDS,
    covering,
    join_up,
    members,
    overlay,
    rows_within,
)
from lachesis.telematics.modes.waypoints import Steps

# Beyond these, no mode can be told.
MAX_SPACING_S = 600
MAX_SPEED_MPS = 120
# What is left of an inferred leg beside a label is dropped if it is shorter than this.
SLIVER_S = 15
# Files often state no mode for the step or two between a ride and a stop.
MAX_LEFT_OVER_S = 150
# Between two rides in the same kind of vehicle, a brief and fitful walk is a traffic jam.
MAX_CRAWL_S, STEADY_WALK = 480, 0.75
_RIDDEN = ("bike", "bus", "car", "train")
_SAID = ("subject", "start", "end", "mode", "confidence", "source", "reason")


def find_legs(
    judged: pl.DataFrame, labels: pl.DataFrame, steps: Steps, shakes: pl.DataFrame
) -> pl.DataFrame:
    """From the stretches that `judging.judge` gives, and the labels that beat them."""
    inferred = _explained(_joined(judged), steps, shakes)
    labelled = labels.with_columns(mode="label", confidence=1.0, source=pl.lit("label"))
    # A file may call every stay "still", but stays are no legs.
    is_stay = (pl.col("mode") == "idle") & (pl.col("reason") == reasons.STATED)
    labelled = labelled.filter(~is_stay | pl.lit(covering(labelled, judged) >= 0))
    return _drawn(_under_labels(inferred, labelled.select(_SAID)), steps.waypoints)


def _joined(judged: pl.DataFrame) -> pl.DataFrame:
    """Neighbours of one mode become one leg, with their mean chance of each mode."""
    before, after = pl.col("mode").shift(), pl.col("mode").shift(-1)
    amid_a_ride = FOLLOWS_ON & FOLLOWS_ON.shift(-1) & (before == after) & before.is_in(_RIDDEN)
    on_foot = (pl.col("walking") >= STEADY_WALK) | (2 * pl.col("sensed_s") > SECONDS)
    crawls = amid_a_ride & (pl.col("gait") == "walk") & ~on_foot & (SECONDS < MAX_CRAWL_S)
    as_before = pl.when(crawls).then(pl.col("mode", *MODES).shift())
    judged = judged.with_columns(as_before.otherwise(pl.col("mode", *MODES)))
    mean_chances = (pl.col(MODES) * SECONDS).sum() / SECONDS.sum()
    return join_up(judged, "mode", mean_chances, pl.col("source").get(SECONDS.arg_max()))


def _under_labels(inferred: pl.DataFrame, labelled: pl.DataFrame) -> pl.DataFrame:
    """Labels cut inferred legs. What little is left beside a stated mode goes to that."""
    whole = pl.concat([inferred, labelled])
    row, said = pl.col("row"), pl.col("reason")
    pieces = overlay(whole.with_row_index("row").with_columns(whole_s=SECONDS))
    was_cut = (pl.col("source") != "label") & (pl.col("whole_s") > 2 * SECONDS)
    is_left_over = was_cut & (SECONDS <= MAX_LEFT_OVER_S)
    pieces = pieces.with_columns(
        pl.when(is_left_over & FOLLOWS_ON & (said.shift() == reasons.STATED))
        .then(row.shift())
        .when(is_left_over & FOLLOWS_ON.shift(-1) & (said.shift(-1) == reasons.STATED))
        .then(row.shift(-1))
        .when(~was_cut | (SECONDS >= SLIVER_S))
        .then(row)
    )
    kept = join_up(pieces.drop_nulls("row"), "row")
    return whole[kept["row"]].with_columns(kept["start"], kept["end"])


def _explained(legs: pl.DataFrame, steps: Steps, shakes: pl.DataFrame) -> pl.DataFrame:
    chances = legs.select(MODES).to_numpy()
    rows, leg = members(*rows_within(legs, shakes, "start", closed=False))
    shaken = np.bincount(leg, shakes["shake"].to_numpy()[rows], legs.height)
    windows = np.bincount(leg, minlength=legs.height)
    legs = legs.hstack(describe(steps, legs)).with_columns(
        confidence=chances.max(axis=1),
        runner_up=pl.Series(MODES).gather(chances.argsort(axis=1)[:, -2]),
        runner_up_chance=np.sort(chances, axis=1)[:, -2],
        shake=np.where(windows, shaken / np.maximum(windows, 1), np.nan),
    )
    is_sparse = (pl.col("spacing_s").fill_nan(0) > MAX_SPACING_S) & pl.col("shake").is_nan()
    # Underground, a phone stays at one station and then leaps to the next, which is no flight.
    typical, mean = (pl.col(name).fill_nan(0) for name in ("typical_mps", "mean_mps"))
    untold = is_sparse | ((typical > MAX_SPEED_MPS) & (mean > MAX_SPEED_MPS / 4))
    legs = legs.with_columns(
        is_sparse=is_sparse,
        mode=pl.when(untold).then(pl.lit(UNKNOWN)).otherwise("mode"),
        confidence=pl.when(~untold).then(pl.col("confidence").clip(0, 0.99).round(3)),
    )
    said = pl.Series(map(reasons.reason, legs.iter_rows(named=True)), dtype=pl.String)
    return legs.with_columns(reason=said).select(_SAID)


def _drawn(legs: pl.DataFrame, waypoints: pl.DataFrame) -> pl.DataFrame:
    first, end = rows_within(legs, waypoints)
    # A leg that begins between two waypoints is drawn from the earlier, where the last one ended.
    carries_on = legs.select(FOLLOWS_ON).to_series().to_numpy() & (np.roll(end - first, 1) > 0)
    first = np.where(carries_on, np.roll(end, 1) - 1, first)
    drawn = np.flatnonzero(end - first > 1)
    distances, lines = np.full(legs.height, np.nan), np.full(legs.height, None)
    if len(drawn):
        lon, lat = waypoints["lon"].to_numpy(), waypoints["lat"].to_numpy()
        distances[drawn], vertices, line = trace_lines(lon, lat, first[drawn], end[drawn] - 1)
        lines[drawn] = shapely.to_wkb(shapely.linestrings(vertices, indices=line))
    return legs.with_columns(
        distance_m=pl.Series(distances).fill_nan(None),
        duration_s=SECONDS,
        geometry=pl.Series(lines.tolist(), dtype=pl.Binary),
    )


def split_by_mode(legs: pl.DataFrame) -> pl.DataFrame:
    distance, duration = pl.col("distance_m"), pl.col("duration_s")
    return (
        legs.group_by("subject", "mode")
        .agg(pl.when(distance.count() > 0).then(distance.sum()), duration.sum(), legs=pl.len())
        .sort("subject", "duration_s", "mode", descending=[False, True, False])
        .with_columns(
            share_of_distance=(distance / distance.sum().over("subject")).fill_nan(None),
            share_of_time=duration / duration.sum().over("subject"),
        )
    )
