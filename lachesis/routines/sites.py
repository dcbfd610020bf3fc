"""Where a routine's places are, and B: the chance of being seen at one while really at another."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree
from scipy.special import ndtr

from lachesis.places.geometry import arcs_m, in_space
from lachesis.routines.calendar import Floats, Integers

NOWHERE = -1
NEIGHBOURS = 6
# Farther apart than this many errors, two places are confused less than once in 30,000 times.
CONFUSABLE = 8
LEAST_ERROR_M = 10.0
# The way in is part of a stay, and can draw its middle 100 m or so from where the subject rested.
LEAST_REACH_M = 150.0
MEDIAN_MISS = 1.1774  # of a round Gaussian, in standard deviations


@dataclass(frozen=True)
class Sites:
    """Destinations, in order of their ids."""

    destination: Integers
    lon: Floats
    lat: Floats
    radius_m: Floats
    error_m: Floats  # of a stay's position, along one axis

    @classmethod
    def of(cls, destinations: pl.DataFrame, error_m: float) -> Self:
        columns = destinations.select("destination", "lon", "lat", "radius_m").sort("destination")
        ids, lon, lat, radius_m = (column.to_numpy() for column in columns)
        return cls(ids, lon, lat, radius_m, np.full(len(ids), float(error_m)))

    def __len__(self) -> int:
        return len(self.destination)

    def only(self, ids: Integers) -> Self:
        rows = self.destination.searchsorted(ids)
        return type(self)(*(column[rows] for column in vars(self).values()))

    def at(self, lon: Floats, lat: Floats) -> Integers:
        """The id of the place in which each position lies, or NOWHERE."""
        if not len(self):
            return np.full(len(lon), NOWHERE)
        away_m, row = KDTree(in_space(self.lon, self.lat)).query(in_space(lon, lat))
        reach_m = np.maximum(self.radius_m + self.error_m, LEAST_REACH_M)
        return np.where(away_m <= reach_m[row], self.destination[row], NOWHERE)

    def confusion(self) -> csr_array:
        """B, over elsewhere and then these. An error confuses two when it passes their midpoint."""
        points, states = in_space(self.lon, self.lat), np.arange(len(self) + 1)
        apart_m, other = KDTree(points).query(
            points, NEIGHBOURS + 1, distance_upper_bound=CONFUSABLE * self.error_m.max(initial=0)
        )
        place, nth = np.nonzero(np.isfinite(apart_m) & (other != states[:-1, None]))
        crossing = ndtr(-apart_m[place, nth] / (2 * self.error_m[place]))
        odds = np.concatenate([np.ones(len(states)), crossing / (1 - crossing)])
        rows = np.concatenate([states, place + 1])
        columns = np.concatenate([states, other[place, nth] + 1])
        return coo_array((odds / np.bincount(rows, odds)[rows], (rows, columns))).tocsr()


def position_error_m(visits: pl.DataFrame, destinations: pl.DataFrame) -> float:
    """How far stays scatter around destinations that have several, along one axis."""
    again = visits.join(destinations.filter(pl.col("visits") > 2), "destination", suffix="_centre")
    if again.is_empty():
        return LEAST_ERROR_M
    stays, centres = (
        in_space(again[f"lon{of}"].to_numpy(), again[f"lat{of}"].to_numpy())
        for of in ("", "_centre")
    )
    return max(float(round(np.median(arcs_m(stays, centres)) / MEDIAN_MISS)), LEAST_ERROR_M)
