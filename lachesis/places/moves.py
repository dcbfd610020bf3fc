"""Finds the travelling in tracks: the runs of fixes between stays, cut wherever there is a gap."""

import math

import numpy as np
import polars as pl
import shapely
from numba import njit

from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.places.geometry import Floats, Indices
from lachesis.places.tables import MOVES
from lachesis.stops.sphere import chord2, to_metres, to_points
from lachesis.tables.tracks import bounds

MIN_GAP_S = 900
# A collar may miss two fixes in a row on the slower part of its schedule.
SLOW_STEP_QUANTILE = 0.9
SLOW_STEPS_IN_GAP = 3.5

LINE_TOLERANCE_M = 5.0
# Up to about 600 m, a chord is as long as its arc to within a micrometre.
FLAT_CHORD2 = 1e-8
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
        own = times[starts[subject] : starts[subject + 1]]
        rank, short = int(SLOW_STEP_QUANTILE * (len(own) - 2)), 0
        for fix in range(1, len(own)):
            short += (own[fix] - own[fix - 1]) * SLOW_STEPS_IN_GAP <= MIN_GAP_S * 1e6
        if len(own) > 1 and short <= rank:
            slow[subject] = np.sort(own[1:] - own[:-1])[rank]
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
    distances_m, vertices, line_of = trace_lines(lon, lat, first.copy(), last.copy())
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
def trace_lines(
    lon: Floats, lat: Floats, first: Indices, last: Indices
) -> tuple[Floats, Floats, Indices]:
    """Each run's length along all its fixes, then the vertices that draw it and their runs."""
    lengths_m = np.empty(len(first))
    vertices = np.empty((len(lon) + len(first), 2))
    run_of = np.empty(len(vertices), np.int64)
    count = 0
    for run in range(len(first)):
        fixes = slice(first[run], last[run] + 1)
        lengths_m[run] = _length_m(lon[fixes], lat[fixes])
        size = _simplify(lon[fixes], lat[fixes], vertices[count:])
        run_of[count : count + size] = run
        count += size
    return lengths_m, vertices[:count], run_of[:count]


@njit(cache=True, nogil=True)
def _length_m(lon: Floats, lat: Floats) -> float:
    points, length_m = to_points(lon, lat), 0.0
    for fix in range(1, len(lon)):
        step2 = chord2(points, fix - 1, fix)
        length_m += EARTH_RADIUS_M * math.sqrt(step2) if step2 < FLAT_CHORD2 else to_metres(step2)
    return length_m


@njit(cache=True, nogil=True)
def _simplify(lon: Floats, lat: Floats, vertices: Floats) -> int:
    """Write a line that passes near every fix, in one pass, and return its number of vertices.

    From a vertex, each fix narrows the fan of directions that pass near all fixes so far. The next
    vertex is the last fix before one that falls outside the fan, or that turns back.
    """
    near = math.degrees(LINE_TOLERANCE_M / EARTH_RADIUS_M) / math.sqrt(2)
    size, fix, east = 0, 0, lon[0]
    while True:
        vertices[size, 0], vertices[size, 1] = east, lat[fix]
        size += 1
        if fix == len(lon) - 1:
            return size
        from_east, from_north, squeeze = east, lat[fix], math.cos(math.radians(lat[fix]))
        left_x = left_y = right_x = right_y = reach = 0.0
        while fix + 1 < len(lon):
            next_east = lon[fix + 1]
            if abs(next_east - east) > 180:
                next_east -= 360 * np.rint((next_east - east) / 360)
            x, y = (next_east - from_east) * squeeze, lat[fix + 1] - from_north
            away = math.sqrt(x * x + y * y)
            if left_x * y > left_y * x or right_x * y < right_y * x or away < reach - near:
                break
            fix, east, reach = fix + 1, next_east, max(reach, away)
            if away > near:
                along = math.sqrt(away * away - near * near)
                edge_x, edge_y = along * x - near * y, along * y + near * x
                if left_x * edge_y <= left_y * edge_x:
                    left_x, left_y = edge_x, edge_y
                edge_x, edge_y = along * x + near * y, along * y - near * x
                if right_x * edge_y >= right_y * edge_x:
                    right_x, right_y = edge_x, edge_y
