"""Learns what is ordinary from tracks that are taken to hold no theft."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl

from lachesis.alerts.judging import LEAST_WAIT_S, least_wait_s, with_surprise
from lachesis.alerts.normal import Normal
from lachesis.alerts.places import VISITS, KnownPlaces
from lachesis.alerts.roads import EVERYONE, Floats, Roads
from lachesis.alerts.scans import Stream, halts_of
from lachesis.alerts.tables import HALTS, WEEK_S, Cause
from lachesis.forecast.model import Forecaster
from lachesis.forecast.timeline import usable

# A subject is held to its own roads if, after some days, it kept to them for most of many paces.
HABIT_S = 3 * 86_400
HABIT_SHARE = 0.7
HABIT_PACES = 20
# The share of a diversion's paces that is taken to lie at each remoteness.
DIVERTED = np.array([0.35, 0.2, 0.15, 0.1, 0.2])
MOST_PEAKS = 20_000
LEAST_SHARE_FOR_ROADS = 0.7


def calibrate(
    model: Forecaster, tracks: pl.DataFrame, held_out_from: datetime | None
) -> dict[str, np.ndarray]:
    """The arrays of a `Normal`. The model must not have been trained on the held-out fixes."""
    tracks = usable(tracks)
    stream = Stream.of(tracks)
    steps = stream.walk()
    is_held_out = pl.lit(False)
    if held_out_from and steps.height:
        roads_until = steps["time"].sort()[int(steps.height * LEAST_SHARE_FOR_ROADS)]
        is_held_out = pl.col("time") >= max(held_out_from, roads_until)
    paces = with_surprise(steps.filter("is_pace", is_held_out), model, tracks)
    subjects, roads, road_evidence = _roads(steps, is_held_out, paces)
    halts = halts_of(steps)
    normal = Normal(subjects, roads, road_evidence, halts.select(*HALTS), {}, {})

    sums = stream.add_up(paces.with_columns(evidence=normal.evidence(paces)))
    climbs = sums.group_by("track", "sum_start").agg(pl.max("sum"))["sum"]
    places = KnownPlaces(halts)
    peaks = {
        Cause.OFF_ROUTE: _highest(climbs),
        Cause.LONG_STOP: _at_rare_places(halts, places),
        Cause.SILENCE: _at_rare_places(_gaps(steps), places),
    }
    spans = steps.group_by("track").agg(span_s=pl.max("unix_s") - pl.min("unix_s"))
    weeks = dict.fromkeys(Cause, spans["span_s"].sort().sum() / WEEK_S)
    later = steps.filter(is_held_out)
    weeks[Cause.OFF_ROUTE] *= later.height / max(steps.height, 1)
    roads = roads.joined(Roads.of(later, normal.owners(later["subject"])))
    return replace(normal, roads=roads, peaks=peaks, weeks=weeks).to_arrays()


def _roads(
    steps: pl.DataFrame, is_held_out: pl.Expr, paces: pl.DataFrame
) -> tuple[list[str], Roads, Floats]:
    """The roads taken before the held-out paces, and how much it says to be off them."""
    earlier = steps.filter(~is_held_out)
    span_s = (pl.max("unix_s") - pl.min("unix_s")).over("track")
    owners = earlier.select(
        pl.when(span_s >= HABIT_S).then("track").otherwise(EVERYONE)
    ).to_series()
    roads = Roads.of(earlier, owners.to_numpy())

    from_own = roads.remoteness(paces, paces["track"].to_numpy())
    habitual = (
        paces.with_columns(on_own=from_own == 0)
        .group_by("track", "subject", maintain_order=True)
        .agg(pl.len(), pl.mean("on_own"))
        .filter(pl.col("len") >= HABIT_PACES, pl.col("on_own") >= HABIT_SHARE)
    )
    tracks = habitual["track"].to_numpy()
    has_habits = np.isin(paces["track"], tracks)
    others = paces.filter(~has_habits)
    from_all = roads.remoteness(others, np.full(others.height, EVERYONE))
    evidence = np.array([_log_odds(from_all), _log_odds(from_own[has_habits])])
    return habitual["subject"].cast(pl.String).to_list(), roads.kept_for(tracks), evidence


def _log_odds(remoteness: np.ndarray) -> Floats:
    # With few paces, ordinary movement looks like a diversion's, and so nothing is evidence.
    counts = np.bincount(remoteness, minlength=len(DIVERTED)) + 4 * DIVERTED
    odds = np.log(DIVERTED * counts.sum() / counts)
    # Farther is never safer. Where new ground is the rule, old ground is no sign either.
    return np.maximum.accumulate(odds) * (odds[0] < 0)


def _gaps(steps: pl.DataFrame) -> pl.DataFrame:
    """Silences, including those that had not ended when the data did."""
    between = steps.select(
        "interval_s",
        lon="from_lon",
        lat="from_lat",
        duration_s=pl.col("unix_s") - pl.col("from_time"),
    )
    last = steps.unique("track", keep="last", maintain_order=True).select(
        "interval_s", "lon", "lat", duration_s=pl.max("unix_s") - pl.col("unix_s")
    )
    return pl.concat([between, last]).filter(pl.col("duration_s") > least_wait_s())


def _at_rare_places(spells: pl.DataFrame, places: KnownPlaces) -> Floats:
    spells = spells.filter(pl.col("duration_s") >= LEAST_WAIT_S)
    # One of the visits may be the spell itself.
    is_rare = places.visits(spells["lon"].to_numpy(), spells["lat"].to_numpy()) <= VISITS
    return _highest(spells["duration_s"].filter(is_rare))


def _highest(levels: pl.Series) -> Floats:
    return levels.filter(levels > 0).sort(descending=True).head(MOST_PEAKS).to_numpy()
