"""From stretches and labels to legs."""

import numpy as np
import polars as pl
import shapely

from lachesis.labels import LABELS, MODES
from lachesis.places.moves import trace_lines
from lachesis.telematics.modes.features import describe
from lachesis.telematics.modes.rules import as_chances, odds_from_gps
from lachesis.telematics.modes.shaking import fit_of_shakes
from lachesis.telematics.modes.spans import SECONDS, join_up, members, overlay, rows_within
from lachesis.telematics.modes.waypoints import Steps


def find_legs(waypoints, shakes, stretches, stated, corrections):
    steps = Steps(waypoints)
    odds = (
        odds_from_gps(describe(steps, stretches))
        if stretches.height and waypoints.height
        else np.zeros((stretches.height, 7))
    )
    rows, owner = members(*rows_within(stretches, shakes, "start"))
    fit = np.maximum(fit_of_shakes(shakes), -4)[rows]
    count = np.maximum(np.bincount(owner, minlength=len(odds)), 1)
    odds += 2 * np.column_stack([np.bincount(owner, each, len(odds)) / count for each in fit.T])
    odds[(stretches["gait"] == "idle").to_numpy(), 0] += 20
    chances = as_chances(odds)
    inferred = stretches.with_columns(
        mode=pl.Series(MODES).gather(chances.argmax(axis=1)), confidence=chances.max(axis=1)
    )
    inferred = join_up(inferred, "mode", pl.mean("confidence")).with_columns(
        source=pl.lit("rules"), reason=pl.lit("From its speeds and halts.")
    )
    labels = pl.concat([stated, corrections.cast(LABELS)]).rename({"value": "mode"})
    labels = labels.with_columns(confidence=1.0, source=pl.lit("label"), reason=pl.lit("Labelled."))
    legs = overlay(pl.concat([inferred, labels]))
    first, end = rows_within(legs, waypoints)
    drawn = np.flatnonzero(end - first > 1)
    legs = legs.with_columns(
        duration_s=SECONDS, distance_m=pl.lit(None, pl.Float64), geometry=pl.lit(None, pl.Binary)
    )
    if not len(drawn):
        return legs
    metres, vertices, line = trace_lines(
        waypoints["lon"].to_numpy(), waypoints["lat"].to_numpy(), first[drawn], end[drawn] - 1
    )
    lines = shapely.to_wkb(shapely.linestrings(vertices, indices=line)).tolist()
    return legs.update(
        pl.DataFrame({"row": drawn, "distance_m": metres, "geometry": lines})
        .join(
            pl.DataFrame({"row": np.arange(legs.height)}),
            "row",
            how="right",
            maintain_order="right",
        )
        .drop("row")
    )


def split_by_mode(legs: pl.DataFrame) -> pl.DataFrame:
    distance, duration = pl.col("distance_m"), pl.col("duration_s")
    return (
        legs.group_by("subject", "mode")
        .agg(distance.sum(), duration.sum(), legs=pl.len())
        .with_columns(
            share_of_distance=(distance / distance.sum().over("subject")).fill_nan(None),
            share_of_time=duration / duration.sum().over("subject"),
        )
        .sort("subject", "duration_s", "mode", descending=[False, True, False])
    )
