"""What a phone in a simulated car records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.constants import g
from scipy.spatial.transform import Rotation

from lachesis.simulate.drives.car import RATE_HZ, Car
from lachesis.simulate.drives.routes import wander
from lachesis.simulate.plane import Floats

# Handled and put back; handled and left at another angle; dropped, which only resembles a crash.
MISHAPS = ("phone_handling", "phone_moved", "phone_dropped")
_RANGE_MPS2 = 8 * g
# Radians by which the body pitches and rolls for each m/s².
_SWAY = 0.006
_POTHOLES_PER_M = 1 / 3_000


@dataclass(frozen=True)
class Phone:
    # Turns the car's axes (forward, left, up) into the phone's. None draws any angle.
    angle: Rotation | None = None
    rate_hz: float = 25
    noise: float = 1.0  # scales vibration, bias and sensor noise; 1 is a firm mount
    gyroscope: bool = True


@dataclass(frozen=True)
class Readings:
    seconds: Floats
    acceleration: Floats
    rotation: Floats
    events: list[tuple[str, float, float]]


def record(car: Car, phone: Phone, events: Sequence[str], random: np.random.Generator) -> Readings:
    count = int(car.seconds[-1] * phone.rate_hz)
    seconds = (np.arange(count) + random.uniform(0, 0.2, count)) / phone.rate_hz
    felt = np.column_stack([np.interp(seconds, car.seconds, each) for each in _felt(car, random)])
    force, spin = felt[:, :3], felt[:, 3:]

    speed = np.interp(seconds, car.seconds, car.speed_mps)
    shaking = phone.noise * (0.04 + 0.08 * np.sqrt(speed))[:, None]
    force += shaking * random.normal(0, (0.7, 0.9, 1.4), (count, 3))
    spin += shaking * random.normal(0, (0.08, 0.08, 0.03), (count, 3))
    potholes = np.flatnonzero(random.random(count) < speed / phone.rate_hz * _POTHOLES_PER_M)
    force[potholes, 2] += random.uniform(5, 18, len(potholes))

    angle = Rotation.random(rng=random) if phone.angle is None else phone.angle
    force, spin = angle.apply(force), angle.apply(spin)
    mishaps = random.permutation([event for event in events if event in MISHAPS]).tolist()
    moving = np.flatnonzero(speed > 3)
    happened = []
    for number, mishap in enumerate(mishaps):
        first = moving[int(len(moving) * (number + random.uniform(0.35, 0.65)) / len(mishaps))]
        lasts_s = 0.6 if mishap == "phone_dropped" else random.uniform(4, 12)
        last = min(first + max(round(lasts_s * phone.rate_hz), 3), count - 1)
        _disturb(force[first:], spin[first:], last - first, mishap, phone.rate_hz, random)
        if mishap != "phone_dropped":
            happened.append(("phone_handling", seconds[first], seconds[last]))

    force += phone.noise * random.normal(0, 0.08, 3)
    spin += phone.noise * random.normal(0, 0.004, 3)
    spin = spin if phone.gyroscope else np.full_like(spin, np.nan)
    return Readings(seconds, force.clip(-_RANGE_MPS2, _RANGE_MPS2), spin, happened)


def _felt(car: Car, random: np.random.Generator) -> tuple[Floats, ...]:
    """Forces and then rates of turn along the car's axes, with hills, camber and sway."""
    metres = np.arange(int(car.along_m[-1]) + 2)

    def slope(usual: float, every_m: float) -> Floats:
        return usual * np.interp(car.along_m, metres, wander(random, len(metres), every_m))

    nose_up = slope(0.02, 300) + _SWAY * car.longitudinal.clip(-8, 8)
    left_up = slope(0.01, 120) + _SWAY * car.lateral
    return (
        car.longitudinal + g * nose_up,
        car.lateral + g * left_up,
        g - nose_up * car.longitudinal - left_up * car.lateral,
        np.gradient(left_up, 1 / RATE_HZ) + nose_up * car.yaw_rate,
        -np.gradient(nose_up, 1 / RATE_HZ) + left_up * car.yaw_rate,
        car.yaw_rate,
    )


def _disturb(
    force: Floats,
    spin: Floats,
    count: int,
    mishap: str,
    rate_hz: float,
    random: np.random.Generator,
) -> None:
    """Turn and shake the first `count` samples, and leave the rest at the angle reached."""
    progress = np.linspace(0, 1, count)[:, None]

    def tremor(period_s: float) -> Floats:
        return np.column_stack([wander(random, count, period_s * rate_hz) for _ in range(3)])

    grip = np.minimum(1, 3 * np.sin(np.pi * progress))
    left_at = Rotation.identity() if mishap == "phone_handling" else Rotation.random(rng=random)
    in_hand = Rotation.from_rotvec(grip * (random.normal(0, 0.5, 3) + 0.15 * tremor(0.7)))
    turned = in_hand * Rotation.from_rotvec(progress * left_at.as_rotvec())
    # Readings turn one way as the phone turns the other.
    own_spin = (turned[:-1] * turned[1:].inv()).as_rotvec() * rate_hz
    force[:count] = turned.apply(force[:count]) + grip * tremor(0.3)
    spin[:count] = turned.apply(spin[:count]) + np.vstack([own_spin, np.zeros(3)])
    force[count:], spin[count:] = left_at.apply(force[count:]), left_at.apply(spin[count:])
    if mishap == "phone_dropped":
        force[: count - 1] *= 0.05
        force[count - 1] *= random.uniform(4, 7)
