"""Finds events with no labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lachesis.telematics.events.stretches import Event, Stretch
from lachesis.telematics.series import RATE_HZ, Array, runs

SIMULATED = "This detector has been tested on simulation only."
CRASH_MPS2 = 25.0
STANDING_MPS = 1.5
# A swerve or a change of lane turns the car by less.
_TURN_DEG = 30
# No tyre grips harder than this, so more from GPS is a jump.
_GRIP_MPS2 = 10.0
_HANDLED_S = 2.0
# Someone has to start and stop a recording, and that is not handling at the wheel.
_SETTING_UP_S = 20
_WORDS = {"brake": "Slowed", "acceleration": "Sped up"}


@dataclass(frozen=True)
class Thresholds:
    braking_mps2: float
    accelerating_mps2: float
    turning_mps2: float

    def of(self, event: str) -> float:
        by_event = {"brake": self.braking_mps2, "acceleration": self.accelerating_mps2}
        return by_event.get(event, self.turning_mps2)


def by_rules(stretch: Stretch, thresholds: Thresholds) -> list[Event]:
    found = list(_manoeuvres(stretch, thresholds))
    if not stretch.sensed:
        return found
    crashes = list(_crashes(stretch))
    found += _handlings(stretch)
    # A crash is also a hard brake, and throws the phone about.
    return crashes + [
        event
        for event in found
        if not any(event.start < crash.end and crash.start < event.end for crash in crashes)
    ]


def _manoeuvres(stretch: Stretch, thresholds: Thresholds) -> Iterator[Event]:
    """Each lasts while its force is above half of the threshold that it crossed."""
    for event, push in stretch.pushes.items():
        threshold = thresholds.of(event)
        if push.max() < threshold:
            continue
        for rows in runs(push > threshold / 2):
            peak = float(push[rows].max())
            if peak < threshold or not _believable(stretch, event, rows, threshold):
                continue
            if event in _WORDS:
                reason = f"{_WORDS[event]} at {peak:.1f} m/s²."
            elif (turned := abs(_turned_deg(stretch, rows))) >= _TURN_DEG:
                reason = f"Turned {turned:.0f}° at {peak:.1f} m/s²."
            else:
                continue
            aligned = float(stretch["confidence"][rows].mean())
            if not stretch.sensed:
                reason += " From GPS alone."
            elif aligned < 0.5:
                reason += " Which way the phone faced is uncertain."
            confidence = aligned * min(0.6 + (peak - threshold) / threshold, 0.99)
            yield Event(*stretch.span(rows), event, peak, confidence, "rules", reason)


def _turned_deg(stretch: Stretch, rows: slice) -> float:
    return float(np.degrees(stretch["yaw_rate"][rows].sum() / stretch.rate_hz))


def _believable(stretch: Stretch, event: str, rows: slice, threshold: float) -> bool:
    push = stretch.pushes[event]
    if not stretch.sensed:
        # A jump in position brakes as hard as it accelerates, and turns as hard each way.
        near = slice(max(rows.start - 3, 0), rows.stop + 3)
        is_smooth = push[near].min() > -threshold * 0.75 and push[near].sum() > 1.5 * threshold
        gripped = np.hypot(stretch["longitudinal"][near], stretch["lateral"][near]) < _GRIP_MPS2
        return bool(gripped.all()) and is_smooth and _speed_agrees(stretch, event, rows)
    if not stretch["steady"][rows].all():
        return False
    if stretch["restored"][rows.start]:
        # Only onsets were measured, and the filter swings back after each.
        earlier = push[max(rows.start - 2 * RATE_HZ, 0) : rows.stop]
        rise = earlier[RATE_HZ:].clip(0) - earlier[:-RATE_HZ].clip(0)
        return rise.max(initial=0) >= threshold and earlier.min() > -push[rows].max()
    return _speed_agrees(stretch, event, rows)


def _speed_agrees(stretch: Stretch, event: str, rows: slice) -> bool:
    """A phone that tips feels a push that the car never had. Sparse GPS cannot tell."""
    start, end = stretch.span(rows)
    if (speed := _dense_speed(stretch, stretch.between(start - 3, end + 3))) is None:
        return True
    if event not in _WORDS:
        return speed.max() > 2 * STANDING_MPS
    return np.ptp(speed) > stretch.pushes[event][rows].sum() / stretch.rate_hz / 3


def _dense_speed(stretch: Stretch, rows: slice) -> Array | None:
    speed = stretch["speed_mps"][rows]
    dense = not stretch.sensed or stretch["speed_is_dense"][rows].all()
    return speed if dense and not np.isnan(speed).any() else None


def halts_after(stretch: Stretch, at_s: float, within_s: float) -> bool:
    """Whether the vehicle was moving at a moment, and stood for ten seconds soon after."""
    before = stretch.between(at_s - 5, at_s - 1)
    after = stretch.between(at_s + within_s, at_s + within_s + 10)
    if before.start == before.stop or after.start == after.stop:
        return False
    moved, stood = _dense_speed(stretch, before), _dense_speed(stretch, after)
    if moved is not None and stood is not None:
        return moved.max() > 3 * STANDING_MPS and stood.max() < STANDING_MPS
    return shaking(stretch["jolt"][after]) < shaking(stretch["jolt"][before]) / 3


def shaking(jolt: Array) -> float:
    """The road's vibration, whatever the error in the sensor's scale."""
    return float(np.median(np.abs(np.diff(jolt)))) if len(jolt) > 1 else np.nan


def _crashes(stretch: Stretch) -> Iterator[Event]:
    jolt = stretch["jolt"]
    for rows in runs(jolt > CRASH_MPS2, bridge=3 * RATE_HZ):
        start, end = stretch.span(rows)
        if halts_after(stretch, start, 5):
            peak = float(jolt[rows].max())
            reason = f"A jolt of {peak:.0f} m/s² on the move, then a standstill. {SIMULATED}"
            yield Event(start - 0.5, end + 0.5, "crash", peak, 0.5, "rules", reason)


def _handlings(stretch: Stretch) -> Iterator[Event]:
    tilting, speed = stretch["tilt_rate"], stretch["speed_mps"]
    for rows in runs(~stretch["steady"]):
        start, end = stretch.span(rows)
        at_an_end = min(start - stretch.seconds[0], stretch.seconds[-1] - end) < _SETTING_UP_S
        standing = (speed[rows] < 2 * STANDING_MPS).all()
        if at_an_end or standing or (tilting[rows] > 0.1).sum() < _HANDLED_S * RATE_HZ:
            continue
        moving = not np.isnan(speed[rows]).all()
        when = "while the vehicle moved" if moving else "during the drive"
        reason = f"The phone was turned about for {end - start:.0f} s {when}. {SIMULATED}"
        peak = float(tilting[rows].max())
        yield Event(start, end, "phone_handling", peak, 0.7 if moving else 0.5, "rules", reason)
