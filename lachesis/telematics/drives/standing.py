"""Tells from positions when a vehicle stood still, whatever speed their jitter suggests."""

import numpy as np
import polars as pl

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.geometry import near_lon
from lachesis.telematics.motion.gps import positions_at
from lachesis.telematics.series import Array, seconds_of, spans_of

# Jitter can pass for speed from one fix to the next, but seldom leads this far in this time.
_JITTER_M, _JITTER_S = 80, 40
# In less time than this, a crawl would pass for a halt.
_HALT_M, _LEAST_HALT_S = 40, 120


def only_jitters(fixes: pl.DataFrame, seconds: Array) -> Array:
    """Whether one subject's position wavered around each time, and got nowhere."""
    moved_m = _moved_m(fixes, seconds - _JITTER_S / 2, _JITTER_S)
    # A frozen receiver tells nothing.
    return (moved_m > 0) & (moved_m < _JITTER_M)


def long_halts(fixes: pl.DataFrame, least_s: float) -> Array:
    """The start and end of each halt of one subject that lasts this long, and two minutes."""
    least_s, seconds = max(least_s, _LEAST_HALT_S), seconds_of(fixes["time"])
    still = np.maximum(*(_moved_m(fixes, seconds, least_s / parts) for parts in (1, 2))) < _HALT_M
    return spans_of([seconds[still]], least_s) + np.array([0, least_s])


def _moved_m(fixes: pl.DataFrame, seconds: Array, within_s: float) -> Array:
    lon, lat = positions_at(fixes, seconds)
    later_lon, later_lat = positions_at(fixes, seconds + within_s)
    east = near_lon(later_lon - lon, 0) * np.cos(np.radians(lat))
    return np.hypot(east, later_lat - lat) * METRES_PER_DEGREE
