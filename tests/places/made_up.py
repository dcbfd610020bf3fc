"""Made-up stays and tracks, laid out in metres round a chosen position."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pyproj
from hypothesis import strategies as st

from lachesis.analyses.builtin.destinations import FIND_DESTINATIONS, DestinationParams
from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.places.tables import PLACES
from lachesis.tables.fixes import REQUIRED, TIME

SPHERE = pyproj.Geod(a=EARTH_RADIUS_M, b=EARTH_RADIUS_M)
MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
LONDON = (-0.1, 51.5)
centres = st.sampled_from([LONDON, (180, -17), (-179.999, 65), (30, 89.999), (0, -90), (0, 0)])
seeds = st.integers(0, 2**32)


def around(centre, metres):
    east, north = np.asarray(metres, float).reshape(-1, 2).T
    lon, lat = (np.full(len(east), float(value)) for value in centre)
    lon, lat, _ = SPHERE.fwd(lon, lat, np.degrees(np.arctan2(east, north)), np.hypot(east, north))
    return np.atleast_1d(lon), np.atleast_1d(lat)


def apart_m(lon_a, lat_a, lon_b, lat_b):
    return SPHERE.inv(*(np.array(a) for a in np.broadcast_arrays(lon_a, lat_a, lon_b, lat_b)))[2]


def scatter(rng, count, spread_m=400):
    """Clumps of different sizes, in which some positions repeat."""
    clumps = rng.normal(0, spread_m, (5, 2))
    noise = rng.normal(0, 1, (count, 2)) * rng.choice([5, 40, 200], (count, 1))
    return (clumps[rng.integers(0, 5, count)] + noise)[rng.integers(0, count, count)]


def stays_of(rows, centre=LONDON, since=MONDAY):
    """Each row is a subject, the hours at which it came and left, and metres east and north."""
    lon, lat = around(centre, [row[3:] for row in rows])
    return pl.DataFrame(
        {
            "subject": [row[0] for row in rows],
            "start": [since + timedelta(hours=row[1]) for row in rows],
            "end": [since + timedelta(hours=row[2]) for row in rows],
            "lon": lon,
            "lat": lat,
        },
        schema_overrides={"subject": pl.String, "start": TIME, "end": TIME},
    ).with_columns(radius_m=20.0, assumed_s=0.0)


def random_stays(seed, centre=LONDON, count=90):
    """Three subjects on one schedule, so that their stays start at the same times."""
    metres = scatter(np.random.default_rng(seed), count)
    rows = [("abc"[n % 3], n // 3 * 5, n // 3 * 5 + 4, *xy) for n, xy in enumerate(metres)]
    return stays_of(rows, centre)


def places_of(**shapes):
    rows = [(name.lower(), name, shape.wkb) for name, shape in shapes.items()]
    return pl.DataFrame(rows, PLACES, orient="row")


def destinations_of(stays, places=None, **params):
    tables = {"stays": stays, "places": places_of() if places is None else places}
    return FIND_DESTINATIONS.run(DestinationParams(**params), tables)


def track_of(waypoints, subject="a", centre=LONDON, step_s=30):
    """Fixes along straight legs through (minute, east, north). None leaves a gap between two."""
    rows = []
    for a, b in zip(waypoints, [*waypoints[1:], None], strict=True):
        if a and b:
            rows.extend(np.linspace(a, b, round((b[0] - a[0]) * 60 / step_s), endpoint=False))
        elif a:
            rows.append(a)
    rows = np.array(rows, float)
    lon, lat = around(centre, rows[:, 1:])
    times = [MONDAY + timedelta(seconds=round(60 * minute)) for minute in rows[:, 0]]
    return pl.DataFrame({"subject": subject, "time": times, "lon": lon, "lat": lat}).cast(REQUIRED)
