"""IB-SMoT: stops are runs of fixes inside a point of interest (POI)."""

import numpy as np
import polars as pl
import shapely
from numba import njit

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.stops import defaults
from lachesis.stops.batch import Batch, Stops, microseconds
from lachesis.stops.sphere import Floats, Integers

# A GEOS point takes a few hundred bytes, so only this many exist at once.
SLAB_FIXES = 100_000


def find_poi_stops(
    tracks: pl.DataFrame,
    pois: pl.DataFrame,
    *,
    buffer_m: float | None = None,
    min_duration_s: float | None = None,
    max_gap_s: float | None = None,
) -> Stops:
    """Find each subject's stops in tracks from `lachesis.tables.tracks.arrange`.

    IB-SMoT (Alvares et al. 2007) takes, from each fix in turn, the longest run inside one POI. Ours
    has no step that takes more than `max_gap_s`. A run that lasts `min_duration_s` is a stop, and
    the search goes on after it. Inside a point or a line means within `buffer_m` of it.

    A threshold left as None is chosen for each subject, to suit its fix interval.
    """
    batch = Batch.of(tracks)
    limits, chosen = batch.settle(
        defaults.for_smot(batch.interval_s),
        buffer_m=buffer_m,
        min_duration_s=min_duration_s,
        max_gap_s=max_gap_s,
    )
    buffer_deg = (defaults.BUFFER_M if buffer_m is None else buffer_m) / METRES_PER_DEGREE
    shapes = shapely.from_wkb(pois["geometry"].to_numpy())
    _, south, _, north = shapely.bounds(shapes).T
    lowest, highest = batch.lat.min(initial=90), batch.lat.max(initial=-90)
    shapes = shapes[(north + buffer_deg >= lowest) & (south - buffer_deg <= highest)]
    poi, fix = _inside(shapes, buffer_deg, batch.lon, batch.lat)

    sizes = np.diff(batch.bounds)
    is_cut = np.diff(batch.time_us, prepend=0) > np.repeat(microseconds(limits["max_gap_s"]), sizes)
    is_cut[batch.bounds[:-1]] = True
    order = np.lexsort((fix, poi))
    min_duration_us = np.repeat(microseconds(limits["min_duration_s"]), sizes)
    runs = _scan(poi[order], fix[order], is_cut, batch.time_us, min_duration_us)
    return Stops(batch.describe(runs), chosen)


def _inside(shapes: np.ndarray, buffer_deg: float, lon: Floats, lat: Floats) -> Integers:
    """A row of POIs over a row of fixes, with a column for each fix that is inside a POI."""
    west, south, east, north = shapely.bounds(shapes).T
    # A degree east is this much of a degree north. Shrunk by it, a shape has true distances.
    squeeze = np.cos(np.radians((south + north) / 2)).clip(1e-6)
    reach = np.where(shapely.get_dimensions(shapes) == 2, 0, buffer_deg)
    wide = reach / squeeze
    # A box past the date line also lies a turn of the globe away.
    over, under = np.flatnonzero(east + wide > 180), np.flatnonzero(west - wide < -180)
    owner = np.concatenate([np.arange(len(shapes)), over, under])
    turn = np.repeat([0, -360, 360], [len(shapes), len(over), len(under)])
    left, bottom, right, top = (
        edge[owner] for edge in (west - wide, south - reach, east + wide, north + reach)
    )
    tree = shapely.STRtree(shapely.box(left + turn, bottom, right + turn, top))

    corners, of_shape = shapely.get_coordinates(shapes, return_index=True)
    corners[:, 0] *= squeeze[of_shape]
    squeezed = shapely.set_coordinates(shapes.copy(), corners)
    shapely.prepare(squeezed)
    has_extent = (west < east) | (south < north)

    pairs = [np.empty((2, 0), np.int64)]
    for start in range(0, len(lon), SLAB_FIXES):
        slab = slice(start, start + SLAB_FIXES)
        fix, box = tree.query(shapely.points(lon[slab], lat[slab]))
        fix, poi = fix + start, owner[box]
        x, y = (lon[fix] - turn[box]) * squeeze[poi], lat[fix]
        # Most POIs are points, which need no GEOS.
        is_in = np.hypot(x - west[poi] * squeeze[poi], y - south[poi]) <= reach[poi]
        rest = np.flatnonzero(has_extent[poi])
        points = shapely.points(x[rest], y[rest])
        is_in[rest] = shapely.dwithin(squeezed[poi[rest]], points, reach[poi[rest]])
        pairs.append(np.stack([poi[is_in], fix[is_in]]))
    return np.concatenate(pairs, axis=1)


@njit(cache=True, nogil=True)
def _scan(
    poi: Integers, fix: Integers, is_cut: np.ndarray, time_us: Integers, min_duration_us: Floats
) -> Integers:
    """`poi` and `fix` are pairs in that order. `is_cut` marks fixes that cannot extend a run."""
    farthest, last = np.full(len(time_us), -1), -1
    for pair in range(len(fix) - 1, -1, -1):
        is_last = pair + 1 == len(fix) or poi[pair + 1] != poi[pair]
        if is_last or fix[pair + 1] != fix[pair] + 1 or is_cut[fix[pair + 1]]:
            last = fix[pair]
        farthest[fix[pair]] = max(farthest[fix[pair]], last)

    runs, count, first = np.empty((len(time_us), 2), np.int64), 0, 0
    while first < len(time_us):
        last = farthest[first]
        if last >= first and time_us[last] - time_us[first] >= min_duration_us[first]:
            runs[count, 0], runs[count, 1] = first, last
            first, count = last, count + 1
        first += 1
    return runs[:count].copy()
