"""Takes gravity out of a mounted phone's readings. Level vectors are complex numbers."""

import numpy as np
from scipy.constants import g
from scipy.ndimage import median_filter

from lachesis.telematics.driving.recordings import Recording
from lachesis.telematics.driving.series import RATE_HZ, Array, drift, smoothed

# A lean that outlasts this is the phone's or the road's, and no acceleration.
SAG_S = 120
# The gyroscope is believed for about this long, and then the accelerometer.
FUSION_S = 20
# A phone's own filter gives way to a push in two stages: its gravity, then its gyroscope's bias.
_ABSORBED_S = (1.0, 6.0)
# Over this long, the middle acceleration is none.
_LEVEL_S = 31


def levelled(mount: Recording) -> tuple[Array, Array | None, Array | None]:
    """The level part of the force and of the spin, and the yaw rate, about the mean gravity."""
    up = mount.force.mean(axis=0)
    up = up / np.linalg.norm(up) if up.any() else np.array([0.0, 0.0, 1.0])
    across = np.cross(up, np.eye(3)[np.argmin(abs(up))])
    across /= np.linalg.norm(across)
    plane = across + 1j * np.cross(up, across)
    if mount.spin is None:
        return mount.force @ plane, None, None
    spin = mount.spin - _bias(mount.spin)
    return mount.force @ plane, spin @ plane, spin @ up


def _bias(spin: Array) -> Array:
    """The mean rate in the calmest seconds, when the vehicle stands or runs straight."""
    slow = smoothed(spin, 3)
    unrest = smoothed(((spin - slow) ** 2).sum(axis=1), 3) + (slow**2).sum(axis=1) / 10
    calmest = slow[unrest <= np.quantile(unrest, 0.25)].mean(axis=0)
    # More than this is a long bend.
    return calmest if np.linalg.norm(calmest) < 0.05 else np.zeros(3)


def fused_gravity(level: Array, tilting: Array, yaw_rate: Array) -> Array:
    """The gravity that slopes leak into the level plane, by a two-way complementary filter."""
    to_earth = np.exp(1j * yaw_rate.cumsum() / RATE_HZ)
    turned = (1j * g * tilting * to_earth).cumsum() / RATE_HZ
    return (turned + drift(level * to_earth - turned, FUSION_S)) / to_earth


def was_absorbed(level: Array) -> bool:
    """Whether the phone's own filter took every lasting push for gravity, leaving only onsets."""
    brief, lasting = (np.mean(abs(smoothed(level, width_s)) ** 2) for width_s in (1, 15))
    return len(level) > 60 * RATE_HZ and brief > 0.3**2 and lasting < 0.05 * brief


def restored(level: Array) -> Array:
    """Undo that filter, each stage of which moves at a rate proportional to what is left."""
    steps = np.arange(len(level))
    for stage_s in _ABSORBED_S:
        absorbed = level.cumsum() / RATE_HZ / stage_s
        parts = absorbed[::RATE_HZ].real, absorbed[::RATE_HZ].imag
        real, imaginary = (median_filter(part, _LEVEL_S, mode="nearest") for part in parts)
        level = level + absorbed - np.interp(steps, steps[::RATE_HZ], real + 1j * imaginary)
    return level
