"""How an animal moves, as far as the generator needs to know."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from lachesis.simulate.plane import Floats

# A distribution is kept as its quantiles at these levels, and drawn from by interpolation.
LEVELS = (np.arange(101) + 0.5) / 101


@dataclass(frozen=True)
class Gait:
    """The distributions of one state, from one fix to the next."""

    steps_m: Floats
    turns_deg: Floats  # from 0, straight on, to 180, straight back


@dataclass(frozen=True)
class MovementModel:
    interval_s: float  # the time that a step takes
    stop: Gait
    move: Gait
    leave_chance: float  # that a stop ends, after each of its steps
    radius_m: float  # of a POI, inside which a stop keeps
    legs_m: Floats  # the distribution of distances from one stop to the next
    range_m: float  # random POIs keep about this near the origin


def preset(name: str) -> MovementModel:
    """A plausible animal, from round numbers that were chosen and not measured."""
    minutes, stop_step_m, move_step_m, stop_hours, radius_m, leg_m, range_m = _PRESETS[name]
    return MovementModel(
        interval_s=60 * minutes,
        stop=Gait(_lognormal(stop_step_m, 0.8), 180 * LEVELS**0.7),
        move=Gait(_lognormal(move_step_m, 0.6), 180 * LEVELS**2.5),
        leave_chance=minutes / (60 * stop_hours),
        radius_m=radius_m,
        legs_m=_lognormal(leg_m, 0.6),
        range_m=range_m,
    )


# Minutes to a step; the median step at a stop and on the move; a stop's mean hours and its radius;
# the median distance to the next stop; the range.
_PRESETS = {
    "bear": (60, 20, 500, 6, 80, 2_000, 6_000),
    "deer": (60, 25, 200, 4, 70, 600, 1_200),
    "puma": (120, 15, 900, 16, 60, 4_000, 10_000),
}


def _lognormal(median: float, spread: float) -> Floats:
    return median * np.exp([NormalDist(0, spread).inv_cdf(level) for level in LEVELS])
