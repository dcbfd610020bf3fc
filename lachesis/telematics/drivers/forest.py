"""An isolation forest (Liu, Ting and Zhou 2008) that never has to be refitted.

Each tree holds the drive being scored and a sample of those before it, and only the branch with
that drive is grown. So every drive gets a fresh forest, in a fraction of a millisecond.
"""

import math

import numpy as np
from numba import njit

TREES = 200
SAMPLE = 63


@njit(cache=True, nogil=True)
def isolation(past: np.ndarray, drive: np.ndarray) -> float:
    """How easily a drive is cut off from past ones: near 0.5 if typical, up to 1."""
    size = min(len(past), SAMPLE)
    deepest = math.ceil(math.log2(size + 1))
    rows = np.empty(size, np.int64)
    state, total = 1, 0.0
    for _ in range(TREES):
        # One from each of `size` equal stretches, which is a sample without replacement.
        for at in range(size):
            state, share = _drawn(state)
            first, end = at * len(past) // size, (at + 1) * len(past) // size
            rows[at] = first + int(share * (end - first))
        left, depth = size, 0
        while left > 0 and depth < deepest:
            state, share = _drawn(state)
            feature = int(share * len(drive))
            low = high = drive[feature]
            for at in range(left):
                low, high = min(low, past[rows[at], feature]), max(high, past[rows[at], feature])
            state, share = _drawn(state)
            cut = low + share * (high - low)
            kept = 0
            for at in range(left):
                rows[kept] = rows[at]
                kept += (past[rows[at], feature] <= cut) == (drive[feature] <= cut)
            left, depth = kept, depth + 1
        total += depth + _usual_depth(left + 1)
    return 2 ** (-total / TREES / _usual_depth(size + 1))


@njit(cache=True, nogil=True, inline="always")
def _drawn(state: int) -> tuple[int, float]:
    """Lehmer's generator. Every drive meets the same draws, so its score depends on data alone."""
    state = state * 48_271 % 2_147_483_647
    return state, state / 2_147_483_647


@njit(cache=True, nogil=True, inline="always")
def _usual_depth(count: int) -> float:
    if count <= 2:
        return max(count - 1.0, 0.0)
    return 2 * (math.log(count - 1) + np.euler_gamma) - 2 * (count - 1) / count
