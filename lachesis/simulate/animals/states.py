"""Tells the steps of stops from those of moves with a hidden Markov model, and no detector.

A generator fitted to one detector's stops would make just the stops that it finds. This model has
no threshold of distance, angle or time to share with any of them.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.simulate.animals.steps import Steps
from lachesis.simulate.plane import Floats

TURN_BINS = 6
MAX_ROUNDS = 100
# Of a step's logarithm. It keeps a state from collapsing onto one repeated position.
MIN_SPREAD = 0.3


def stopped_steps(steps: Steps) -> NDArray[np.bool_]:
    """Whether each step more likely belongs to the state with the shorter steps.

    Each state has log-normal lengths and a histogram of turns, fitted by Baum and Welch's method.
    """
    seen, turned = np.isfinite(steps.lengths_m), np.isfinite(steps.turns_deg)
    size = np.log1p(steps.lengths_m[seen])
    bins = (steps.turns_deg[turned] * TURN_BINS / 180).astype(int).clip(0, TURN_BINS - 1)

    belief = np.full((2, len(seen)), 0.5)
    belief[0, seen] = np.where(size <= size.mean(), 0.9, 0.1)
    belief[1] = 1 - belief[0]
    switches, likelihood = np.array([[0.8, 0.2], [0.2, 0.8]]), np.ones_like(belief)
    means = np.zeros(2)
    for _ in range(MAX_ROUNDS):
        likelihood[:] = 1
        for state, weights in enumerate(belief + 1e-12):
            means[state] = np.average(size, weights=weights[seen])
            squares = (size - means[state]) ** 2
            spread = max(np.average(squares, weights=weights[seen]) ** 0.5, MIN_SPREAD)
            likelihood[state, seen] = np.exp(-squares / (2 * spread**2)) / spread + 1e-100
            counts = np.bincount(bins, weights[turned], TURN_BINS) + 1
            likelihood[state, turned] *= counts[bins] / counts.sum()
        before, (belief, switches) = belief, _forward_backward(likelihood, switches)
        if abs(belief - before).max() < 1e-3:
            break
    return belief[means.argmin()] > 0.5


@njit(cache=True, nogil=True)
def _forward_backward(likelihood: Floats, switches: Floats) -> tuple[Floats, Floats]:
    """Each state's probability at each step, and a better estimate of the switching chances."""
    count = likelihood.shape[1]
    belief = np.empty((2, count))
    a = b = 0.5
    for step in range(count):
        a, b = a * likelihood[0, step], b * likelihood[1, step]
        a, b = a / (a + b), b / (a + b)
        belief[0, step], belief[1, step] = a, b
        a, b = a * switches[0, 0] + b * switches[1, 0], a * switches[0, 1] + b * switches[1, 1]

    seen = np.ones((2, 2))
    for step in range(count - 2, -1, -1):
        a, b = belief[0, step], belief[1, step]
        belief[0, step] = belief[1, step] = 0
        for later in range(2):
            from_a, from_b = a * switches[0, later], b * switches[1, later]
            share = belief[later, step + 1] / (from_a + from_b)
            belief[0, step] += from_a * share
            belief[1, step] += from_b * share
            seen[0, later] += from_a * share
            seen[1, later] += from_b * share
    return belief, seen / seen.sum(axis=1).reshape(2, 1)
