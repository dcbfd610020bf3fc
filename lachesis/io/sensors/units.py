"""Settling a recording's units, and whether it includes gravity, from its first samples."""

import math
from collections.abc import Mapping

import numpy as np

from lachesis.io.questions import Answers, Choice, Key, Question
from lachesis.io.sensors import channels
from lachesis.io.sensors.channels import ACCELERATION, GRAVITY, ROTATION, G
from lachesis.io.sensors.values import Values, whole

ACCELERATION_UNITS = {"m/s2": 1.0, "g": G, "mg": G / 1000}
ROTATION_UNITS = {"rad/s": 1.0, "deg/s": math.pi / 180}
# What gravity measures in m/s², from a badly calibrated phone to one in a runner's pocket.
ABOUT_G = (7.0, 14.0)
# In rad/s: a car never turns this fast, and hardly a hand as fast as the second.
BRISK, VIOLENT = 2, 20
# Samples are averaged over a second, or over this many.
LEAST_BLOCK = 4


class Units:
    """Turns a table's vectors into SI with gravity, once its `questions` are answered."""

    def __init__(
        self,
        vectors: Mapping[channels.Vector, Values],
        roles: Mapping[str, str],
        step_s: float | None,
        answers: Answers,
    ) -> None:
        self.questions: list[Question] = []
        self.notes: list[str] = []
        self._roles, self._answers = roles, answers
        self._block = max(LEAST_BLOCK, round(1 / (step_s or 1)))
        self._up = np.zeros((3, 1))
        self._adds_gravity = False
        self.left_out = False
        self._scale = self._settle_acceleration(vectors[ACCELERATION], vectors.get(GRAVITY))
        self._turn = 1.0
        if ROTATION in vectors and not self.left_out:
            self._turn = self._settle_rotation(vectors[ROTATION], vectors[ACCELERATION])

    def acceleration(self, measured: Values, gravity: Values | None) -> Values:
        if self._adds_gravity and gravity is not None:
            measured = measured + gravity
        return measured * self._scale + self._up

    def rotation(self, measured: Values) -> Values:
        return measured * self._turn

    def _settle_acceleration(self, measured: Values, gravity: Values | None) -> float:
        name = self._roles["ax"]
        size = gravity_in(measured, self._block)
        if gravity is not None and (given := gravity_in(gravity, self._block)):
            self._adds_gravity = size < given / 2
            size = given
        if scale := scale_of(size):
            return scale
        if size > ABOUT_G[1]:
            self.notes.append(f"has accelerations in its own unit, of which {size:,.0f} are 1 g")
            return G / size
        if self._answers.up_axis == "none":
            self.left_out = True
            self.notes.append("has no gravity in its accelerations, so they are left out")
            return 1
        if up := self._answers.up_axis:
            self._up["xyz".index(up[-1])] = -G if up.startswith("-") else G
        else:
            self.questions.append(_which_way_is_up(name))
        stated = channels.stated_unit(ACCELERATION, name)
        answered = ACCELERATION_UNITS.get(self._answers.acceleration_unit or "")
        if not (stated or answered or channels.is_plain(ACCELERATION, name)):
            self.questions.append(
                _which_unit("acceleration_unit", name, ACCELERATION_UNITS, "m/s2")
            )
        return stated or answered or 1

    def _settle_rotation(self, measured: Values, acceleration: Values) -> float:
        name = self._roles["gx"]
        answered = ROTATION_UNITS.get(self._answers.rotation_unit or "")
        if scale := channels.stated_unit(ROTATION, name) or answered:
            return scale
        if len(rates := _sizes(measured)):
            often, at_times = np.quantile(rates, [0.9, 0.99])
            impossible = at_times > VIOLENT or (often > BRISK and _keeps_still(acceleration))
            if impossible or (at_times > BRISK and not channels.is_plain(ROTATION, name)):
                likely = "deg/s" if impossible or _keeps_still(acceleration) else "rad/s"
                self.questions.append(_which_unit("rotation_unit", name, ROTATION_UNITS, likely))
        return 1


def gravity_in(values: Values, block: int = LEAST_BLOCK) -> float:
    """The size of the pull that outlasts every `block` of samples, or 0 if there is none."""
    values = values[:, whole(values) & values.any(axis=0)]
    if not values.size:
        return 0
    block = min(block, values.shape[1])
    blocks = values[:, : values.shape[1] // block * block].reshape(3, -1, block)
    weakest, usual = np.quantile(_sizes(blocks.mean(axis=2)), [0.1, 0.5])
    size = float(np.median(_sizes(values)))
    # Nothing but gravity stays near 9.8, even where a hand turns the phone faster than it is read.
    steady = weakest > 0.6 * usual and usual > 0.6 * size
    return size if steady or (ABOUT_G[0] < size < ABOUT_G[1] and usual > 0.3 * size) else 0


def scale_of(gravity: float) -> float | None:
    """The factor to m/s² of the usual unit in which gravity has this size."""
    low, high = ABOUT_G
    return next((each for each in ACCELERATION_UNITS.values() if low < gravity * each < high), None)


def _sizes(values: Values) -> Values:
    return np.linalg.norm(values[:, whole(values)], axis=0)


def _keeps_still(acceleration: Values) -> bool:
    """Whether gravity pulls the same way throughout, as it does on a phone in a holder."""
    pulls = acceleration[:, whole(acceleration)]
    return bool(np.linalg.norm(pulls.mean(axis=1)) > 0.97 * _sizes(pulls).mean())


def _which_way_is_up(name: str) -> Question:
    axes = [Choice(value=axis, label=axis) for axis in ("x", "y", "z", "-x", "-y", "-z")]
    return Question(
        key="up_axis",
        text=f"Gravity has been taken out of {name!r}, so it does not show how the device lay. "
        "Which axis pointed up throughout?",
        choices=[*axes, Choice(value="none", label="None did: leave the sensors out")],
        suggested="z",
    )


def _which_unit(key: Key, name: str, units: Mapping[str, float], likely: str) -> Question:
    choices = [Choice(value=unit, label=unit.replace("2", "²")) for unit in units]
    text = f"The values of {name!r} do not settle their unit. Is it {' or '.join(units)}?"
    return Question(key=key, text=text, choices=choices, suggested=likely)
