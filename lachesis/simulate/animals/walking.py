"""The generator's walk (Sun 2016): head for a POI, wander inside it, and go on to the next."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.simulate.animals.model import MovementModel
from lachesis.simulate.plane import Floats, Positions

# Draws that break a model's rule are drawn again, up to this many times.
TRIES = 30


class Walk(NamedTuple):
    positions: Positions  # one interval of the model apart
    stops: NDArray[np.int64]  # the index in `sites` of each position's stop, or -1 on the move
    sites: Positions  # the centre of each stop in turn


def walk(model: MovementModel, pois: Positions, count: int, random: np.random.Generator) -> Walk:
    """Visit all the POIs in rounds. With none, each stop is at a new one around the origin."""
    gaits = (model.stop.steps_m, model.stop.turns_deg, model.move.steps_m, model.move.turns_deg)
    sizes = float(model.leave_chance), float(model.radius_m), float(model.range_m)
    return Walk(*_walk(random, count, pois, *gaits, model.legs_m, *sizes))


@njit(cache=True, nogil=True)
def _walk(
    random: np.random.Generator,
    count: int,
    pois: Positions,
    stop_steps_m: Floats,
    stop_turns_deg: Floats,
    move_steps_m: Floats,
    move_turns_deg: Floats,
    legs_m: Floats,
    leave_chance: float,
    radius_m: float,
    range_m: float,
) -> tuple[Positions, NDArray[np.int64], Positions]:
    positions, sites = np.empty(count, np.complex128), np.empty(count, np.complex128)
    stops, waiting = np.full(count, -1), np.ones(len(pois), np.bool_)
    if len(pois):
        start = random.integers(0, len(pois))
        site, waiting[start] = pois[start], False
    else:
        site = _within(random, range_m / 2)
    here, heading = site + _within(random, radius_m / 2), _bearing(random)
    stop, is_stopped, has_wandered = 0, True, False
    sites[0] = site
    for fix in range(count):
        positions[fix], stops[fix] = here, stop if is_stopped else -1
        if is_stopped and has_wandered and random.random() < leave_chance:
            leg_m = _draw(random, legs_m)
            if len(pois):
                site = _next_poi(pois, waiting, site, leg_m)
            else:
                site = _new_poi(random, site, leg_m, range_m)
            is_stopped, heading = False, 0j

        if is_stopped:
            step = _wander(random, site - here, heading, stop_steps_m, stop_turns_deg, radius_m)
            has_wandered = True
        else:
            step = _approach(random, site - here, heading, move_steps_m, move_turns_deg, radius_m)
            if abs(site - here - step) <= radius_m and fix + 1 < count:
                stop, is_stopped, has_wandered = stop + 1, True, False
                sites[stop] = site
        here += step
        heading = step / abs(step) if step else _bearing(random)
    return positions, stops, sites[: stop + 1].copy()


@njit(cache=True, nogil=True)
def _approach(
    random: np.random.Generator,
    to_site: complex,
    heading: complex,
    steps_m: Floats,
    turns_deg: Floats,
    radius_m: float,
) -> complex:
    """The move model: a step that ends closer to the POI. With no heading, set off towards it."""
    length_m, away_m = _draw(random, steps_m), abs(to_site)
    if length_m >= away_m:
        return to_site + _within(random, radius_m / 2)
    for _ in range(TRIES):
        straight = length_m * (heading if heading else to_site / away_m)
        left, right = _either_way(random, straight, turns_deg)
        step = left if abs(to_site - left) < abs(to_site - right) else right
        if abs(to_site - step) < away_m:
            return step
    return length_m * to_site / away_m


@njit(cache=True, nogil=True)
def _wander(
    random: np.random.Generator,
    to_site: complex,
    heading: complex,
    steps_m: Floats,
    turns_deg: Floats,
    radius_m: float,
) -> complex:
    """The stop model: a step that ends inside the POI."""
    for attempt in range(TRIES):
        # Turns are tried first, since each new length favours the short ones.
        if attempt % 5 == 0:
            length_m = _draw(random, steps_m)
        for step in _either_way(random, length_m * heading, turns_deg):
            if abs(to_site - step) <= radius_m:
                return step
    return to_site


@njit(cache=True, nogil=True)
def _next_poi(pois: Positions, waiting: NDArray[np.bool_], site: complex, leg_m: float) -> complex:
    """Of those not yet visited in this round, the one whose distance is most like the leg's."""
    if not waiting.any():
        waiting[:] = pois != site
    best, least = 0, math.inf
    for poi in range(len(pois)):
        misfit = abs(abs(pois[poi] - site) - leg_m) if waiting[poi] else math.inf
        if misfit < least:
            best, least = poi, misfit
    waiting[best] = False
    return pois[best]


@njit(cache=True, nogil=True)
def _new_poi(random: np.random.Generator, site: complex, leg_m: float, range_m: float) -> complex:
    for _ in range(TRIES):
        poi = site + leg_m * _bearing(random)
        if abs(poi) <= max(range_m, abs(site)):
            break
    return poi


@njit(cache=True, nogil=True)
def _either_way(
    random: np.random.Generator, straight: complex, turns_deg: Floats
) -> tuple[complex, complex]:
    """A step after one turn to the left and to the right, in either order."""
    side = 1 if random.random() < 0.5 else -1
    turn = cmath.rect(1.0, side * math.radians(_draw(random, turns_deg)))
    return straight * turn, straight / turn


@njit(cache=True, nogil=True)
def _draw(random: np.random.Generator, quantiles: Floats) -> float:
    place = random.random() * (len(quantiles) - 1)
    below = int(place)
    return quantiles[below] + (place - below) * (quantiles[below + 1] - quantiles[below])


@njit(cache=True, nogil=True)
def _bearing(random: np.random.Generator) -> complex:
    return cmath.rect(1.0, 2 * math.pi * random.random())


@njit(cache=True, nogil=True)
def _within(random: np.random.Generator, radius_m: float) -> complex:
    return radius_m * math.sqrt(random.random()) * _bearing(random)
