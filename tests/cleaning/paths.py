"""Tracks drawn in metres and seconds, for the tests of cleaning."""

import numpy as np
import polars as pl
from pyproj import Geod

from lachesis.cleaning import Rules
from lachesis.cleaning.flagging import flag_fixes
from lachesis.tables.fixes import OPTIONAL, REQUIRED
from lachesis.tables.tracks import arrange

HOUR, DAY = 3600, 86_400
START_S = 1_600_000_000
SPHERE = Geod(a=6_371_000, f=0)
# Inland, on the date line, and near the pole.
ORIGINS = [(11.0, 46.0), (180.0, -17.0), (-60.0, 89.9)]


def track(seconds, east, north=0.0, *, origin=ORIGINS[0], subject="a", **columns):
    seconds, east, north = np.broadcast_arrays(np.asarray(seconds, float), east, north)
    lon, lat, _ = SPHERE.fwd(
        np.full(len(east), origin[0]),
        np.full(len(east), origin[1]),
        np.degrees(np.arctan2(east, north)),
        np.hypot(east, north),
    )
    time = (START_S * 10**6 + seconds * 1e6).astype(np.int64)
    table = pl.DataFrame({"time": time, "lon": lon, "lat": lat})
    for name, value in {"subject": subject, **columns}.items():
        table = table.with_columns(
            pl.Series(name, value) if np.ndim(value) else pl.lit(value).alias(name)
        )
    types = {name: dtype for name, dtype in (REQUIRED | OPTIONAL).items() if name in table.columns}
    return arrange(table.select(*REQUIRED, *columns).cast(types))


def joined(*tracks):
    return arrange(pl.concat(tracks, how="diagonal"))


def noise(count, metres, seed=0):
    return np.random.default_rng(seed).normal(0, metres, (2, count))


def wander(count, step_m, seed=0):
    return noise(count, step_m, seed).cumsum(axis=1)


def flags(tracks, **rules):
    """Each flagged row's number and flag."""
    found = flag_fixes(tracks, Rules(**rules))["flag"]
    return {row: flag for row, flag in enumerate(found) if flag}


def each(rows, flag):
    return dict.fromkeys(rows, flag)
