"""Takes gravity out of a mounted phone's readings. Level vectors are complex numbers."""

import numpy as np
from scipy.constants import g

from lachesis.telematics.motion.recordings import Recording
from lachesis.telematics.series import RATE_HZ, Array, drift, smoothed

# Driving and slopes seldom average more than this over a minute. The rest is the phone slipping.
_SAG_S, _ROAD_MPS2 = 60, 0.6
# Over this long they average next to nothing.
SETTLED_S = 600
# The gyroscope is believed for about this long, and then the accelerometer.
FUSION_S = 20
# A phone's own filter gives way to a push in two stages: its gravity, then its gyroscope's bias.
_ABSORBED_S = (1.0, 6.0)
# Over this long, the middle acceleration is none.
_LEVEL_S = 15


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


def without_sag(level: Array) -> Array:
    level = level - drift(level, SETTLED_S)
    lean = drift(level, _SAG_S)
    return level - lean * (1 - _ROAD_MPS2 / np.maximum(abs(lean), _ROAD_MPS2))


def fused_gravity(level: Array, tilting: Array, yaw_rate: Array) -> Array:
    """The gravity that slopes leak into the level plane, by a two-way complementary filter."""
    to_earth = np.exp(1j * yaw_rate.cumsum() / RATE_HZ)
    turned = (1j * g * tilting * to_earth).cumsum() / RATE_HZ
    return (turned + drift(level * to_earth - turned, FUSION_S)) / to_earth


def was_absorbed(level: Array, by_gps: Array | None) -> bool:
    """Whether the phone's own filter took every lasting push for gravity, leaving only onsets."""

    def power(values: Array, width_s: float) -> float:
        return float(np.mean(abs(smoothed(values, width_s)) ** 2))

    brief, lasting = power(level, 1), power(level, 8)
    if by_gps is not None and power(by_gps, 8) < 2 * lasting:
        return False
    return len(level) > 60 * RATE_HZ and brief > 0.3**2 and lasting < brief / 5


def restored(level: Array) -> Array:
    """Undo that filter, each stage of which moves at a rate proportional to what is left."""
    for stage_s in _ABSORBED_S:
        absorbed = level.cumsum() / RATE_HZ / stage_s
        level = level + absorbed - _running_median(absorbed, _LEVEL_S)
    return level


def _running_median(values: Array, width_s: float) -> Array:
    """The geometric one, by Weiszfeld's iteration, since it turns with its values."""
    middle = drift(values, width_s)
    for _ in range(5):
        weights = 1 / (abs(values - middle) + 0.2)
        middle = drift(weights * values, width_s) / drift(weights, width_s)
    return middle
