"""What the networks are told about each fix. All of it comes from that fix and earlier ones."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from lachesis.forecast.scales import Scales
from lachesis.forecast.timeline import Floats, Offsets, Rows, Timeline

# In horizons, the least time between one remembered fix and the next, going back. So a track with
# a fix a second is remembered about as far as one with a fix a minute.
LOOK_BACK = (1 / 30, 1 / 6, 1 / 4, 1 / 2, 1, 2, 4)
STEPS = len(LOOK_BACK)
DIRECTIONS = 8
# In units: less movement than this says nothing of direction.
LEAST_MOVE = 0.08
_DAY_MS = 86_400_000


@dataclass(frozen=True)
class Recent:
    """Each fix and those before it, latest first. A history that runs out repeats its last fix."""

    rows: Rows
    offsets: Offsets  # from the latest fix
    gaps_s: Floats  # from each fix back to the next; 0 where there is none
    speed_mps: Floats
    heading: Offsets  # of length 1, or 0 if unknown
    occupied: Floats
    direction: Rows  # of travel, as one of `DIRECTIONS`; or that number itself, if unknown

    @classmethod
    def of(cls, timeline: Timeline, rows: Rows, scales: Scales, depth: Rows | int = STEPS) -> Self:
        chain = [rows]
        for step, least in enumerate(LOOK_BACK):
            found = timeline.earlier(chain[-1], least * scales.horizon_s, scales.memory_s)
            remembered = (timeline.seconds(found, rows) <= scales.memory_s) & (step < depth)
            chain.append(np.where(remembered, found, chain[-1]))
        history = np.stack(chain, axis=1)
        offsets = timeline.offsets(rows[:, None], history)
        gaps_s = np.stack([timeline.seconds(old, new) for new, old in pairwise(chain)], axis=1)
        steps = history[:, :-1]
        speed_mps = timeline.speed_mps[steps]
        heading = np.nan_to_num(1j * np.exp(-1j * np.radians(timeline.heading_deg[steps])))

        away = np.abs(offsets) > LEAST_MOVE * scales.unit_m
        came_from = offsets[np.arange(len(rows)), away.argmax(axis=1)]
        trusted = (heading[:, 0] != 0) & (~(speed_mps[:, 0] < 1) | (came_from == 0))
        travel = np.where(trusted, heading[:, 0], -came_from)
        nearest = np.rint(np.angle(travel) / (2 * np.pi) * DIRECTIONS).astype(int) % DIRECTIONS
        direction = np.where(travel == 0, DIRECTIONS, nearest)
        return cls(
            history, offsets, gaps_s, speed_mps, heading, timeline.occupied[steps], direction
        )

    @property
    def facing(self) -> Offsets:
        """The direction of travel as a column. Networks see and answer relative to it."""
        return np.exp(2j * np.pi * self.direction / DIRECTIONS)[:, None]

    @property
    def velocities(self) -> Offsets:
        return -np.diff(self.offsets, axis=1) / np.maximum(self.gaps_s, 1e-3)

    def steps(self, scales: Scales) -> np.ndarray:
        """The features of each remembered step, oldest first."""
        turn, unit_mps = self.facing.conj(), scales.unit_m / scales.horizon_s
        velocity = _squashed(self.velocities * turn / unit_mps)
        offset = _squashed(self.offsets[:, 1:] * turn / scales.unit_m) / 2
        heading = self.heading * turn
        features = (
            velocity.real,
            velocity.imag,
            np.log1p(np.abs(velocity) * 30) / 3,
            offset.real,
            offset.imag,
            np.log1p(self.gaps_s / scales.horizon_s * 4) - 1,
            self.gaps_s == 0,
            np.nan_to_num(np.arcsinh(self.speed_mps / unit_mps)),
            np.nan_to_num(np.sign(self.speed_mps - 0.5)),
            heading.real,
            heading.imag,
            np.nan_to_num(2 * self.occupied - 1),
        )
        return np.stack(features, axis=-1)[:, ::-1]

    def whereabouts(self, timeline: Timeline, scales: Scales) -> np.ndarray:
        """The position and the time of day at each step, oldest first."""
        rows = self.rows[:, -2::-1]
        place = _squashed(timeline.positions(rows, scales.lon, scales.lat) / scales.unit_m / 20)
        clock = _time_of_day(timeline, rows)
        return np.stack([place.real, place.imag, clock.real, clock.imag], axis=-1)

    def context(self, timeline: Timeline, scales: Scales) -> np.ndarray:
        """The direction, the time of day, and the last step unsquashed."""
        clock = _time_of_day(timeline, self.rows[:, 0])
        velocity = self.velocities[:, 0] * self.facing[:, 0].conj()
        speeds = np.stack([velocity.real, velocity.imag, np.nan_to_num(self.speed_mps[:, 0])], 1)
        speeds = (speeds * scales.horizon_s / scales.unit_m / 2).clip(-5, 5)
        directions = np.eye(DIRECTIONS + 1)[self.direction]
        return np.column_stack([directions, clock.real, clock.imag, speeds])


def _time_of_day(timeline: Timeline, rows: Rows) -> Offsets:
    return np.exp(2j * np.pi * (timeline.unix_ms[rows] % _DAY_MS) / _DAY_MS)


def _squashed(values: Offsets) -> Offsets:
    """Shorten long vectors, so that a device's wild jump does not swamp the rest."""
    length = np.abs(values) + 1e-9
    return values * (np.arcsinh(length) / length)
