"""Vehicles that circle one block, so that knowing its corners beats going straight on."""

from datetime import timedelta

import numpy as np
import polars as pl

from lachesis.tables.tracks import arrange
from tests.samples import START

SIDE_M = 900
METRES_PER_DEGREE = 111_195


def circling(vehicles=8, fixes=600, lon=11.0, lat=46.0, seed=0):
    """Fixes come 20, 40 or 60 s apart, with a few metres of error."""
    random, tracks = np.random.default_rng(seed), []
    corners = np.array([0, 1, 1 + 1j, 1j, 0]) * SIDE_M
    for number in range(vehicles):
        gaps_s = random.choice([20, 40, 60], fixes, p=[0.6, 0.1, 0.3])
        speeds = random.normal(10, 0.7, fixes)
        sides = (random.uniform(0, 4) + np.cumsum(speeds * gaps_s) / SIDE_M) % 4
        error = random.normal(0, 4, fixes) + 1j * random.normal(0, 4, fixes)
        degrees = (np.interp(sides, range(5), corners) + error) / METRES_PER_DEGREE
        track = {
            "subject": f"van {number}",
            "time": [START + timedelta(seconds=int(s) + number) for s in np.cumsum(gaps_s)],
            "lon": ((lon + degrees.real / np.cos(np.radians(lat)) + 180) % 360 - 180).round(6),
            "lat": (lat + degrees.imag).round(6),
            "speed_mps": speeds.round(1),
            "heading_deg": (90 - 90 * np.floor(sides)) % 360,
            "occupied": np.arange(fixes) // 30 % 2 == 0,
        }
        tracks.append(pl.DataFrame(track))
    return arrange(pl.concat(tracks).cast({"subject": pl.Categorical}))


def heading_north(seconds, mps=10.0, subject="a", lon=11.0):
    return pl.DataFrame(
        {
            "subject": subject,
            "time": [START + timedelta(seconds=float(each)) for each in seconds],
            "lon": lon,
            "lat": 46 + np.array(seconds) * mps / METRES_PER_DEGREE,
        }
    )
