"""Learns what is ordinary from tracks that are taken to hold no theft.

Judging is rehearsed on them: each stretch of time is held against the roads taken in the others.
"""

from datetime import datetime
from itertools import pairwise

import numpy as np
import polars as pl

from lachesis.alerts.judging import LEAST_WAIT_S, least_wait_s, with_surprise
from lachesis.alerts.normal import Normal, beside, evidence
from lachesis.alerts.places import VISITS, KnownPlaces
from lachesis.alerts.roads import EVERYONE, RETURNING, Floats, Roads
from lachesis.alerts.scans import Stream, halts_of
from lachesis.alerts.tables import HALTS, WEEK_S, Cause
from lachesis.forecast.model import Forecaster
from lachesis.forecast.timeline import usable

# Each has as many fixes. Of a large fleet's, only the last few are rehearsed.
STRETCHES = 10
ENOUGH_PACES = 250_000
# A subject is held to its own roads if, after some days, it kept to them for most of many paces.
HABIT_S = 3 * 86_400
HABIT_SHARE = 0.7
HABIT_PACES = 20
# The share of a diversion's paces that is taken to lie at each remoteness.
DIVERTED = np.array([0.3, 0.05, 0.05, 0.1, 0.1, 0.15, 0.25])
MOST_PEAKS = 20_000


def calibrate(
    model: Forecaster, tracks: pl.DataFrame, held_out_from: datetime | None
) -> dict[str, np.ndarray]:
    """The arrays of a `Normal`, or none. The model was not trained on the held-out fixes."""
    tracks = usable(tracks)
    stream = Stream.of(tracks)
    if (steps := stream.walk()).is_empty():
        return {}
    paces, roads, share_rehearsed = _rehearse(steps)
    paces = with_surprise(paces, model, tracks)
    habitual = (
        paces.group_by("track")
        .agg(pl.first("subject").cast(pl.String), pl.len(), on_own=(pl.col("own") == 0).mean())
        .filter(pl.col("len") >= HABIT_PACES, pl.col("on_own") >= HABIT_SHARE)
        .sort("track")
    )
    has_own = np.isin(paces["track"], habitual["track"])
    remoteness = np.where(has_own, paces["own"], paces["everyones"])
    odds = np.array([_log_odds(remoteness[~has_own]), _log_odds(remoteness[has_own])])
    ordinary, surprise = _surprises(paces, held_out_from)
    sums = stream.add_up(paces.with_columns(evidence=evidence(odds, has_own, remoteness, surprise)))

    halts = halts_of(steps)
    places = KnownPlaces(halts)
    peaks = {
        Cause.OFF_ROUTE: _highest(sums.group_by("track", "sum_start").agg(pl.max("sum"))["sum"]),
        Cause.LONG_STOP: _at_rare_places(halts, places),
        Cause.SILENCE: _at_rare_places(_gaps(steps), places),
    }
    spans = steps.group_by("track").agg(span_s=pl.max("unix_s") - pl.min("unix_s"))
    weeks = dict.fromkeys(Cause, float(spans["span_s"].sort().sum()) / WEEK_S)
    weeks[Cause.OFF_ROUTE] *= share_rehearsed
    subjects, roads = habitual["subject"].to_list(), roads.kept_for(habitual["track"].to_numpy())
    return Normal(subjects, roads, odds, ordinary, halts.select(*HALTS), peaks, weeks).to_arrays()


def _rehearse(steps: pl.DataFrame) -> tuple[pl.DataFrame, Roads, float]:
    """Paces with their remoteness from `own` and `everyones` roads, all roads, and their share."""
    count = np.clip(STRETCHES * ENOUGH_PACES // (int(steps["is_pace"].sum()) + 1), 1, STRETCHES)
    cuts = np.quantile(steps["unix_s"], np.arange(STRETCHES)[-count:] / STRETCHES, method="higher")
    span_s = (pl.max("unix_s") - pl.min("unix_s")).over("track")
    steps = steps.with_columns(owner=pl.when(span_s >= HABIT_S).then("track").otherwise(EVERYONE))
    stretches = [
        steps.filter(pl.col("unix_s").is_between(start, end, "left"))
        for start, end in pairwise([-np.inf, *cuts, np.inf])
    ]
    roads, judged = [Roads.of(each, each["owner"].to_numpy()) for each in stretches], []
    for at in range(1, len(stretches)):
        others, paces = Roads.joined(roads[:at] + roads[at + 1 :]), stretches[at].filter("is_pace")
        own = others.remoteness(paces, paces["track"].to_numpy())
        everyones = others.remoteness(paces, np.full(paces.height, EVERYONE))
        judged.append(paces.with_columns(own=own, everyones=everyones))
    paces = pl.concat(judged).sort("track", maintain_order=True)
    return paces, Roads.joined(roads), 1 - stretches[0].height / steps.height


def _surprises(paces: pl.DataFrame, held_out_from: datetime | None) -> tuple[Floats, Floats]:
    """The ordinary surprises at paces new to the model, and each pace's beside those like it."""
    is_new = paces.select(pl.col("time") >= (held_out_from or pl.min("time"))).to_series()
    # A model is less surprised by what it was trained on.
    fresh, trained = (
        paces["surprise"].filter(each).drop_nulls().sort() for each in (is_new, ~is_new)
    )
    ordinary = fresh.gather_every(len(fresh) // MOST_PEAKS + 1).to_numpy()
    surprise = paces["surprise"].to_numpy()
    return ordinary, np.where(
        is_new, beside(ordinary, surprise), beside(trained.to_numpy(), surprise)
    )


def _log_odds(remoteness: np.ndarray) -> Floats:
    # With few paces, ordinary movement looks like a diversion's, and so nothing is evidence.
    counts = np.bincount(remoteness, minlength=RETURNING)[:RETURNING] + 4 * DIVERTED
    odds = np.log(DIVERTED * counts.sum() / counts)
    # Farther is never safer. Where new ground is the rule, old ground is no sign either.
    return np.append(np.maximum.accumulate(odds) * (odds[0] < 0), 0)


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
