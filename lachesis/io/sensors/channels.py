"""Recognising the columns that hold a sensor's three axes, and the units that their names state."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lachesis.io.rows import cells

G = 9.80665

# The roles of a vector's axes.
Vector = tuple[str, ...]
ACCELERATION: Vector = ("ax", "ay", "az")
GRAVITY: Vector = ("gravity_x", "gravity_y", "gravity_z")
ROTATION: Vector = ("gx", "gy", "gz")
CAR = ("car_longitudinal", "car_lateral")
ROLES = (*ACCELERATION, *GRAVITY, *ROTATION, *CAR)

# Earlier ones win, so those that include gravity come first. gF is Physics Toolbox's.
STEMS = {
    ACCELERATION: """totalacceleration totalacc gf gforce accelerometer acceleration accel acc a
        linearacceleration linearaccelerometer linearaccel linacc useracceleration useraccel""",
    GRAVITY: "gravity grav",
    ROTATION: "gyroscope gyro gyr rotationrate angularvelocity w g",
}
# Factors to SI, by what is left of a unit without its punctuation: "°/s" leaves "s".
_LINEAR = {"ms2": 1.0, "mps2": 1.0, "mss": 1.0, "g": G, "mg": G / 1000}
_ANGULAR = dict.fromkeys(["rads", "radps", "radsec"], 1.0)
_ANGULAR |= dict.fromkeys(["degs", "degps", "degsec", "dps", "s"], math.pi / 180)
UNITS = {ACCELERATION: _LINEAR, GRAVITY: _LINEAR, ROTATION: _ANGULAR}

_STEMS = {
    stem: (vector, rank)
    for vector, stems in STEMS.items()
    for rank, stem in enumerate(stems.split())
}


class Channel(NamedTuple):
    vector: Vector
    rank: int
    axis: int
    to_si: float | None


@lru_cache(maxsize=4096)
def channel(name: str) -> Channel | None:
    """What a name such as "Gyroscope x (rad/s)", "acc_y" or "z_accel" holds."""
    spelled = cells.spelling(name)
    for letter in re.finditer("[xyz]", spelled):
        stem, unit = spelled[: letter.start()], spelled[letter.end() :]
        if not stem:
            stem = max((each for each in _STEMS if unit.startswith(each)), key=len, default="")
            stem, unit = stem if len(stem) > 2 else "", unit.removeprefix(stem)
        if stem in _STEMS:
            vector, rank = _STEMS[stem]
            if not unit or unit in UNITS[vector]:
                to_si = G if stem in ("gf", "gforce") else UNITS[vector].get(unit)
                return Channel(vector, rank, "xyz".index(letter[0]), to_si)
    return None


def named(header: Iterable[str], sensor: str = "") -> dict[str, str]:
    """Columns by role, for each vector that has all its axes.

    A bare x, y and z are those of the `sensor`, which a file's name may give.
    """
    roles: dict[str, str] = {}
    found: dict[tuple[Vector, int], dict[int, str]] = {}
    for name in header:
        if each := channel(name) or (len(sensor) > 2 and channel(f"{sensor} {name}")):
            found.setdefault((each.vector, each.rank), {}).setdefault(each.axis, name)
        roles |= {role: name for role in CAR if cells.spelling(name) == cells.spelling(role)}
    for (vector, _), axes in sorted(found.items(), reverse=True):
        if len(axes) == len(vector):
            roles |= {role: axes[axis] for axis, role in enumerate(vector)}
    return {role: roles[role] for role in ROLES if role in roles}


def stated_unit(vector: Vector, name: str) -> float | None:
    """The factor to SI that a column's name gives, whatever it calls the sensor."""
    if (each := channel(name)) and each.vector == vector:
        return each.to_si
    unit = re.search(r"[(\[](.*)[)\]]", name)
    return UNITS[vector].get(cells.spelling(unit[1])) if unit else None


def is_plain(vector: Vector, name: str) -> bool:
    """Whether a name is that of the fixed layout, in which everything is SI, or is wx."""
    return cells.spelling(name) in (vector[0], "wx")
