"""Finds the travelling in tracks: the runs of fixes between stays, cut wherever there is a gap."""

import math

import numpy as np
import polars as pl
import shapely
from numba import njit

from lachesis.geodesy import EARTH_RADIUS_M, distance_m
from lachesis.places.geometry import Floats, Indices, squared_to_segment
from lachesis.places.tables import MOVES
from lachesis.tracks import bounds

MIN_GAP_S = 900
# A collar may miss two fixes in a row on the slower part of its schedule.
SLOW_STEP_QUANTILE = 0.9
SLOW_STEPS_IN_GAP = 3.5

LINE_TOLERANCE_M = 5.0
# Simplifying is quadratic at worst, so a long line is taken this many fixes at a time.
LINE_WINDOW = 512
MOVING = -1


def default_gaps_s(tracks: pl.DataFrame) -> pl.DataFrame:
    """For each `subject`, the `trip_gap_s` that suits how often it records."""
    starts = bounds(tracks)
    slow_steps_s = _slow_steps_us(tracks["time"].to_physical().to_numpy(), starts) / 1e6
    return pl.DataFrame(
        {
            "subject": tracks["subject"].gather(starts[:-1]).cast(pl.String),
            "trip_gap_s": np.maximum(
                np.ceil(SLOW_STEPS_IN_GAP * slow_steps_s / 60) * 60, MIN_GAP_S
            ),
        }
    )


@njit(cache=True, nogil=True)
def _slow_steps_us(times: Indices, starts: Indices) -> Indices:
    """Each subject's slow step, or 0 if that is too short to matter, as it is for most."""
    slow = np.zeros(len(starts) - 1, np.int64)
    for subject in range(len(slow)):
        steps = times[starts[subject] + 1 : starts[subject + 1]]
        steps = steps - times[starts[subject] : starts[subject + 1] - 1]
        long_steps = steps[steps * SLOW_STEPS_IN_GAP > MIN_GAP_S * 1e6]
        rank = int(SLOW_STEP_QUANTILE * (len(steps) - 1)) - (len(steps) - len(long_steps))
        if len(long_steps) and rank >= 0:
            slow[subject] = np.sort(long_steps)[rank]
    return slow


def find_moves(tracks: pl.DataFrame, stays: pl.DataFrame, gaps_s: Floats | float) -> pl.DataFrame:
    """Each run of travel in arranged tracks. `gaps_s` is one value, or one for each subject.

    A move runs from the last fix of a stay to the first of the next. One that starts or ends
    at a step longer than the gap, or at the end of a track, is open there.
    """
    starts = bounds(tracks)
    subjects = tracks["subject"].gather(starts[:-1]).cast(pl.String)
    stays = (
        stays.select(pl.col("subject").cast(pl.String), "start", "end")
        .join(subjects.to_frame().with_row_index("track"), "subject")
        .sort("track", "start", "end")
    )
    times = tracks["time"].to_physical().to_numpy()
    lon, lat = tracks["lon"].to_numpy(), tracks["lat"].to_numpy()
    spans = stays.select(pl.col("track", "start", "end").cast(pl.Int64)).to_numpy(order="c")
    first, last, from_stay, to_stay = _runs(
        times, starts, spans, np.full(len(subjects), gaps_s) * 1e6
    ).T
    if not len(first):
        return MOVES.to_frame()
    distances_m, vertices, line_of = _lines(lon, lat, first.copy(), last.copy())
    duration_s = (times[last] - times[first]) / 1e6
    return pl.DataFrame(
        {
            "subject": tracks["subject"].gather(first).cast(pl.String),
            "start": tracks["time"].gather(first),
            "end": tracks["time"].gather(last),
            "from_stay": stays["start"].gather(pl.Series(from_stay).replace(MOVING, None)),
            "to_stay": stays["start"].gather(pl.Series(to_stay).replace(MOVING, None)),
            "distance_m": distances_m,
            "duration_s": duration_s,
            "speed_mps": distances_m / duration_s,
            "open_start": from_stay == MOVING,
            "open_end": to_stay == MOVING,
            "geometry": shapely.to_wkb(shapely.linestrings(vertices, indices=line_of)).tolist(),
        },
        schema=MOVES,
    )


@njit(cache=True, nogil=True)
def _runs(times: Indices, starts: Indices, stays: Indices, gaps_us: Floats) -> Indices:
    """Rows of first fix, last fix, stay left and stay reached. `stays` has track, start and end."""
    runs = np.empty((len(times), 4), np.int64)
    count = stay = 0
    for track in range(len(starts) - 1):
        first, left, before = starts[track], MOVING, MOVING
        for fix in range(starts[track], starts[track + 1] + 1):
            here, cut = MOVING, True
            if fix < starts[track + 1]:
                while stay < len(stays) and (stays[stay, 0], stays[stay, 2]) < (track, times[fix]):
                    stay += 1
                if stay < len(stays) and (stays[stay, 0], stays[stay, 1]) <= (track, times[fix]):
                    here = stay
                cut = fix == starts[track] or times[fix] - times[fix - 1] > gaps_us[track]
            if cut or here != MOVING:
                last, reached = (fix - 1, MOVING) if cut else (fix, here)
                if last > first and times[last] > times[first] and (cut or here != before):
                    runs[count] = first, last, left, reached
                    count += 1
                first, left = fix, here
            before = here
    return runs[:count].copy()


@njit(cache=True, nogil=True)
def _lines(
    lon: Floats, lat: Floats, first: Indices, last: Indices
) -> tuple[Floats, Floats, Indices]:
    """Each run's length along all its fixes, then the vertices that draw it and their runs."""
    lengths_m = np.zeros(len(first))
    vertices = np.empty((len(lon) + len(first), 2))
    run_of = np.empty(len(vertices), np.int64)
    window, flat = np.empty((LINE_WINDOW + 1, 2)), np.empty((LINE_WINDOW + 1, 2))
    kept = np.empty(LINE_WINDOW + 1, np.int64)
    count = 0
    for run in range(len(first)):
        window[0, 0], window[0, 1] = lon[first[run]], lat[first[run]]
        for start in range(first[run], last[run], LINE_WINDOW):
            steps = min(LINE_WINDOW, last[run] - start)
            for step in range(steps):
                fix = start + step + 1
                lengths_m[run] += distance_m(lon[fix - 1], lat[fix - 1], lon[fix], lat[fix])
                turns = math.floor((lon[fix] - window[step, 0]) / 360 + 0.5)
                window[step + 1, 0], window[step + 1, 1] = lon[fix] - 360 * turns, lat[fix]
            size = _simplify(window[: steps + 1], flat, kept)
            for row in kept[0 if start == first[run] else 1 : size]:
                vertices[count, 0], vertices[count, 1] = window[row, 0], window[row, 1]
                run_of[count] = run
                count += 1
            window[0, 0], window[0, 1] = window[steps, 0], window[steps, 1]
    return lengths_m, vertices[:count], run_of[:count]


@njit(cache=True, nogil=True)
def _simplify(line: Floats, flat: Floats, kept: Indices) -> int:
    """Douglas–Peucker. Puts the rows to keep at the front of `kept`, and returns their number."""
    nearest_equator = 90.0
    for row in range(len(line)):
        nearest_equator = min(nearest_equator, abs(line[row, 1]))
    squeeze = math.cos(math.radians(nearest_equator))
    for row in range(len(line)):
        flat[row, 0], flat[row, 1] = line[row, 0] * squeeze, line[row, 1]
    squared_tolerance = math.degrees(LINE_TOLERANCE_M / EARTH_RADIUS_M) ** 2

    # The back of `kept` is a stack of the rows that the line must still reach.
    size, top = 1, len(kept) - 1
    kept[0], kept[top] = 0, len(line) - 1
    while top < len(kept):
        start, end = kept[size - 1], kept[top]
        worst, farthest = end, squared_tolerance
        for row in range(start + 1, end):
            away = squared_to_segment(flat, row, flat, start, end)
            if away > farthest:
                worst, farthest = row, away
        if worst == end:
            kept[size] = end
            size, top = size + 1, top + 1
        else:
            top -= 1
            kept[top] = worst
    return size
