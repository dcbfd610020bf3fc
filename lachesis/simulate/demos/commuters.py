"""Six simulated weeks in the lives of four commuters."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from lachesis.simulate.plane import gps_error, to_fixes

# Chicago's main streets are half a mile apart and run true, so made-up routes follow real roads.
ORIGIN = (-87.6868, 41.8812)
TIMEZONE = "America/Chicago"
BLOCK_M = 811
MONDAY = datetime(2025, 5, 5, tzinfo=ZoneInfo(TIMEZONE))
DAYS = 42
# The first commuter takes these days off, and spends them at a cabin.
HOLIDAY = range(8, 13)
HOUR_S = 3600
MOVING_INTERVAL_S, RESTING_INTERVAL_S = 20, 240

# Places are street corners, in blocks east and north of the origin.
OFFICE, STUDIO, CLINIC = 4 + 1j, 2 + 4j, 1 - 1j
MARKET, GYM, PARK, CINEMA = -1 + 4j, 1 + 6j, -2 + 3j, 3 + 6j
CABIN = -12 + 12j


@dataclass(frozen=True)
class Commuter:
    home: complex
    work: complex
    shop: complex
    leaves_at_h: float
    speed_mps: float
    away: range = range(0)


COMMUTERS = (
    Commuter(home=-4 + 7j, work=OFFICE, shop=MARKET, leaves_at_h=7.7, speed_mps=11, away=HOLIDAY),
    Commuter(home=-6 + 2j, work=STUDIO, shop=MARKET, leaves_at_h=8.8, speed_mps=10.5),
    Commuter(home=0 + 9j, work=OFFICE, shop=2 + 8j, leaves_at_h=8.2, speed_mps=5),
    Commuter(home=-5 + 5j, work=CLINIC, shop=-4 + 1j, leaves_at_h=6.5, speed_mps=10),
)


def demo_fixes(seed: int = 0) -> pl.DataFrame:
    """Simulated phone fixes, arranged into tracks, with GPS error, a few spikes and some gaps."""
    randoms = np.random.default_rng(seed).spawn(len(COMMUTERS))
    return pl.concat(
        _record(f"commuter-{number}", commuter, random)
        for number, (commuter, random) in enumerate(zip(COMMUTERS, randoms, strict=True), 1)
    ).rechunk()


def _outings(
    commuter: Commuter, weekday: int, random: np.random.Generator
) -> tuple[float, list[tuple[complex, float]]]:
    """The hour of leaving home, then each place visited and the hours spent there."""
    if weekday >= 5:
        visits = [(commuter.shop, 1.0), (CINEMA, 2.3)] if weekday == 5 else [(PARK, 2.5)]
        return random.normal(11.5, 1), [visit for visit in visits if random.random() < 0.8]
    visits = [(commuter.work, 7.0 if weekday == 4 else 8.5)]
    if weekday in (1, 3) and random.random() < 0.7:
        visits.append((GYM, 1.2))
    elif random.random() < 0.35:
        visits.append((commuter.shop, 0.5))
    return random.normal(commuter.leaves_at_h, 0.2), visits


def _route(start: complex, end: complex, random: np.random.Generator) -> list[complex]:
    """Door to door by one of three ways: across first, up first, or by a street in between."""
    street = random.choice([end.real, start.real, (start.real + end.real) // 2], p=[0.6, 0.3, 0.1])
    corners = [start, complex(street, start.imag), complex(street, end.imag), end]
    return [_door(start), *(corner * BLOCK_M for corner in corners), _door(end)]


def _door(place: complex) -> complex:
    return place * BLOCK_M + 45 + 35j


def _waypoints(commuter: Commuter, random: np.random.Generator) -> Iterator[tuple[float, complex]]:
    """Seconds since the start, and the position then. Motion between two of them is steady."""
    yield 0, _door(commuter.home)
    for day in range(DAYS):
        hour, visits = _outings(commuter, day % 7, random)
        if day in commuter.away:
            visits = [(CABIN, 24 * len(commuter.away) - 17)] if day == commuter.away.start else []
        now, here = (24 * day + hour) * HOUR_S, commuter.home
        for place, hours in [*visits, (commuter.home, 0)] if visits else []:
            route = _route(here, place, random)
            yield now, route[0]
            for corner, next_corner in pairwise(route):
                now += abs(next_corner - corner) / commuter.speed_mps * random.uniform(0.85, 1.3)
                yield now, next_corner
            now, here = now + hours * HOUR_S * random.uniform(0.92, 1.08), place
    yield DAYS * 24 * HOUR_S, _door(commuter.home)


def _record(subject: str, commuter: Commuter, random: np.random.Generator) -> pl.DataFrame:
    """Sample a life as a phone would: often on the move, seldom at rest, not at all when off."""
    times, places = map(np.array, zip(*_waypoints(commuter, random), strict=True))
    seconds = np.arange(0.0, times[-1], MOVING_INTERVAL_S)
    truth = np.interp(seconds, times, places)
    moving = np.gradient(truth) != 0
    recorded = moving | (seconds % RESTING_INTERVAL_S == 0)
    for night in random.choice(DAYS - 1, 3, replace=False) + 1:
        recorded &= abs(seconds / HOUR_S - (24 * night + 2)) > 3
    seconds, truth, moving = seconds[recorded], truth[recorded], moving[recorded]

    positions = truth + gps_error(random, 1, len(truth)) * np.where(moving, 4, 6)
    mid_trip = np.flatnonzero(np.convolve(moving, np.ones(9), "same") == 9)
    spikes = random.choice(mid_trip, 3, replace=False)
    positions[spikes] += random.uniform(1800, 2500, 3) * np.exp(2j * np.pi * random.random(3))
    return to_fixes(subject, MONDAY.timestamp() + seconds, positions, ORIGIN)
