"""Made-up tracks, and slow but obvious geometry to check the detectors against."""

import numpy as np
import polars as pl
from pyproj import Geod

from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.tables.fixes import REQUIRED

SPHERE = Geod(a=EARTH_RADIUS_M, f=0)
ORIGINS = [(11.0, 46.0), (180.0, -16.8), (-179.9995, 65.0), (30.0, 90.0), (-60.0, -89.9995)]


def track(seconds, lon, lat, subject="a"):
    time = np.array(seconds, np.int64) * 1_000_000
    columns = {"time": time, "lon": np.array(lon, float), "lat": np.array(lat, float)}
    return pl.DataFrame(columns).select(pl.lit(subject).alias("subject"), pl.all()).cast(REQUIRED)


def laid_out(positions, seconds=None, origin=ORIGINS[0], subject="a"):
    """A track from complex metres (east + north × 1j), a second apart unless told."""
    positions = np.array(positions, complex)
    lon, lat = (np.full(len(positions), float(degrees)) for degrees in origin)
    lon, lat, _ = SPHERE.fwd(lon, lat, 90 - np.angle(positions, deg=True), abs(positions))
    return track(np.arange(len(positions)) if seconds is None else seconds, lon, lat, subject)


def shape(kind, count, seed=0):
    """Positions about 200 m across."""
    random = np.random.default_rng(seed)
    noise = random.normal(size=count) + 1j * random.normal(size=count)
    ring = 100 * np.exp(2j * np.pi * np.arange(count) / count)
    spots = 110 * np.exp(2j * np.pi * random.integers(3, size=count) / 3)
    return {
        "parked": 30 * noise,
        "wandering": 6 * noise.cumsum(),
        "ring": ring,
        "shuffled ring": random.permutation(ring) + noise / 100,
        "three spots": spots + noise * 2,
    }[kind]


def distances_m(fixes):
    lon, lat = np.radians(fixes.select("lon", "lat").to_numpy().T)[:, :, None]
    north, east = np.sin((lat - lat.T) / 2), np.sin((lon - lon.T) / 2)
    haversine = north**2 + np.cos(lat) * np.cos(lat.T) * east**2
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(haversine.clip(0, 1)))


def brute_medoid(fixes):
    reach_m = distances_m(fixes).max(axis=1)
    middle = int(np.argmax(reach_m <= reach_m.min() + 1e-6))
    return middle, reach_m[middle]


def spans(stays):
    return stays.select(pl.col("start", "end").dt.epoch("s")).rows()
