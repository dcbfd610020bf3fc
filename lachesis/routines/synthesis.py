"""Made-up weeks: as visits, as motion along a subject's real paths, and as a track of fixes."""

from functools import cache
from itertools import pairwise
from random import Random

import numpy as np
import polars as pl

from lachesis.errors import ParamError
from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.geometry import in_space
from lachesis.routines.calendar import Floats
from lachesis.routines.history import from_local_clock
from lachesis.routines.model import Routine
from lachesis.routines.presence import ELSEWHERE
from lachesis.routines.routes import Position, Way, Ways
from lachesis.routines.sites import Sites
from lachesis.simulate.plane import gps_error
from lachesis.tables.fixes import REQUIRED, TIME

MOVING_INTERVAL_S, RESTING_INTERVAL_S = 30, 600
GPS_ERROR_M = 5
# A trip takes no more than this share of the visit before it.
LONGEST_TRIP = 0.7
MAX_WAYPOINTS = 2_000_000


def synthesize(
    routine: Routine, first_week: int, zone: str, weeks: int, seed: int, *, markovian: bool
) -> pl.DataFrame:
    """Visits that fill some weeks, cut where weeks meet. Elsewhere is some one-off place."""
    calendar, places = routine.calendar, routine.places
    # The places join the seed, or like subjects would move in step.
    random = np.random.default_rng([seed, *places.destination[:3].tolist()])
    state = routine.synthesize(weeks, random, markovian=markovian)
    arrives = np.diff(state, prepend=-1) != 0
    first = np.flatnonzero(arrives | (np.arange(len(state)) % calendar.per_week == 0))
    edges, state = np.append(first, len(state)), state[first]
    local_us = calendar.local_us(first_week * calendar.per_week + edges)
    # Where the clocks skip an hour, so do the visits in it.
    instants = from_local_clock(local_us, pl.repeat(zone, len(edges), eager=True))
    instants = instants.cum_min(reverse=True)

    stand_ins = _stand_ins(routine)
    stand_in = random.integers(len(stand_ins), size=arrives.sum())[arrives.cumsum()[first] - 1]
    row = np.where(state == ELSEWHERE, len(places) + stand_in, state - 1)
    week, slot_of_week = np.divmod(first, calendar.per_week)
    return pl.DataFrame(
        {
            "start": instants[:-1],
            "end": instants[1:],
            **{
                name: np.append(getattr(places, name), getattr(stand_ins, name))[row]
                for name in ("lon", "lat", "destination")
            },
            "week": week + 1,
            "slot_of_week": slot_of_week,
            "slots": np.diff(edges),
            "elsewhere": state == ELSEWHERE,
            "simulated": True,
        }
    ).filter(pl.col("start") < pl.col("end"))


def _stand_ins(routine: Routine) -> Sites:
    """The nearer half of the one-off places, or an errand would be as likely to go abroad."""
    sites = routine.one_offs if len(routine.one_offs) else routine.places
    points = in_space(sites.lon, sites.lat)
    away_m = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    return sites.only(sites.destination[away_m <= np.median(away_m)])


def waypoints(visits: pl.DataFrame, ways: Ways, slot_s: int, seed: int) -> pl.DataFrame:
    """Rows of `time`, `lon` and `lat`, between which motion is steady.

    Each trip ends during the slot before its visit.
    """
    random = Random(int(seed))  # which draws one number far faster than numpy
    visits = visits.with_columns(pl.col("start", "end").dt.epoch("s"))
    stays = visits.filter(pl.col("destination").ne_missing(pl.col("destination").shift()))
    rows = stays.select("start", "destination", pl.concat_list("lon", "lat")).rows()

    @cache
    def choices(*ends: int, start: Position, end: Position) -> list[tuple[Way, Floats]]:
        found = ways.between(ends[0], ends[1], start, end)
        return [(way, _paced(np.vstack([start, way.line, end]))) for way in found]

    legs, points = [np.array([[rows[0][0], *rows[0][2]]])], 0
    for (since, origin, start), (due, destination, end) in pairwise(rows):
        options = choices(origin, destination, start=tuple(start), end=tuple(end))
        [(way, paced)] = random.choices(options, [way.share for way, _ in options])
        if (points := points + len(paced)) > MAX_WAYPOINTS:
            raise ParamError({"weeks": f"They take over {MAX_WAYPOINTS:,} turns. Choose fewer."})
        spare_s = LONGEST_TRIP * (due - since)
        duration_s = min(max(way.duration_s, MOVING_INTERVAL_S), spare_s)
        early_s = random.uniform(0.1, 0.9) * max(min(slot_s, spare_s) - duration_s, 0)
        legs.append(paced * [duration_s, 1, 1] + [due - early_s - duration_s, 0, 0])
    return _on_globe(*np.vstack([*legs, [visits["end"][-1], *rows[-1][2]]]).T)


def _on_globe(seconds: Floats, lon: Floats, lat: Floats) -> pl.DataFrame:
    time = pl.Series((1000 * seconds).astype(np.int64) * 1000).cast(TIME)
    lon, lat = (lon + 180) % 360 - 180, lat.clip(-90, 90)
    return pl.DataFrame({"time": time, "lon": lon.round(6), "lat": lat.round(6)})


def _paced(line: Floats) -> Floats:
    """Put the share of the way before each point."""
    lon, lat = np.unwrap(line[:, 0], period=360), line[:, 1]
    steps = np.hypot(np.diff(lon) * np.cos(np.radians(lat[1:])), np.diff(lat)) + 1e-9
    return np.column_stack([np.append(0, steps.cumsum()) / steps.sum(), lon, lat])


def as_fixes(points: pl.DataFrame, subject: str, seed: int) -> pl.DataFrame:
    """Record waypoints as a phone would: often on the move, seldom at rest, and with error."""
    passed_s = points["time"].dt.epoch("ms").to_numpy() / 1000
    seconds = np.arange(passed_s[0], passed_s[-1], MOVING_INTERVAL_S)
    lon = np.interp(seconds, passed_s, np.unwrap(points["lon"].to_numpy(), period=360))
    lat = np.interp(seconds, passed_s, points["lat"].to_numpy())
    moving = (np.gradient(lon) != 0) | (np.gradient(lat) != 0)
    kept = moving | ((seconds - seconds[0]) % RESTING_INTERVAL_S == 0)
    error = gps_error(np.random.default_rng(seed), GPS_ERROR_M / METRES_PER_DEGREE, kept.sum())
    east, north = error.real / np.cos(np.radians(lat[kept])), error.imag
    fixes = _on_globe(seconds[kept], lon[kept] + east, lat[kept] + north)
    return fixes.select(pl.lit(subject).alias("subject"), pl.all()).cast(REQUIRED)
