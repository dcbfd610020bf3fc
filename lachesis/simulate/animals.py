"""Simulated animals that travel from site to site and linger at each, with the truth attached."""

import cmath
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import polars as pl

from lachesis.simulate.plane import gps_error, to_fixes

ORIGIN = (-92.2, 36.9)
START = datetime(2025, 4, 1, tzinfo=UTC)
SITES, RANGE_M, SITE_RADIUS_M = 12, 4000, 80
TRAVEL_STEP_M = 700
CHANCE_OF_LEAVING = 0.15


def animal_fixes(seed: int = 0, animals: int = 3, days: int = 30) -> pl.DataFrame:
    """Simulated hourly collar fixes, arranged into tracks. `stopped` says which were at a site."""
    random = np.random.default_rng(seed)
    hours = 24 * days
    tracks = []
    for number in range(1, animals + 1):
        truth, stopped = map(np.array, zip(*islice(_roam(random), hours), strict=True))
        unix_s = START.timestamp() + 3600 * np.arange(hours) + random.uniform(0, 90, hours)
        subject = f"animal-{number:0{len(str(animals))}}"
        fixes = to_fixes(subject, unix_s, truth + gps_error(random, 8, hours), ORIGIN)
        tracks.append(fixes.with_columns(stopped=stopped))
    return pl.concat(tracks).rechunk()


def _roam(random: np.random.Generator) -> Iterator[tuple[complex, bool]]:
    sites = gps_error(random, RANGE_M, SITES)
    site, here = 0, sites[0]
    while True:
        for _ in range(2 + random.geometric(CHANCE_OF_LEAVING)):
            out_m = SITE_RADIUS_M * random.random() ** 0.5
            here = sites[site] + cmath.rect(out_m, random.uniform(0, cmath.tau))
            yield here, True
        site = (site + int(random.integers(1, SITES))) % SITES
        while (step_m := random.gamma(4, TRAVEL_STEP_M / 4)) < abs(sites[site] - here):
            here += cmath.rect(step_m, cmath.phase(sites[site] - here) + random.normal(0, 0.5))
            yield here, False
