"""Describes spans by how their waypoints moved. What a span cannot show is NaN."""

import numpy as np
import polars as pl

from lachesis.telematics.modes.spans import members, rows_within
from lachesis.telematics.modes.waypoints import SILENCE_S, Steps

HALTED_MPS = 0.6
# Halts and acceleration show only in steps this short.
DENSE_S = 20
BEND_STEP_M = 150
SHARP_BEND_DEG = 45
_SPEED_EDGES = np.concatenate([[0], np.geomspace(0.1, 400, 160)])


class _Totals:
    """Sums over the steps of each span."""

    def __init__(self, steps: Steps, spans: pl.DataFrame) -> None:
        first, end = rows_within(spans, steps.waypoints)
        self.rows, self.span = members(first, end - 1)
        self.count = spans.height
        self.opens = np.diff(self.span, prepend=-1) > 0

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.span, values, self.count)

    def mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.sum(values * weights) / self.sum(weights)

    def speed_quantiles(
        self, speeds: np.ndarray, weights: np.ndarray, *shares: float
    ) -> np.ndarray:
        bins = len(_SPEED_EDGES) - 1
        slot = np.minimum(np.searchsorted(_SPEED_EDGES, speeds, "right") - 1, bins - 1)
        below = np.bincount(self.span * bins + slot, weights, self.count * bins)
        below = below.reshape(self.count, bins).cumsum(axis=1)
        middles = (_SPEED_EDGES[1:] + _SPEED_EDGES[:-1]) / 2
        found = [middles[(below < share * below[:, -1:]).sum(axis=1)] for share in shares]
        return np.where(below[:, -1] > 0, found, np.nan)


@np.errstate(divide="ignore", invalid="ignore")
def describe(steps: Steps, spans: pl.DataFrame) -> pl.DataFrame:
    over = _Totals(steps, spans)
    seconds, metres = steps.seconds[over.rows], steps.metres[over.rows]
    speeds = metres / np.maximum(seconds, 1)
    distance, duration = over.sum(metres), over.sum(seconds)
    weights = np.minimum(seconds, SILENCE_S)
    moving = speeds >= HALTED_MPS
    slow, usual, cruise, top = over.speed_quantiles(speeds, weights * moving, 0.25, 0.5, 0.8, 0.95)
    lower, median, upper = over.speed_quantiles(speeds, weights, 0.25, 0.5, 0.75)

    dense = seconds <= DENSE_S
    dense_km = over.sum(metres * dense) / 1000
    is_dense = over.sum(seconds * dense) > 0.5 * over.sum(weights)
    paired = dense & np.roll(dense, 1) & ~over.opens & (moving | np.roll(moving, 1))
    change = np.abs(speeds - np.roll(speeds, 1))
    surge = change / ((seconds + np.roll(seconds, 1)) / 2)

    # A halt is counted on the way down from a good pace, so that jitter at a light is one halt.
    pace = np.select([speeds < 0.15 * cruise[over.span], speeds > 0.5 * cruise[over.span]], [-1, 1])
    latest = np.maximum.accumulate(np.where((pace != 0) | over.opens, np.arange(len(pace)), 0))
    halts = (pace == -1) & (np.roll(pace[latest], 1) == 1) & ~over.opens

    by_minute = _by_minute(over, seconds, metres)
    return pl.DataFrame(
        {
            "distance_m": distance,
            "duration_s": duration,
            "spacing_s": duration / over.sum(np.ones(len(seconds))),
            "mean_mps": distance / duration,
            "lower_mps": lower,
            "median_mps": median,
            "upper_mps": upper,
            "slow_mps": slow,
            "usual_mps": usual,
            "cruise_mps": np.where(np.isnan(cruise), upper, cruise),
            "top_mps": top,
            "halted": over.mean(~moving, weights),
            "halts_per_km": np.where(is_dense, (over.sum(halts) + 0.5) / (dense_km + 0.3), np.nan),
            "surge": np.where(is_dense, over.mean(np.minimum(surge, 2), paired), np.nan),
            "hard_surges": np.where(is_dense, over.mean(surge > 0.6, paired), np.nan),
            "silent": over.mean(seconds > np.maximum(30, 3 * _usual_s(over, seconds)), metres),
            **by_minute,
            **_shape(steps, over, metres, distance),
        }
    )


def _usual_s(over: _Totals, seconds: np.ndarray) -> np.ndarray:
    return np.exp(over.mean(np.log(seconds), np.ones(len(seconds))))[over.span]


def _marks(over: _Totals, amounts: np.ndarray, every: float) -> np.ndarray:
    """The steps at which a running total, started afresh in each span, passes a multiple."""
    before = np.cumsum(amounts) - amounts
    before -= before[np.flatnonzero(over.opens)][np.cumsum(over.opens) - 1]
    return np.flatnonzero(over.opens | (np.diff(before // every, prepend=0) != 0))


def _by_minute(over: _Totals, seconds: np.ndarray, metres: np.ndarray) -> dict[str, np.ndarray]:
    """What can be seen alike at any rate down to a fix a minute."""
    marks = _marks(over, seconds, 59.9)
    span, minutes = over.span[marks], np.add.reduceat(seconds, marks)
    speeds = np.add.reduceat(metres, marks) / minutes
    paired = (np.diff(span, prepend=-1) == 0) & (minutes > 30)
    before = np.roll(speeds, 1)
    change = np.bincount(span, np.abs(speeds - before) * paired, over.count)
    return {"unevenness": change / np.bincount(span, (speeds + before) / 2 * paired, over.count)}


def _shape(
    steps: Steps, over: _Totals, metres: np.ndarray, distance: np.ndarray
) -> dict[str, np.ndarray]:
    marks = _marks(over, metres, BEND_STEP_M)
    moved = steps.points[over.rows + 1] - steps.points[over.rows]
    chords, span = np.add.reduceat(moved, marks), over.span[marks]
    lengths = np.linalg.norm(chords, axis=1)
    paired = (np.diff(span, prepend=-1) == 0) & (np.minimum(lengths, np.roll(lengths, 1)) > 50)
    cosine = (chords * np.roll(chords, 1, axis=0)).sum(axis=1) / (lengths * np.roll(lengths, 1))
    bends = np.where(paired, np.degrees(np.arccos(np.clip(cosine, -1, 1))), 0)
    pairs = np.bincount(span, paired, over.count)
    net = np.linalg.norm([np.bincount(span, axis, over.count) for axis in chords.T], axis=0)
    return {
        "directness": net / distance,
        "bend_deg": np.bincount(span, bends, over.count) / pairs,
        "corners": np.bincount(span, bends > SHARP_BEND_DEG, over.count) / pairs,
    }
