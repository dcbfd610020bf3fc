"""Finds the stretches in which a phone kept one position in the vehicle: its mounts."""

from itertools import pairwise

import numpy as np
from scipy.constants import g

from lachesis.telematics.motion.recordings import Recording
from lachesis.telematics.series import RATE_HZ, Array, lengths, runs, smoothed

MIN_MOUNT_S = 5
# In rad/s. A disturbance reaches the first rate, and lasts while it is above the second.
_DISTURBED, _UNSETTLED = 0.4, 0.15
_FASTEST_TURN = 1.2
# In a hard turn what feels like "up" leans inward, so this share of the yaw passes for tilting.
_LEAN = 0.6
_SETTLING_S = 4
# No vehicle accelerates for this long so hard that "up" seems to move by this many m/s² (20°).
_SHIFT_S, _SHIFT_MPS2 = 30, 3.4


def tilt_rate(recording: Recording) -> Array:
    """How fast the phone turns, in rad/s, in ways that the vehicle cannot."""
    up = smoothed(recording.force, 1)
    strength = np.maximum(lengths(up), 1e-6)
    up /= strength[:, None]
    if recording.spin is None:
        # Acceleration adds to gravity sideways. Only tilting takes away from its usual direction.
        usual = smoothed(recording.force, 30)
        along = np.einsum("ij,ij->i", up, usual) / np.maximum(lengths(usual), 1e-6)
        tilted = (along < 0.93) & (along * strength < 0.93 * g)
        return tilted * (_DISTURBED + lengths(np.diff(up, axis=0, prepend=up[:1])) * RATE_HZ)
    spin = smoothed(recording.spin, 0.5)
    yaw = np.abs(np.einsum("ij,ij->i", spin, up))
    tilt = np.sqrt(np.maximum(lengths(spin) ** 2 - yaw**2, 0))
    return np.maximum(tilt - _LEAN * yaw, 0) + np.maximum(yaw - _FASTEST_TURN, 0)


def find_mounts(recording: Recording, tilting: Array) -> list[slice]:
    steady = np.ones(len(recording), bool)
    for run in runs(tilting > _UNSETTLED, bridge=_SETTLING_S * RATE_HZ):
        if tilting[run].max() > _DISTURBED:
            steady[max(run.start - RATE_HZ // 2, 0) : run.stop + RATE_HZ // 2] = False
    return [
        slice(run.start + first, run.start + end)
        for run in runs(steady)
        for first, end in pairwise([0, *_shifts(recording.force[run]), run.stop - run.start])
        if end - first >= MIN_MOUNT_S * RATE_HZ
    ]


def _shifts(force: Array) -> list[int]:
    """Where gravity moves for good, though the move itself was not seen."""
    reach, least = _SHIFT_S * RATE_HZ, 2 * MIN_MOUNT_S * RATE_HZ
    rows = np.arange(least, len(force) - least)
    sums = np.vstack([np.zeros(3), force.cumsum(axis=0)])
    before, after = np.minimum(rows, reach), np.minimum(len(force) - rows, reach)
    earlier = (sums[rows] - sums[rows - before]) / before[:, None]
    later = (sums[rows + after] - sums[rows]) / after[:, None]
    shift = lengths(later - earlier) * np.sqrt(2 * before * after / (before + after) / reach)
    found = []
    while len(shift) and shift[peak := int(np.argmax(shift))] > _SHIFT_MPS2:
        found.append(int(rows[peak]))
        shift[max(peak - reach, 0) : peak + reach] = 0
    return sorted(found)
