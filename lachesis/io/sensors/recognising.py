"""Telling a sensor recording from a track that only has a few columns of activity."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from lachesis.io.questions import Answers
from lachesis.io.rows import asking, cells, columns, damage, doubts, time_columns
from lachesis.io.rows.interpreter import Unrecognised
from lachesis.io.rows.table import NotATrack, Roles, Table, columns_of
from lachesis.io.sensors import channels, units, values
from lachesis.io.sensors.channels import ACCELERATION, GRAVITY, ROTATION
from lachesis.io.sensors.timing import SAMPLE_ROWS, SLOWEST_STEP_S, Timing, stopwatch_column
from lachesis.units import spell

# Collars that wake for a few seconds now and then record no movement that can be followed.
SHORTEST_STRETCH_S = 10
# From one sample to the next, as a share of gravity. In degrees it would be 100 m.
LEAST_JITTER = 1e-4


@dataclass
class Layout:
    """A recording's columns by role, with its clock and the first rows that hold samples."""

    roles: Roles
    timing: Timing
    decimal_comma: bool
    sample: pl.DataFrame


def recognise(table: Table, first: pl.DataFrame, layout: str, answers: Answers) -> Layout | None:
    """None for any table but a recording. Most are told by their header alone."""
    chosen = {**table.roles, **(answers.columns or {})}
    sensed = {} if table.roles else _sensor_columns(table, first)
    sensed |= {role: name for role, name in chosen.items() if role in channels.ROLES}
    for vector in (ACCELERATION, GRAVITY, ROTATION):
        if not all(map(sensed.get, vector)):
            sensed = {role: name for role, name in sensed.items() if role not in vector}
    sensed = {role: name for role, name in sensed.items() if name}
    if not ({"ax", "gx"} & sensed.keys() or table.starts_at_zero):
        return None
    roles = _other_roles(first.drop(set(sensed.values())), chosen) | sensed
    if "ax" not in roles and not columns.has_position(roles):
        raise NotATrack(
            f"{table.name} has a gyroscope's samples, but no accelerometer's with them."
        )
    sample = _sampled_rows(table, first, roles["ax"]) if "ax" in roles else first
    if sample is None or "sensor" in roles or not ("ax" in roles or table.starts_at_zero):
        return None
    if not time_columns.has_time(roles):
        if columns.has_position(roles):
            return None
        text = "No column is recognised as the time. Which column is which?"
        question = asking.which_columns(text, first, roles)
        raise Unrecognised(asking.needs_input(table, first, layout, [question]).request)
    measured = [roles[role] for role in (*ACCELERATION, "lat") if role in roles]
    comma = values.has_decimal_comma(sample[name] for name in measured)
    if "gx" in roles and "gravity_x" not in roles and _is_gravity(sample, roles, comma):
        roles |= {axis: roles.pop(other) for axis, other in zip(GRAVITY, ROTATION, strict=True)}
    timing = Timing(table, sample, roles, answers, comma)
    if table.starts_at_zero or _is_dense(timing, columns.has_position(roles)):
        return Layout(roles, timing, comma, sample)
    if not columns.has_position(doubts.suggest(first, roles)):
        raise NotATrack(
            f"{table.name} has no positions, and its samples are {spell('step_s', timing.step_s)} "
            "apart, which is too far to show movement. If a spreadsheet saved this file, the "
            f"seconds are lost: {damage.ORIGINAL}"
        )
    return None


def _sensor_columns(table: Table, first: pl.DataFrame) -> Roles:
    header = columns_of(first)
    if not any(re.search("[zZ]", name) for name in header):
        return {}
    roles = channels.named(header, cells.spelling(table.device.rpartition("/")[2]))
    bare = channels.named(header, "acceleration")
    if "ax" in roles or "ax" not in bare:
        return roles
    # A bare x, y and z are a position, unless they tremble about the size of gravity.
    rows = first.select(bare[role] for role in ACCELERATION).head(1000)
    measured = values.numbers(rows, values.has_decimal_comma(rows))
    measured, size = measured[:, values.whole(measured)], units.gravity_in(measured)
    if measured.shape[1] < 3 or not units.scale_of(size):
        return roles
    return (
        bare
        if (np.median(np.abs(np.diff(measured)), axis=1) > LEAST_JITTER * size).all()
        else roles
    )


def _other_roles(rows: pl.DataFrame, chosen: Roles) -> Roles:
    chosen = {role: name for role, name in chosen.items() if role not in channels.ROLES}
    roles = columns.recognise(rows, chosen)
    placed = [roles[role] for role in ("lon", "lat") if role in roles]
    if len(placed) == 1 or (placed and "lon" not in chosen and _count_from_the_start(rows[placed])):
        roles = {role: name for role, name in roles.items() if role not in ("lon", "lat")}
    if not time_columns.has_time(roles) and (name := stopwatch_column(columns_of(rows))):
        roles = {role: each for role, each in roles.items() if each != name} | {"time": name}
    return roles


def _count_from_the_start(positions: pl.DataFrame) -> bool:
    """Whether a bare x and y begin at zero. Such metres are on no map."""
    if cells.spelling(positions.columns[0]) != "x":
        return False
    first = pl.Series(
        [value for axis in positions for value in cells.filled(axis, 1)], dtype=pl.String
    )
    return bool((cells.numbers(first).abs() < 1).all())


def _sampled_rows(table: Table, first: pl.DataFrame, name: str) -> pl.DataFrame | None:
    """The first rows with an acceleration. Some subjects of a table may have had no sensor."""
    for chunk in [first] if cells.filled(first[name], 1) else table.read():
        if name in chunk and cells.filled(chunk[name], 1):
            start = chunk.filter(chunk[name].is_not_null()).head(5 * SAMPLE_ROWS)
            if start[name].dtype.is_numeric():
                return start
            return start.filter(cells.tidy(start[name]).is_not_null())
    return None


def _is_gravity(sample: pl.DataFrame, roles: Roles, comma: bool) -> bool:
    """Some loggers call gravity gx, gy and gz."""
    names = [roles[role] for role in ROTATION]
    sizes = np.linalg.norm(values.numbers(sample[names].head(1000), comma), axis=0)
    return bool(np.mean(np.abs(sizes - channels.G) < 0.1) > 0.8)


def _is_dense(timing: Timing, has_position: bool) -> bool:
    if (step := timing.step_s) is None:  # Reading it will say what is wrong with its times.
        return not has_position
    stretches = timing.stretches_s
    in_bursts = len(stretches) > 3 and max(stretches) < SHORTEST_STRETCH_S
    return step <= SLOWEST_STEP_S and not (in_bursts and has_position)
