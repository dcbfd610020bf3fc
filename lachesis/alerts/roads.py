"""The roads that subjects are known to take, as the cells of a grid that their tracks crossed.

An owner is a subject's number, or `EVERYONE`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.geometry import in_space
from lachesis.tables.tracks import bounds

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

EVERYONE = -1
CELL_M = 100
# A position's remoteness is how many of these distances lie between it and the usual roads.
REMOTENESS_M = (75, 150, 250, 400, 600, 900)
# Stands for it on the way back to them, or a detour would count twice.
RETURNING = len(REMOTENESS_M) + 1
FAR_M = 2_000
# The line between two fixes farther apart than this says little about the way taken.
LONGEST_STEP_M = 1_500
SLAB_FIXES = 100_000
# A cell's number is its owner, then its row, then its column.
_COLUMN_BITS, _ROW_BITS = 19, 18
_OWNER_SHIFT = _COLUMN_BITS + _ROW_BITS
_CELL_DEG = CELL_M / METRES_PER_DEGREE


@dataclass(frozen=True)
class Roads:
    cells: Integers  # sorted

    @classmethod
    def of(cls, tracks: pl.DataFrame, owners: Integers) -> Self:
        """Each fix's step is added to everyone's roads, and to those of its owner."""
        lon, lat = tracks["lon"].to_numpy(), tracks["lat"].to_numpy()
        east, north = (np.diff(lon, prepend=0) + 180) % 360 - 180, np.diff(lat, prepend=0)
        metres = np.hypot(east * np.cos(np.radians(lat)), north) * METRES_PER_DEGREE
        metres[bounds(tracks)[:-1]] = 0
        points = 1 + np.where(metres <= LONGEST_STEP_M, metres // CELL_M, 0).astype(int)
        slabs = [np.empty(0, np.int64)]
        for at in range(0, len(lon), SLAB_FIXES):
            counts = points[at : at + SLAB_FIXES]
            fix = at + np.arange(len(counts)).repeat(counts)
            back = (np.arange(len(fix)) - (counts.cumsum() - counts).repeat(counts)) / points[fix]
            cells = _cells_at(lon[fix] - back * east[fix], lat[fix] - back * north[fix])
            slabs.append(
                _distinct(*(each << _OWNER_SHIFT | cells for each in (EVERYONE, owners[fix])))
            )
        return cls(_distinct(*slabs))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(_distinct(*(each.cells for each in parts)))

    def kept_for(self, owners: Integers) -> Self:
        """Only everyone's roads and these owners', who ascend, and are numbered again from 0."""
        owners = np.append(EVERYONE, owners)
        cells = self.cells[np.isin(self.cells >> _OWNER_SHIFT, owners)]
        numbers = np.searchsorted(owners, cells >> _OWNER_SHIFT) + EVERYONE
        return type(self)(numbers << _OWNER_SHIFT | cells % 2**_OWNER_SHIFT)

    def remoteness(self, steps: pl.DataFrame, owners: Integers) -> Integers:
        before, after = (
            _apart(steps[f"{prefix}lon"].to_numpy(), steps[f"{prefix}lat"].to_numpy(), owners)
            for prefix in ("from_", "")
        )
        was_m, is_m = (
            self._tree.query(each, distance_upper_bound=FAR_M)[0].clip(max=FAR_M)
            for each in (before, after)
        )
        remoteness = np.searchsorted(REMOTENESS_M, is_m)
        is_nearing = was_m - is_m > np.linalg.norm(after - before, axis=1) / 8
        return np.where(is_nearing & (remoteness > 0), RETURNING, remoteness)

    def of_owner(self, owner: int) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of the middles of its cells."""
        return _middles(self.cells[self.cells >> _OWNER_SHIFT == owner])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(_apart(*_middles(self.cells), self.cells >> _OWNER_SHIFT))


def _apart(lon: Floats, lat: Floats, owners: Integers) -> Floats:
    """Points in a space whose fourth axis keeps owners out of each other's reach."""
    return np.column_stack((in_space(lon, lat), owners * 1e5))


def _cells_at(lon: Floats, lat: Floats) -> Integers:
    row = ((lat + 90) / _CELL_DEG).astype(np.int64)
    return row << _COLUMN_BITS | ((lon + 180) % 360 / _width_deg(row)).astype(np.int64)


def _middles(cells: Integers) -> tuple[Floats, Floats]:
    row, column = np.divmod(cells % 2**_OWNER_SHIFT, 2**_COLUMN_BITS)
    return (column + 0.5) * _width_deg(row) - 180, (row + 0.5) * _CELL_DEG - 90


def _width_deg(row: Integers) -> Floats:
    return _CELL_DEG / np.maximum(np.sin(np.radians((row + 0.5) * _CELL_DEG)), 1e-6)


def _distinct(*cells: Integers) -> Integers:
    return pl.Series(np.concatenate(cells)).unique().sort().to_numpy()
