"""Describes spans by how their waypoints moved. What a span cannot show is NaN."""

import numpy as np
import polars as pl

from lachesis.telematics.modes.spans import members, rows_within
from lachesis.telematics.modes.waypoints import SILENCE_S, Steps

HALTED_MPS = 0.6
WALKING_MPS = 2.2
# Halts and acceleration show only in steps this short.
DENSE_S = 20
BEND_STEP_M = 150
STRAIGHT_DEG, CORNER_DEG = 3, 35
_SPEED_STEP = 1.04
_SPEEDS = 0.1 * _SPEED_STEP ** np.arange(200)


class _Totals:
    """The steps of every span, one span after another, and sums over each span's."""

    def __init__(self, steps: Steps, spans: pl.DataFrame) -> None:
        first, end = rows_within(spans, steps.waypoints)
        self.steps, self.count = steps, spans.height
        self.rows, self.span = members(first, end - 1)
        self.opens = np.diff(self.span, prepend=-1) > 0
        self.seconds, self.metres = steps.seconds[self.rows], steps.metres[self.rows]
        self.speeds = self.metres / np.maximum(self.seconds, 1)
        slots = np.log(np.clip(self.speeds, *_SPEEDS[[0, -1]]) / _SPEEDS[0]) / np.log(_SPEED_STEP)
        self.speed_slots = self.span * len(_SPEEDS) + np.rint(slots).astype(np.int64)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.span, values, self.count)

    def mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.sum(values * weights) / self.sum(weights)

    def speed_quantiles(self, weights: np.ndarray, *shares: float) -> np.ndarray:
        """From a histogram for each span, which needs no sorting."""
        below = np.bincount(self.speed_slots, weights, self.count * len(_SPEEDS))
        below = below.reshape(self.count, len(_SPEEDS)).cumsum(axis=1)
        found = [_SPEEDS[(below < share * below[:, -1:]).sum(axis=1)] for share in shares]
        return np.where(below[:, -1] > 0, found, np.nan)


@np.errstate(divide="ignore", invalid="ignore")
def describe(steps: Steps, spans: pl.DataFrame) -> pl.DataFrame:
    over = _Totals(steps, spans)
    speeds = _speeds(over)
    return pl.DataFrame(
        {**speeds, **_stop_and_go(over, speeds["top_mps"]), **_by_minute(over), **_shape(over)}
    )


def _speeds(over: _Totals) -> dict[str, np.ndarray]:
    seconds, metres, speeds = over.seconds, over.metres, over.speeds
    each, watched = np.ones(len(seconds)), np.minimum(seconds, SILENCE_S)
    moving = speeds >= HALTED_MPS
    lower, median, upper = over.speed_quantiles(watched, 0.25, 0.5, 0.75)
    usual, cruise = over.speed_quantiles(watched * moving, 0.5, 0.8)
    # Weighed by distance, these are not moved by a wait or a walk at either end of a ride.
    slow, typical, top = over.speed_quantiles(watched * speeds, 0.2, 0.5, 0.85)
    spacing = np.exp(over.mean(np.log(seconds), each))
    silent = seconds > np.maximum(30, 3 * spacing[over.span])
    return {
        "distance_m": over.sum(metres),
        "duration_s": over.sum(seconds),
        "spacing_s": spacing,
        "mean_mps": over.sum(metres) / over.sum(seconds),
        "lower_mps": lower,
        "median_mps": median,
        "upper_mps": upper,
        "usual_mps": usual,
        "cruise_mps": np.where(np.isnan(cruise), upper, cruise),
        "slow_mps": slow,
        "typical_mps": typical,
        "top_mps": top,
        "speed_range": np.log(top / slow),
        "halted": over.mean(~moving, watched),
        "walking": over.mean(moving & (speeds < WALKING_MPS), watched),
        "crawling": over.mean(speeds < 0.5 * top[over.span], watched * (speeds > WALKING_MPS)),
        "tunnels": over.mean(silent & (speeds > 2 * WALKING_MPS), metres),
    }


def _stop_and_go(over: _Totals, top: np.ndarray) -> dict[str, np.ndarray]:
    seconds, speeds = over.seconds, over.speeds
    dense, moving = seconds <= DENSE_S, speeds >= HALTED_MPS
    paired = dense & np.roll(dense, 1) & ~over.opens & (moving | np.roll(moving, 1))
    change = (speeds - np.roll(speeds, 1)) / ((seconds + np.roll(seconds, 1)) / 2)
    wavers = paired & np.roll(paired, 1) & (change * np.roll(change, 1) < 0)
    waver = np.minimum(np.abs(change), np.abs(np.roll(change, 1)))
    fast = paired & (speeds > 0.5 * top[over.span])

    # A halt is counted on the way down from a good pace, so that jitter at a light is one halt.
    pace = np.select([speeds < 0.15 * top[over.span], speeds > 0.45 * top[over.span]], [-1, 1])
    latest = np.maximum.accumulate(np.where((pace != 0) | over.opens, np.arange(len(pace)), 0))
    halts = (pace == -1) & (np.roll(pace[latest], 1) == 1) & ~over.opens
    hop = np.cumsum(halts | over.opens) - 1
    hop_m = np.bincount(hop, over.metres)[hop]
    found = {
        "halts_per_km": (over.sum(halts) + 0.5) / (over.sum(over.metres * dense) / 1000 + 0.3),
        "hop_m": np.exp(over.mean(np.log1p(hop_m), over.metres * dense)),
        "metro_hops": over.mean((hop_m > 800) & (hop_m < 3000), over.metres * dense),
        "surge": over.mean(np.minimum(np.abs(change), 2), paired),
        "hard_surges": over.mean(np.abs(change) > 0.6, paired),
        "wavering": over.mean(np.minimum(waver, 0.5) * wavers, fast),
        "coasting": over.mean(np.abs(change) < 0.1, fast),
        "cornering": _cornering(over, paired),
    }
    is_dense = over.mean(dense, np.minimum(seconds, SILENCE_S)) > 0.5
    return {name: np.where(is_dense, values, np.nan) for name, values in found.items()}


def _cornering(over: _Totals, paired: np.ndarray) -> np.ndarray:
    """The mean sideways acceleration while riding, in m/s²."""
    moves = over.steps.points[over.rows + 1] - over.steps.points[over.rows]
    slower = np.minimum(over.speeds, np.roll(over.speeds, 1))
    riding = paired & (slower > WALKING_MPS)
    sideways = slower * _turns(moves) / ((over.seconds + np.roll(over.seconds, 1)) / 2)
    return over.mean(np.where(riding, np.minimum(sideways, 2), 0), riding)


def _turns(moves: np.ndarray) -> np.ndarray:
    """The angle from the move before to each move, in radians."""
    headings = moves / np.linalg.norm(moves, axis=1, keepdims=True)
    return np.arccos(np.clip((headings * np.roll(headings, 1, axis=0)).sum(axis=1), -1, 1))


def _marks(over: _Totals, amounts: np.ndarray, every: float) -> np.ndarray:
    """The steps at which a running total, started afresh in each span, passes a multiple."""
    # In whole thousandths, so that no rounding carries over from other spans.
    thousandths = np.rint(amounts * 1000).astype(np.int64)
    before = np.cumsum(thousandths) - thousandths
    before -= before[over.opens][np.cumsum(over.opens) - 1]
    return np.flatnonzero(over.opens | (np.diff(before // int(every * 1000), prepend=0) != 0))


def _by_minute(over: _Totals) -> dict[str, np.ndarray]:
    """What can be seen alike at any rate down to a fix a minute."""
    marks = _marks(over, over.seconds, 60)
    span, seconds = over.span[marks], np.add.reduceat(over.seconds, marks)
    speeds = np.add.reduceat(over.metres, marks) / seconds
    paired = (np.diff(span, prepend=-1) == 0) & (seconds > 30)
    before = np.roll(speeds, 1)
    change = np.bincount(span, np.abs(speeds - before) * paired, over.count)
    return {"unevenness": change / np.bincount(span, (speeds + before) / 2 * paired, over.count)}


def _shape(over: _Totals) -> dict[str, np.ndarray]:
    marks = _marks(over, over.metres, BEND_STEP_M)
    closes = np.append(marks[1:], len(over.rows))[: len(marks)] - 1
    points, span = over.steps.points, over.span[marks]
    chords = points[over.rows[closes] + 1] - points[over.rows[marks]]
    lengths = np.linalg.norm(chords, axis=1)
    shorter = np.minimum(lengths, np.roll(lengths, 1))
    paired = (np.diff(span, prepend=-1) == 0) & (shorter > BEND_STEP_M / 3)
    bends = np.where(paired, np.degrees(_turns(chords)), 0)
    # Rails allow no corner at any speed, but their passengers may turn one on foot.
    riding = paired & (lengths > 1.5 * WALKING_MPS * np.add.reduceat(over.seconds, marks))
    riding &= np.roll(riding, 1)
    net = np.linalg.norm([np.bincount(span, axis, over.count) for axis in chords.T], axis=0)

    def mean(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.bincount(span, values * among, over.count) / np.bincount(span, among, over.count)

    return {
        "directness": net / over.sum(over.metres),
        "bend_deg": mean(bends, paired),
        "riding_bend_deg": mean(bends, riding),
        "straights": mean(bends < STRAIGHT_DEG, riding),
        "corners": mean(bends > CORNER_DEG, riding),
    }
