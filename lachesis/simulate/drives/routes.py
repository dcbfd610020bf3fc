"""Roads for simulated drives, on the flat map of `plane`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lachesis.simulate.plane import Floats, Positions

STEP_M = 2.0
TOWN_MPS = 50 / 3.6
_CORNER_M = 11.0
_BEND_STEP_M = 20.0
# Each kind of road's limit, its shortest and longest stretch, and its usual curvature per metre.
_ROADS = (
    (30 / 3.6, 120, 350, 0.002),
    (TOWN_MPS, 200, 900, 0.0015),
    (80 / 3.6, 600, 1_800, 0.001),
    (110 / 3.6, 1_500, 4_000, 0.0004),
)
_ROAD_MIX = (1.5, 4.0, 1.2, 0.4)


@dataclass(frozen=True)
class Route:
    """A line with rounded corners. Each array has a value for every `STEP_M` along it."""

    points: Positions
    curvature: Floats  # per metre, positive to the left
    limits_mps: Floats

    @classmethod
    def through(
        cls, corners: Sequence[complex] | Positions, limit_mps: float | Floats = TOWN_MPS
    ) -> Self:
        """Follow corners, given as metres east + north × 1j, with one limit or one for each."""
        line = np.asarray(corners, complex)
        points, limits = _evenly(line, np.broadcast_to(limit_mps, len(line)))
        rounded = gaussian_filter1d(points, _CORNER_M / STEP_M, mode="nearest")
        points, limits = _evenly(rounded, limits)
        heading = np.unwrap(np.angle(np.gradient(points)))
        return cls(points, np.gradient(heading, STEP_M), limits)

    @classmethod
    def draw(cls, random: np.random.Generator, length_m: float = 6_000, start: complex = 0) -> Self:
        """Bending roads that meet at junctions. Each route has its own mix of fast and slow."""
        mix = random.dirichlet(_ROAD_MIX)
        steps = max(round(length_m / _BEND_STEP_M), 5)
        turns: list[float] = []
        limits: list[float] = []
        while len(turns) < steps:
            kind = random.choice(len(_ROADS), p=mix) if turns else 1
            limit, shortest, longest, curvature = _ROADS[kind]
            count = round(random.uniform(shortest, longest) / _BEND_STEP_M)
            bends = wander(random, count, 8) * curvature * _BEND_STEP_M
            if random.random() < 0.7:
                bends[0] = random.choice([-1, 1]) * random.uniform(1.2, 1.8)
            turns.extend(bends)
            limits.extend([limit] * count)
        headings = random.uniform(0, 2 * np.pi) + np.cumsum(turns[:steps])
        moves = np.append(0, _BEND_STEP_M * np.exp(1j * headings))
        return cls.through(start + moves.cumsum(), np.array([limits[0], *limits[:steps]]))

    @property
    def along_m(self) -> Floats:
        return np.arange(len(self.points), dtype=float) * STEP_M


def wander(random: np.random.Generator, count: int, period: float) -> Floats:
    """Smooth noise of about unit spread, which takes a new value every `period` steps."""
    knots = random.normal(0, 1.15, int(count / period) + 3)
    share, knot = np.modf(np.arange(count) / period + random.random())
    before, after = knots[knot.astype(int)], knots[knot.astype(int) + 1]
    return before + (after - before) * share * share * (3 - 2 * share)


def _evenly(points: Positions, limits: Floats) -> tuple[Positions, Floats]:
    along = np.append(0, np.abs(np.diff(points)).cumsum())
    wanted = np.arange(0, along[-1], STEP_M)
    return np.interp(wanted, along, points), limits[along.searchsorted(wanted)]
