"""What a model says about tracks. Batches, REST and live scoring all come here.

Tracks have each subject's rows together and in time order. No row of an answer depends on a later
fix, or on another subject, except where it is compared with what then happened.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from lachesis.forecast.model import Forecaster
from lachesis.forecast.scales import LEAD_SLACK
from lachesis.forecast.tables import PATHS, PREDICTIONS, SURPRISES
from lachesis.forecast.timeline import Mask, Rows, Timeline, usable
from lachesis.learning.supervision import report
from lachesis.tables.tracks import bounds

# Fixes are predicted this many at a time, which bounds the working memory.
BATCH_FIXES = 16_384
# A fix shows whether a prediction came true if it is within this share of the horizon of its time.
DUE_WITHIN = 1 / 12


def apply(model: Forecaster, tracks: pl.DataFrame, where: pl.Expr | None = None) -> pl.DataFrame:
    """`PREDICTIONS`, one horizon ahead, from each fix or from those `where` something holds."""

    def predict(timeline: Timeline, rows: Rows) -> dict[str, np.ndarray]:
        horizon_s = model.scales.horizon_s
        regions = model.regions(timeline, rows, np.full((len(rows), 1), horizon_s))
        lon, lat = timeline.moved(rows, regions.centre[:, 0])
        later, is_due = due(timeline, rows, horizon_s)
        real = np.where(is_due, timeline.offsets(rows, later), np.nan)[:, None]
        return regions.columns() | {
            "lon": lon,
            "lat": lat,
            "from_lon": timeline.lon[rows],
            "from_lat": timeline.lat[rows],
            "error_m": np.abs(real - regions.centre)[:, 0].round(1),
            "in_region": np.where(is_due, regions.misses(real)[:, 0] <= 1, np.nan),
        }

    return _tabulated(predict, tracks, where, PREDICTIONS)


def surprises(
    model: Forecaster,
    tracks: pl.DataFrame,
    where: pl.Expr | None = None,
    lead_s: float | None = None,
) -> pl.DataFrame:
    """`SURPRISES`: each fix against the prediction from the fix nearest to `lead_s` before it.

    That is one horizon by default. `surprise` is −ln of the share of ordinary fixes that are at
    least so far off, so it averages 1. It is null where no earlier fix is within the model's reach.
    """

    def compare(timeline: Timeline, rows: Rows) -> dict[str, np.ndarray]:
        made = timeline.nearest(rows, -(lead_s or model.scales.horizon_s))
        leads_s = timeline.seconds(made, rows)
        known = (leads_s > 0) & (leads_s <= model.scales.reach_s * LEAD_SLACK)
        regions = model.regions(timeline, made, np.where(known, leads_s, 1)[:, None])
        real = timeline.offsets(made, rows)[:, None]
        lon, lat = timeline.moved(made, regions.centre[:, 0])
        expected = regions.columns() | {
            "lead_s": leads_s,
            "expected_lon": lon,
            "expected_lat": lat,
            "error_m": np.abs(real - regions.centre)[:, 0].round(1),
            "surprise": model.calibration.surprises(regions.misses(real)[:, 0]).round(4),
        }
        unless_unknown = {name: np.where(known, each, np.nan) for name, each in expected.items()}
        return unless_unknown | {"lon": timeline.lon[rows], "lat": timeline.lat[rows]}

    return _tabulated(compare, tracks, where, SURPRISES)


def paths(
    model: Forecaster, tracks: pl.DataFrame, leads_s: Sequence[float] | None = None
) -> pl.DataFrame:
    """`PATHS` from each subject's last fix, by default in steps of half a horizon."""
    if (tracks := usable(tracks)).is_empty():
        return PATHS.to_frame()
    timeline, last = Timeline.of(tracks), bounds(tracks)[1:] - 1
    if leads_s is None:
        step_s = model.scales.horizon_s / 2
        leads_s = [step_s * (1 + at) for at in range(round(model.scales.reach_s / step_s))]
    each_lead_s = np.tile(np.asarray(leads_s, float), (len(last), 1))
    regions = model.regions(timeline, last, each_lead_s)
    rows = last.repeat(len(leads_s))
    lon, lat = timeline.moved(rows, regions.centre.ravel())
    columns = regions.columns() | {"lon": lon, "lat": lat, "lead_s": each_lead_s.ravel()}
    return _table(tracks, rows, columns, PATHS)


def due(timeline: Timeline, rows: Rows, horizon_s: float) -> tuple[Rows, Mask]:
    """The fix nearest to one horizon after each, and whether it is near enough to stand for it."""
    later = timeline.nearest(rows, horizon_s)
    return later, np.abs(timeline.seconds(rows, later) - horizon_s) <= horizon_s * DUE_WITHIN


def batches(rows: Rows) -> Iterator[Rows]:
    return (rows[at : at + BATCH_FIXES] for at in range(0, len(rows), BATCH_FIXES))


def _tabulated(
    compute: Callable[[Timeline, Rows], dict[str, np.ndarray]],
    tracks: pl.DataFrame,
    where: pl.Expr | None,
    schema: pl.Schema,
) -> pl.DataFrame:
    tracks = usable(tracks)
    timeline, rows = Timeline.of(tracks), np.arange(tracks.height)
    if where is not None:
        rows = rows[tracks.with_columns(where=where)["where"].fill_null(False).to_numpy()]
    tables = [schema.to_frame()]
    for batch in batches(rows):
        report((len(tables) - 1) * BATCH_FIXES / len(rows), "Predicting")
        tables.append(_table(tracks, batch, compute(timeline, batch), schema))
    return pl.concat(tables)


def _table(
    tracks: pl.DataFrame, rows: Rows, columns: dict[str, np.ndarray], schema: pl.Schema
) -> pl.DataFrame:
    computed = pl.DataFrame(columns, nan_to_null=True)
    return tracks.select("subject", "time")[rows].hstack(computed).select(*schema).cast(schema)
