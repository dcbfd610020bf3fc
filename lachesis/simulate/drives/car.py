"""How a simulated car really moves, given its route and its driver's style."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from lachesis.simulate.drives.routes import STEP_M, Route, wander
from lachesis.simulate.plane import Floats, Positions

RATE_HZ = 10
MANOEUVRES = ("brake", "acceleration", "left_turn", "right_turn")
_PARKED_S = 8
_AFTER_CRASH_S = 420
_JUNCTION_CURVATURE = 0.04
_LIGHTS_EVERY_M = 900
# An engine pulls half as hard at this speed. `_EFFORT` is what reaching each speed takes.
_FADE_MPS = 25
_SPEEDS = np.linspace(0, 70, 1_401)
_EFFORT = _SPEEDS**2 / 2 + _SPEEDS**3 / (3 * _FADE_MPS)
# The spread between drivers of each habit's logarithm, in the order of `Style`.
_BETWEEN_DRIVERS = np.array([0.06, 0.16, 0.16, 0.16, 0.25, 0.3, 0.25, 0.25])
# One driver's trips differ by this share of that, so that styles overlap.
_BETWEEN_TRIPS = 0.5


@dataclass(frozen=True)
class Style:
    """A driver's habits. The defaults are the population's middle."""

    pace: float = 0.97  # cruising speed, as a share of the limit
    acceleration_mps2: float = 1.6
    braking_mps2: float = 1.5
    cornering_mps2: float = 1.8
    easing_s: float = 0.7  # how gradually the pedals move
    surging_mps: float = 0.35  # how much the cruising speed wanders
    surge_s: float = 7.0  # and how slowly
    weaving_mps2: float = 0.08  # small corrections of the steering

    @classmethod
    def draw(cls, random: np.random.Generator, spread: float = 1.0) -> Self:
        """A driver from the population. A smaller `spread` makes drivers more alike."""
        return cls().varied(random, spread)

    def varied(self, random: np.random.Generator, spread: float) -> Self:
        # Half of the variance of the first four habits is one shared trait: haste.
        scores = random.normal(size=len(_BETWEEN_DRIVERS))
        scores[:4] = (scores[:4] + random.normal()) / np.sqrt(2)
        return type(self)(*(astuple(self) * np.exp(spread * _BETWEEN_DRIVERS * scores)).tolist())


@dataclass(frozen=True)
class Car:
    """The truth, at `RATE_HZ`. Events are a name, a start and an end in seconds."""

    positions: Positions
    speed_mps: Floats
    longitudinal: Floats
    lateral: Floats
    yaw_rate: Floats
    along_m: Floats
    events: list[tuple[str, float, float]]

    @property
    def seconds(self) -> Floats:
        return np.arange(len(self.speed_mps)) / RATE_HZ


@dataclass
class _Intent:
    """What the driver means to do at each step of the route."""

    cruise_mps: Floats
    acceleration: Floats
    braking: Floats
    cornering: Floats
    wait_s: Floats
    manoeuvres: list[tuple[str, slice]] = field(default_factory=list)


def drive(route: Route, style: Style, events: Sequence[str], random: np.random.Generator) -> Car:
    """Drive from rest to rest. A manoeuvre for which the route has no room is left out."""
    style = style.varied(random, _BETWEEN_TRIPS)
    intent = _intent(route, style, random)
    _plant(intent, route, [event for event in events if event in MANOEUVRES], random)
    speed = gaussian_filter1d(_speeds_in_time(intent, route), style.easing_s * RATE_HZ)
    crashes = []
    if "crash" in events:
        late = len(speed) * 3 // 4
        impact = late + int(np.argmax(speed[late:]))
        speed = np.concatenate([speed[:impact], np.zeros(_AFTER_CRASH_S * RATE_HZ)])
        crashes.append(("crash", impact / RATE_HZ - 0.5, impact / RATE_HZ + 0.5))
    along = speed.cumsum() / RATE_HZ
    weaving = style.weaving_mps2 * wander(random, len(speed), 1.5 * RATE_HZ)
    yaw_rate = speed * (
        np.interp(along, route.along_m, route.curvature) + weaving / (speed**2 + 25)
    )
    positions = np.interp(along, route.along_m, route.points)
    longitudinal = np.gradient(speed, 1 / RATE_HZ)
    car = Car(positions, speed, longitudinal, speed * yaw_rate, yaw_rate, along, [])
    reached = [
        (name, place) for name, place in intent.manoeuvres if place.stop * STEP_M < along[-1]
    ]
    return replace(car, events=[*(_timed(car, *each) for each in reached), *crashes])


def _intent(route: Route, style: Style, random: np.random.Generator) -> _Intent:
    count = len(route.points)

    def habit(usual: float) -> Floats:
        return usual * np.exp(0.15 * wander(random, count, 150 / STEP_M))

    # Traffic is the trip's own, whoever drives.
    traffic = random.uniform(0, 0.35) * np.clip(wander(random, count, 400 / STEP_M), 0, 2)
    surges = wander(random, count, style.surge_s * route.limits_mps.mean() / STEP_M)
    cruise = route.limits_mps * style.pace * (1 - traffic) + style.surging_mps * surges
    lights = (random.random(count) < STEP_M / _LIGHTS_EVERY_M) & (route.limits_mps < 20)
    junctions = _junctions(route)
    lights[np.maximum(junctions[random.random(len(junctions)) < 0.35] - 10, 0)] = True
    wait = np.where(lights, 1 + random.exponential(12, count), 0)
    wait[[0, -1]] = _PARKED_S
    limits = map(habit, (style.acceleration_mps2, style.braking_mps2, style.cornering_mps2))
    acceleration, braking, cornering = limits
    return _Intent(np.maximum(cruise, 1.5), acceleration, braking, cornering, wait)


def _junctions(route: Route) -> np.ndarray:
    bend = np.abs(route.curvature)
    return np.flatnonzero((bend > _JUNCTION_CURVATURE) & (bend == maximum_filter1d(bend, 21)))


def _plant(intent: _Intent, route: Route, names: list[str], random: np.random.Generator) -> None:
    """Give each hard manoeuvre a place of its own. Turns go first, having the fewest."""
    reach = round(60 / STEP_M)
    free = np.zeros(len(route.points), bool)
    free[2 * reach : -2 * reach] = True
    straight = maximum_filter1d(np.abs(route.curvature), 2 * reach) < 0.01
    junctions = _junctions(route)
    for name in sorted(names, key=lambda name: not name.endswith("turn")):
        side = {"left_turn": 1, "right_turn": -1}.get(name)
        fitting = (
            junctions[route.curvature[junctions] * side > 0] if side else straight.nonzero()[0]
        )
        if not len(fitting := fitting[free[fitting]]):
            continue
        at = random.choice(fitting)
        before, after, around = (
            slice(at - reach, at),
            slice(at, at + reach),
            slice(at - reach, at + reach),
        )
        free[at - 2 * reach : at + 2 * reach] = False
        intent.wait_s[around] = 0
        intent.cruise_mps[around] = np.maximum(intent.cruise_mps[around], 11)
        if side:
            intent.cornering[around] = random.uniform(4, 6)
        elif name == "brake":
            intent.wait_s[at], intent.braking[before] = 4, random.uniform(4, 7)
        else:
            intent.wait_s[at], intent.acceleration[after] = 4, random.uniform(3.5, 5)
        intent.manoeuvres.append((name, around))


def _speeds_in_time(intent: _Intent, route: Route) -> Floats:
    """The fastest that keeps within every limit of the intent, looking ahead to brake in time."""
    in_bends = np.sqrt(intent.cornering / np.maximum(np.abs(route.curvature), 1e-6))
    speed = np.minimum(intent.cruise_mps, minimum_filter1d(in_bends, 5))
    speed[intent.wait_s > 0] = 0
    effort = _capped_growth(np.interp(speed, _SPEEDS, _EFFORT), intent.acceleration)
    energy = _capped_growth(
        np.interp(effort, _EFFORT, _SPEEDS)[::-1] ** 2 / 2, intent.braking[::-1]
    )
    speed = np.sqrt(2 * np.maximum(energy[::-1], 0))
    # Two lights on neighbouring steps would never let the car across.
    speed[1:][(intent.wait_s[1:] > 0) & (intent.wait_s[:-1] > 0)] = 0.5
    travel = np.append(0, 2 * STEP_M / (speed[1:] + speed[:-1]))
    times = np.column_stack([travel, intent.wait_s]).cumsum()
    return np.interp(np.arange(0, times[-1], 1 / RATE_HZ), times, speed.repeat(2))


def _capped_growth(ceiling: Floats, per_metre: Floats) -> Floats:
    allowed = per_metre.cumsum() * STEP_M
    return np.minimum.accumulate(ceiling - allowed) + allowed


def _timed(car: Car, name: str, place: slice) -> tuple[str, float, float]:
    """A manoeuvre lasts for as long as its force is above a third of its peak."""
    signals = (-car.longitudinal, car.longitudinal, car.lateral, -car.lateral)
    force = signals[MANOEUVRES.index(name)]
    first, last = car.along_m.searchsorted([place.start * STEP_M, place.stop * STEP_M])
    peak = first + int(np.argmax(force[first:last]))
    calm = np.concatenate([[-1], np.flatnonzero(force < force[peak] / 3), [len(force)]])
    after = calm.searchsorted(peak)
    return name, (calm[after - 1] + 1) / RATE_HZ, calm[after] / RATE_HZ
