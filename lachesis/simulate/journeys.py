"""Simulated journeys by several modes, for the demo and for tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl

from lachesis.simulate.demos.commuters import HOUR_S, MONDAY, ORIGIN
from lachesis.simulate.plane import Floats, Positions, gps_error, to_fixes

# Each leg's mode, and its length in seconds.
Itinerary = Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Manner:
    speed_mps: float
    acceleration: float  # m/s²
    hop_m: float  # between halts
    halt_s: float
    straight_m: float  # between corners


MANNERS = {
    "idle": Manner(0, 1, np.inf, 0, np.inf),
    "walk": Manner(1.4, 1, 500, 15, 250),
    "run": Manner(3.1, 1, 5000, 10, 500),
    "bike": Manner(4.8, 0.6, 1000, 20, 600),
    "bus": Manner(11, 0.7, 500, 25, 2000),
    "car": Manner(16, 1.2, 1800, 35, 1200),
    "train": Manner(28, 0.7, 6000, 50, np.inf),
}
_DEMO_DAYS: tuple[Itinerary, ...] = (
    (("walk", 360), ("idle", 300), ("bus", 1200), ("walk", 300)),
    (("bike", 600), ("walk", 180), ("train", 1100), ("walk", 420)),
    (("car", 1000), ("walk", 300)),
    (("bike", 1300),),
    (("run", 1500),),
)


def journey(
    subject: str,
    itinerary: Itinerary,
    start_s: float = MONDAY.timestamp(),
    every_s: int = 1,
    error_m: float = 2,
    seed: int = 0,
) -> pl.DataFrame:
    """Simulated fixes, each with its true `mode`."""
    random = np.random.default_rng(seed)
    path = _path(itinerary, random)[::every_s]
    modes = [mode for mode, seconds in itinerary for _ in range(seconds)][::every_s]
    seen = path + gps_error(random, error_m, len(path))
    fixes = to_fixes(subject, start_s + every_s * np.arange(len(path)), seen, ORIGIN)
    return fixes.with_columns(mode=pl.Series(modes, dtype=pl.Categorical))


def demo_traveller(seed: int = 0) -> pl.DataFrame:
    """Two simulated weeks, with no labels, of someone who goes out and back in five ways."""
    random = np.random.default_rng(seed)
    routes = [_path(itinerary, random)[::10] for itinerary in _DEMO_DAYS]
    times, places = [], []
    for day in range(14):
        out, stay = routes[day % len(routes)], np.zeros(HOUR_S // 240)
        path = np.concatenate([stay, out, stay + out[-1], out[::-1], stay])
        waits = np.repeat([240, 10, 240, 10, 240], [len(stay), len(out)] * 2 + [len(stay)])
        leaves_s = (MONDAY + timedelta(days=day, hours=random.uniform(7, 9))).timestamp()
        times.append(leaves_s + np.cumsum(waits))
        places.append(path + gps_error(random, 3, len(path)))
    return to_fixes("traveller", np.concatenate(times), np.concatenate(places), ORIGIN)


def _path(itinerary: Itinerary, random: np.random.Generator) -> Positions:
    """A position for each second, along a grid of streets."""
    steps, heading = [], 1j ** random.integers(4)
    for mode, seconds in itinerary:
        speeds = _speeds(MANNERS[mode], seconds, random)
        corners = random.random(seconds) < speeds / MANNERS[mode].straight_m
        # Left and right by turns, so that the journey gets somewhere.
        steps.append(speeds * heading * 1j ** (np.cumsum(corners) % 2))
    return np.cumsum(np.concatenate(steps))


def _speeds(manner: Manner, seconds: int, random: np.random.Generator) -> Floats:
    speeds: list[float] = []
    while len(speeds) < seconds:
        cruise = manner.speed_mps * random.uniform(0.85, 1.15)
        hop_m = manner.hop_m * random.uniform(0.5, 1.5)
        length = min(int(hop_m / cruise), seconds) if cruise else seconds
        ramp = manner.acceleration * np.minimum(np.arange(length), np.arange(length)[::-1])
        halt = np.zeros(int(manner.halt_s * random.uniform(0.5, 1.5)))
        speeds += [*np.minimum(ramp, cruise), *halt]
    stopping = manner.acceleration * np.arange(seconds)[::-1]
    return np.minimum(speeds[:seconds], stopping)
