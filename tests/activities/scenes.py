"""Made-up stops, POIs, checks and tracks, laid out in metres."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pyproj
import shapely

import lachesis
from lachesis.activities.tables import CATEGORIES, CHECKS, POIS

SPHERE = pyproj.Geod(a=6_371_000, f=0)
KRUGER = (31.5, -25.0)
MONDAY = datetime(2024, 6, 3, tzinfo=UTC)
NO_CATEGORIES = CATEGORIES.to_frame()


def at(east_m, north_m=0, origin=KRUGER):
    bearing = np.degrees(np.arctan2(east_m, north_m))
    return SPHERE.fwd(*origin, bearing, np.hypot(east_m, north_m))[:2]


def hour(hours):
    return MONDAY + timedelta(hours=float(hours))


def poi(category, shape, **more):
    shape = shape if isinstance(shape, shapely.Geometry) else shapely.Point(shape)
    return {"category": category, "geometry": shape.wkb, **more}


def pois(*rows):
    return pl.DataFrame([{"poi": str(number), **row} for number, row in enumerate(rows)], POIS)


def checks(*rows):
    """From (subject, hour, last hour or None, activity)."""
    timed = [(who, hour(at), end and hour(end), what) for who, at, end, what in rows]
    return pl.DataFrame(timed, CHECKS, orient="row")


def track(subject, *spots, origin=KRUGER, step_h=1):
    """Fixes from (metres east, number of fixes) in turn."""
    east = [east_m for east_m, count in spots for _ in range(count)]
    rows = [(subject, hour(n * step_h), *at(m, n % 2, origin)) for n, m in enumerate(east)]
    return pl.DataFrame(rows, ["subject", "time", "lon", "lat"], orient="row")


def analyze(fixes, name="activities", settings=None, **inputs):
    return lachesis.analyze(name, fixes, inputs=inputs, clean=False, **(settings or {}))
