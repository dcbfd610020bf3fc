"""Thresholds that suit a track's fix interval, from one second to a day or so."""

import numpy as np

from lachesis.stops.sphere import Floats, Integers

MINUTE_S = 60.0
DAY_S = 86_400.0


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
        # Slower than walking, but no less than GPS error and no more than the source's 500 m.
        "max_step_m": np.clip(0.5 * interval_s, 30, 500),
        # A receiver at rest can drift one way for a minute, and among hundreds of fixes a few line
        # up by chance. Sparse tracks get the source's 1: there, two straight steps are a journey.
        "max_straight_fixes": np.where(
            interval_s <= 5 * MINUTE_S, np.maximum(MINUTE_S // interval_s, 4), 1
        ),
    }


def _times(interval_s: Floats) -> dict[str, Floats]:
    # One and a half intervals lie between one step and two, however the schedule jitters.
    return {
        "min_duration_s": np.maximum(1.5 * interval_s, 10 * MINUTE_S),
        "max_gap_s": np.maximum(1.5 * interval_s, DAY_S),
    }
