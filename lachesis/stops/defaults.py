"""Thresholds that suit a track's fix interval, from one second to a day or so."""

import numpy as np

from lachesis.stops.sphere import Floats, Integers

MINUTE_S = 60.0
DAY_S = 86_400.0
# Fixes this close follow the path. Between later ones, the subject may have gone anywhere.
DENSE_S = 5 * MINUTE_S
# Between dense fixes, a slow animal moves no farther than GPS error, and turns at random even as
# it travels. Over this long, its travel stands out.
SPAN_S = 15 * MINUTE_S
# Holds GPS error, and the error of a POI that was marked by eye.
BUFFER_M = 50.0


def usual_interval_s(median_step_s: Floats, steps: Integers) -> Floats:
    """The schedule behind a median step. Rounding keeps thresholds still as new fixes arrive."""
    unit_s = np.select([median_step_s < MINUTE_S, median_step_s < 30 * MINUTE_S], [1, 60], 600)
    interval_s = np.maximum(np.rint(median_step_s / unit_s) * unit_s, 1)
    # One or two steps show no schedule: two fixes a year apart are not a yearly tracker.
    return np.where(steps < 3, np.minimum(interval_s, MINUTE_S), np.minimum(interval_s, DAY_S))


def longest_observed_step_s(interval_s: Floats) -> Floats:
    """Longer steps are gaps. One missed fix is not one, nor is a tracker dozing while at rest."""
    return np.maximum(2.5 * interval_s, 15 * MINUTE_S)


def for_stays(interval_s: Floats, *, as_radius: bool) -> dict[str, Floats]:
    # What holds a building or a resting site, with GPS error, does not depend on the fix rate.
    return _times(interval_s) | {"roaming_m": np.full_like(interval_s, 100 if as_radius else 200)}


def for_smot(interval_s: Floats) -> dict[str, Floats]:
    return _times(interval_s) | {
        "min_turn_deg": np.full_like(interval_s, 90),
        # Slower than walking, but no less than GPS error and no more than the source's 500 m.
        "max_step_m": np.clip(0.5 * interval_s, 30, 500),
        # A receiver at rest can drift one way for a minute, and among hundreds of fixes a few line
        # up by chance. Sparse tracks get the source's 1: there, two straight steps are a journey.
        "max_straight_fixes": np.where(
            interval_s <= DENSE_S, np.maximum(MINUTE_S // interval_s, 4), 1
        ),
        # Either way along the path, so that a neighbourhood spans what a stay may.
        "path_m": np.full_like(interval_s, 100),
        "buffer_m": np.full_like(interval_s, BUFFER_M),
    }


def span_for(interval_s: Floats, min_duration_s: float | None) -> Floats:
    """How long DDB-SMoT's steps should take, or 0 for from each fix to the next."""
    span_s = SPAN_S if min_duration_s is None else min(SPAN_S, min_duration_s / 1.5)
    return np.where(interval_s <= DENSE_S, span_s, 0)


def for_ddb(interval_s: Floats, dividing_step_m: Floats) -> dict[str, Floats]:
    """Where a track shows its own short and long steps, they decide, and turns only confirm.

    Headings at a stop are close to random. Half its turns are under 90°, so the source's values
    end it early or cut it in two every few fixes. Only a sixth are under 30°.
    """
    usual = for_smot(interval_s)
    # Up to a round number, which keeps still as new fixes arrive.
    round_m = np.array([30, 50, 75, 100, 150, 200, 300, 500, np.inf])
    step_m = round_m[np.searchsorted(round_m[:-1], dividing_step_m)]
    own = {
        "max_step_m": np.minimum(step_m, usual["max_step_m"]),
        "min_turn_deg": 30,
        "max_straight_fixes": 3,
    }
    is_known = np.isfinite(dividing_step_m)
    return usual | {name: np.where(is_known, value, usual[name]) for name, value in own.items()}


def _times(interval_s: Floats) -> dict[str, Floats]:
    # One and a half intervals lie between one step and two, however the schedule jitters.
    return {
        "min_duration_s": np.maximum(1.5 * interval_s, 10 * MINUTE_S),
        "max_gap_s": np.maximum(1.5 * interval_s, DAY_S),
    }
