"""Cuts recordings into stretches of one gait, by the likeliest path through a few states.

Changing state has a price, and a vehicle may halt for a small one. So a red light or a crawl does
not end a drive, while a minute or two of real walking does.
"""

import numpy as np
import polars as pl
from numba import njit

from lachesis.tables.labels import MODES
from lachesis.telematics.modes.shaking import fit_of_shakes
from lachesis.telematics.modes.spans import FOLLOWS_ON, SECONDS, join_up, members, rows_within
from lachesis.telematics.modes.tables import STRETCHES
from lachesis.telematics.modes.waypoints import Steps

GAITS = ("idle", "walk", "run", "bike", "motor")
SPEED_REACH_S = 10
# Costs are for this long. A longer step counts for no more than `MAX_WEIGHT_S`.
UNIT_S = 10
MAX_WEIGHT_S = 90
MIN_CHANGE_S, MAX_SLOW_START_S = 60, 420

_SPEEDS_MPS = (0.2, 0.5, 0.9, 1.7, 2.3, 3.0, 4.0, 6.0, 8.0, 11.0, 15.0)
# Speed alone cannot tell running from slow cycling, so only sensors cut between the two.
_COST_OF_SPEED = {
    "idle": (0.0, 0.4, 1.5, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0),
    "walk": (0.5, 0.2, 0.0, 0.0, 0.7, 1.8, 3.0, 4.0, 4.5, 5.0, 6.0),
    "run": (0.9, 1.0, 1.2, 0.9, 0.3, 0.1, 0.1, 2.0, 4.0, 5.0, 6.0),
    "bike": (0.5, 0.8, 1.0, 0.8, 0.3, 0.0, 0.0, 0.0, 0.5, 2.0, 5.0),
    "motor": (0.35, 0.6, 0.9, 0.8, 0.5, 0.3, 0.25, 0.15, 0.0, 0.0, 0.0),
}
# From the row's gait to the column's. People seldom change vehicles without walking.
_COST_OF_CHANGE = np.array(
    [
        [0, 4, 5, 5, 5],
        [4, 0, 6, 5, 5],
        [5, 6, 0, 20, 20],
        [5, 5, 20, 0, 20],
        [5, 5, 20, 20, 0],
    ],
    np.float64,
)
# Within a stay, anything but idling needs this much more evidence.
_COST_IN_STAY = 0.2
_MAX_COST_OF_SHAKE = 2.0
# A halted vehicle feels like a table, so stillness is only weak evidence against one.
_COST_OF_STILLNESS = 0.3


def find_stretches(
    steps: Steps, shakes: pl.DataFrame, stays: pl.DataFrame, moves: pl.DataFrame
) -> pl.DataFrame:
    """Stretches cover trips, and reach into a stay for as long as the subject keeps moving."""
    slots = _slots(steps, shakes, stays, moves)
    if slots.is_empty():
        return STRETCHES.to_frame()
    opens = ~slots.select(FOLLOWS_ON).to_series().to_numpy()
    path = cheapest_path(_costs(slots, shakes), opens, _COST_OF_CHANGE)
    stretches = slots.with_columns(
        gait=pl.Series(GAITS).gather(path),
        staying_s=SECONDS * pl.col("staying"),
        seen_staying=pl.col("staying") & pl.col("speed").is_not_null(),
    )
    totals = pl.sum("staying_s"), pl.col("seen_staying").all()
    for gait in (pl.col("gait"), _without_brief_walks(), _without_slow_starts()):
        stretches = join_up(stretches.with_columns(gait=gait), "gait", *totals)
    stretches = stretches.filter((pl.col("gait") != "idle") | (2 * pl.col("staying_s") < SECONDS))
    # Moving about that never leaves a stay is part of the stay.
    leaves = ~pl.col("seen_staying").all().over("outing")
    outings = stretches.with_columns(outing=(~FOLLOWS_ON).cum_sum())
    return outings.filter(leaves).select(STRETCHES.names())


def _without_brief_walks() -> pl.Expr:
    """The path slips through a moment of walking to change vehicles cheaply."""
    gait = pl.col("gait")
    is_brief = FOLLOWS_ON & FOLLOWS_ON.shift(-1) & (SECONDS < MIN_CHANGE_S)
    return pl.when(is_brief & (gait == "walk")).then(gait.shift()).otherwise(gait)


def _without_slow_starts() -> pl.Expr:
    """A few minutes at a cyclist's pace, hard against a drive, are part of the drive."""
    gait = pl.col("gait")
    drives = gait == "motor"
    beside_a_drive = (FOLLOWS_ON & drives.shift()) | (FOLLOWS_ON & drives).shift(-1)
    is_slow = (gait == "bike") & beside_a_drive & (SECONDS < MAX_SLOW_START_S)
    return pl.when(is_slow).then(pl.lit("motor")).otherwise(gait)


def _slots(
    steps: Steps, shakes: pl.DataFrame, stays: pl.DataFrame, moves: pl.DataFrame
) -> pl.DataFrame:
    """Recorded time, cut at each waypoint and each window of sensors, with what both say of it."""
    waypoints = steps.waypoints
    first, end = rows_within(moves, waypoints)
    # A move may begin and end at fixes that thinning dropped.
    on_trip = steps.seconds <= MAX_WEIGHT_S * 2
    on_trip[members(first, end - 1)[0]] = True
    speeds = np.where(on_trip & (steps.seconds > 0), steps.speeds(SPEED_REACH_S), np.nan)
    weights = np.minimum(1, MAX_WEIGHT_S / np.maximum(steps.seconds, 1))
    changes = [
        shakes.select("subject", time="end", window=pl.lit(-1, pl.Int64)),
        shakes.select("subject", time="start", window=pl.int_range(pl.len())),
        stays.select("subject", time="end", staying=False),
        stays.select("subject", time="start", staying=True),
        waypoints.select("subject", "time", speed=speeds, weight=weights),
    ]
    subject = pl.col("subject")
    return (
        pl.concat(changes, how="diagonal")
        .sort("subject", "time", maintain_order=True)
        .select(
            subject,
            pl.col("speed", "weight", "window", "staying").forward_fill(),
            start="time",
            end=pl.when(subject == subject.shift(-1)).then(pl.col("time").shift(-1)),
        )
        .with_columns(
            pl.col("speed").fill_nan(None),
            pl.col("window").fill_null(-1),
            pl.col("staying").fill_null(False),
        )
        .filter(SECONDS > 0, pl.col("speed").is_not_null() | (pl.col("window") >= 0))
    )


def _costs(slots: pl.DataFrame, shakes: pl.DataFrame) -> np.ndarray:
    speeds, weights = slots["speed"].to_numpy(), slots["weight"].to_numpy()
    costs = np.column_stack([np.interp(speeds, _SPEEDS_MPS, _COST_OF_SPEED[g]) for g in GAITS])
    costs = np.nan_to_num(costs * weights[:, None])
    costs[slots["staying"].to_numpy(), 1:] += _COST_IN_STAY
    sensed = slots["window"].to_numpy()
    costs[sensed >= 0] += _costs_of_shakes(shakes)[sensed[sensed >= 0]]
    return costs * slots.select(SECONDS / UNIT_S).to_numpy()


def _costs_of_shakes(shakes: pl.DataFrame) -> np.ndarray:
    by_mode = np.minimum(-fit_of_shakes(shakes) / 2, _MAX_COST_OF_SHAKE)
    costs = np.column_stack([by_mode[:, :4], by_mode[:, MODES.index("bus") :].min(axis=1)])
    costs[:, 3:] = np.minimum(costs[:, 3:], costs[:, :1] + _COST_OF_STILLNESS)
    return costs


@njit(cache=True, nogil=True)
def cheapest_path(costs: np.ndarray, opens: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The state of each row (Viterbi 1967). A row that `opens` may take any state for free."""
    rows, states = costs.shape
    came_from = np.zeros((rows, states), np.int8)
    total, before = np.zeros(states), np.zeros(states)
    for row in range(rows):
        total, before = before, total
        for state in range(states):
            total[state] = np.inf
            for earlier in range(states):
                cost = before[earlier] + (0.0 if opens[row] else changes[earlier, state])
                if cost < total[state]:
                    total[state], came_from[row, state] = cost, earlier
            total[state] += costs[row, state]
        # Kept small, so that one subject's sums are rounded alike whoever came before.
        least = total.min()
        for state in range(states):
            total[state] -= least
    path = np.empty(rows, np.int64)
    state = int(total.argmin())
    for row in range(rows - 1, -1, -1):
        path[row] = state
        state = came_from[row, state]
    return path
