"""Finds which way is forward in a levelled phone. Level vectors are complex numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from lachesis.telematics.series import RATE_HZ, Array

ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
# An angle counts as right within this much.
TOLERANCE = np.radians(20)
# Errors last for a few seconds, so a second is worth less than one independent sample.
_SAMPLES_PER_S = 0.4
# The chance in each second that the phone was spun round unseen.
_SPIN_CHANCE = 1e-7


@dataclass(frozen=True)
class Expectation:
    """The acceleration that the vehicle should have, and the spreads along and across it."""

    acceleration: Array
    along: Array
    across: Array


@dataclass(frozen=True)
class Evidence:
    """The Gaussian log-likelihood of each second, if forward lies at an angle φ.

    Less its mean over all angles, it is Re(`first` e^-iφ) + Re(`second` e^-2iφ).
    """

    first: Array
    second: Array

    @classmethod
    def of(cls, level: Array, expected: Expectation) -> Self:
        along, across = expected.along**-2.0, expected.across**-2.0
        pull = expected.acceleration.real * along - 1j * expected.acceleration.imag * across
        terms = (level * pull, level**2 * (across - along) / 4)
        each_second = np.arange(0, len(level), RATE_HZ)
        return cls(
            *(np.add.reduceat(term, each_second) * _SAMPLES_PER_S / RATE_HZ for term in terms)
        )

    def pooled(self) -> Self:
        return type(self)(*(term.sum(keepdims=True) for term in vars(self).values()))

    def at(self, angles: Array) -> Array:
        terms = np.column_stack([self.first, self.second])
        turns = np.exp(1j * np.outer([1, 2], angles))
        return terms.real @ turns.real + terms.imag @ turns.imag


@dataclass(frozen=True)
class Heading:
    forward: Array  # a unit vector for each step
    confidence: Array  # the probability that it is within `TOLERANCE`
    log_likelihood: float


def find_heading(level: Array, expected: Expectation, wander: Array | None) -> Heading:
    """Follow the angle with a hidden Markov model, or find a single one if `wander` is None.

    `wander` is how far the angle may creep at each step, in radians per √s.
    """
    evidence = Evidence.of(level, expected)
    # Counting angles from the closed form's answer makes the result the same under any rotation.
    angles = ANGLES + np.angle(evidence.first.sum() or evidence.second.sum() ** 0.5)
    scores = (evidence.pooled() if wander is None else evidence).at(angles)
    best = scores.max(axis=1)
    creep = np.zeros(1) if wander is None else (wander[::RATE_HZ] / ANGLES[1]) ** 2 / 2
    belief = np.exp(scores - best[:, None])
    log_likelihood = _smooth(belief, np.minimum(creep, 1 / 3), _SPIN_CHANCE) + best.sum()

    angle = np.unwrap(np.angle(belief @ np.cos(angles) + 1j * (belief @ np.sin(angles))))
    reach = round(TOLERANCE / ANGLES[1])
    nearest = np.round((angle - angles[0]) / ANGLES[1]).astype(int)
    close = (nearest[:, None] + np.arange(-reach, reach + 1)) % len(ANGLES)
    confidence = np.take_along_axis(belief, close, axis=1).sum(axis=1)
    steps, middles = np.arange(len(level)), (np.arange(len(angle)) + 0.5) * RATE_HZ
    forward = np.exp(1j * np.interp(steps, middles, angle))
    return Heading(forward, np.interp(steps, middles, confidence), log_likelihood)


@njit(cache=True, nogil=True)
def _smooth(belief: Array, creep: Array, spin_chance: float) -> float:
    """Turn likelihoods into posteriors in place, and give the log-likelihood of them all."""
    count, size = belief.shape
    priors = np.empty((count, size))
    state, seen, total = np.empty(size), np.empty(size), 0.0
    for backward in range(2):
        state[:] = 1 / size
        for visit in range(count):
            step = count - 1 - visit if backward else visit
            mass = posterior_mass = 0.0
            for angle in range(size):
                seen[angle] = state[angle] * belief[step, angle]
                mass += seen[angle]
                if backward:
                    posterior_mass += seen[angle] * priors[step, angle]
                else:
                    priors[step, angle] = state[angle]
            total += 0.0 if backward else np.log(mass)
            for angle in range(size):
                if backward:
                    belief[step, angle] = seen[angle] * priors[step, angle] / posterior_mass
                beside = seen[angle - 1] + seen[(angle + 1) % size]
                moved = seen[angle] + creep[step] * (beside - 2 * seen[angle])
                state[angle] = (1 - spin_chance) * moved / mass + spin_chance / size
    return total
