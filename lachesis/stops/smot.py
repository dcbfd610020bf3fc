"""DB-SMoT and DDB-SMoT (stops and moves of a trajectory): stops are where a track keeps turning."""

import math
from typing import Literal

import numpy as np
import polars as pl
from numba import njit

from lachesis.stops import defaults
from lachesis.stops.batch import Batch, Stops, microseconds
from lachesis.stops.pace import dividing_steps_m, least_step_us, shows_pace
from lachesis.stops.sphere import TIE_M, Floats, Integers, Points, chord2, to_chord2, to_points

Variant = Literal["ddb", "db"]

# Rounding must not decide a turn that is exactly at the limit.
_TIE_COSINE = 1e-9


def find_smot_stops(
    tracks: pl.DataFrame,
    *,
    variant: Variant = "ddb",
    min_turn_deg: float | None = None,
    max_step_m: float | None = None,
    max_straight_fixes: int | None = None,
    span_s: float | None = None,
    min_duration_s: float | None = None,
    max_gap_s: float | None = None,
) -> Stops:
    """Find each subject's stops in tracks from `lachesis.tables.tracks.arrange`.

    In DB-SMoT (Rocha et al. 2010), a fix is a candidate if the track turns there by at least
    `min_turn_deg`, or if it has not moved since the fix before. A cluster runs from the fix before
    its first candidate to its last, bridges up to `max_straight_fixes` others in a row, and is a
    stop if it lasts `min_duration_s`. DDB-SMoT (Sun 2016) also closes a cluster at any step longer
    than `max_step_m`. In both, so does a step that takes more than `max_gap_s`.

    With a `span_s` above the fix interval, each fix's steps are from the fix that long before it
    and to the one that long after, and `max_straight_fixes` counts such steps.

    A threshold left as None is chosen for each subject, to suit its fix interval and its steps.
    """
    batch = Batch.of(tracks)
    is_ddb = variant == "ddb"
    if span_s is None:
        spans_s = defaults.span_for(batch.interval_s, min_duration_s)
        spans_s = np.where(is_ddb & shows_pace(batch, spans_s), spans_s, 0.0)
    else:
        spans_s = np.full_like(batch.interval_s, span_s)
    dividing_m = dividing_steps_m(batch, is_ddb & shows_pace(batch, spans_s), spans_s)
    limits, chosen = batch.settle(
        defaults.for_ddb(np.maximum(batch.interval_s, spans_s), dividing_m) | {"span_s": spans_s},
        min_turn_deg=min_turn_deg,
        max_step_m={"ddb": max_step_m, "db": math.inf}[variant],
        max_straight_fixes=max_straight_fixes,
        span_s=span_s,
        min_duration_s=min_duration_s,
        max_gap_s=max_gap_s,
    )
    runs = _scan(
        batch.bounds,
        batch.time_us,
        batch.lon,
        batch.lat,
        np.cos(np.radians(limits["min_turn_deg"])) + _TIE_COSINE,
        limits["max_step_m"],
        limits["max_straight_fixes"],
        least_step_us(batch, spans_s),
        microseconds(limits["min_duration_s"]),
        microseconds(limits["max_gap_s"]),
    )
    if max_straight_fixes is None:
        chosen = chosen.cast({"max_straight_fixes": pl.Int64})
    return Stops(batch.describe(runs), chosen)


@njit(cache=True, nogil=True)
def _scan(
    bounds: Integers,
    time_us: Integers,
    lon: Floats,
    lat: Floats,
    max_turn_cosine: Floats,
    max_step_m: Floats,
    max_straight_fixes: Floats,
    least_step_us: Floats,
    min_duration_us: Floats,
    max_gap_us: Floats,
) -> Integers:
    runs, count = np.empty((len(time_us), 2), np.int64), 0
    still2 = to_chord2(TIE_M)
    for track in range(len(bounds) - 1):
        start, end = bounds[track], bounds[track + 1]
        points, times = to_points(lon[start:end], lat[start:end]), time_us[start:end]
        max_step2 = to_chord2(max_step_m[track] + TIE_M)
        first = last = -1  # of the open cluster
        back = ahead = free = 0  # the far ends of a fix's steps, and the first fix in no stop
        least_us, final = least_step_us[track], len(times) - 1
        for fix in range(1, len(times)):
            is_gap = times[fix] - times[fix - 1] > max_gap_us[track]
            while back + 1 < fix and times[fix] - times[back + 1] >= least_us:
                back += 1
            while ahead < final and (ahead <= fix or times[ahead] - times[fix] < least_us):
                ahead += 1
            step2 = chord2(points, back, fix)
            cut = is_gap or step2 > max_step2
            turns = (
                min(step2, chord2(points, fix, ahead)) > still2
                and _turn_cosine(points, back, fix, ahead) <= max_turn_cosine[track]
            )
            if not cut and (turns or step2 <= still2):
                first, last = max(back, free) if first < 0 else first, fix
            has_left = fix - last > max_straight_fixes[track] * (fix - back)
            if first >= 0 and (cut or has_left or fix == final):
                if times[last] - times[first] >= min_duration_us[track]:
                    runs[count, 0], runs[count, 1] = start + first, start + last
                    count, free = count + 1, last + 1
                first = -1
            if is_gap:
                back = fix
    return runs[:count].copy()


@njit(cache=True, nogil=True)
def _turn_cosine(points: Points, back: int, fix: int, ahead: int) -> float:
    """The cosine of the change of heading at a fix: 1 straight on, -1 straight back."""
    product = arriving2 = leaving2 = 0.0
    for axis in range(3):
        arriving = points[axis, fix] - points[axis, back]
        leaving = points[axis, ahead] - points[axis, fix]
        product += arriving * leaving
        arriving2 += arriving * arriving
        leaving2 += leaving * leaving
    # A chord of length c dips c²/2 below the horizon. Headings are what is left without that.
    level2 = (arriving2 - arriving2**2 / 4) * (leaving2 - leaving2**2 / 4)
    return (product + arriving2 * leaving2 / 4) / math.sqrt(level2) if level2 > 0 else 1.0
