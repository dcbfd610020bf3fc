"""The roads that subjects are known to take, as the cells of a grid that their tracks crossed."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.tracks import bounds

Cells = NDArray[np.int64]
Floats = NDArray[np.float64]

CELL_M = 150
# The line between two fixes farther apart than this says little about the way taken.
LONGEST_STEP_M = 1_500
SLAB_FIXES = 100_000
# A cell's number is its row, then its column. A subject's number may come before both.
_COLUMN_BITS, _CELL_BITS = 19, 37
_CELL_MASK = 2**_CELL_BITS - 1
_CELL_DEG = CELL_M / METRES_PER_DEGREE


class Ground(IntEnum):
    """Where a fix lies. The first three are for subjects with roads of their own."""

    OWN = 0
    OTHERS = 1
    NOBODYS = 2
    KNOWN = 3
    UNKNOWN = 4


@dataclass(frozen=True)
class Roads:
    shared: Cells  # sorted, as are these
    own: Cells

    @classmethod
    def of(cls, tracks: pl.DataFrame, owners: Cells) -> Self:
        """`owners` numbers each fix's subject, or is -1 where its own roads are not wanted."""
        lon, lat = tracks["lon"].to_numpy(), tracks["lat"].to_numpy()
        east, north = np.diff(lon, prepend=0), np.diff(lat, prepend=0)
        east = (east + 180) % 360 - 180
        metres = np.hypot(east * np.cos(np.radians(lat)), north) * METRES_PER_DEGREE
        metres[bounds(tracks)[:-1]] = 0
        points = 1 + np.where(metres <= LONGEST_STEP_M, metres // (CELL_M / 2), 0).astype(int)
        shared, own = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for at in range(0, len(lon), SLAB_FIXES):
            counts = points[at : at + SLAB_FIXES]
            fix = at + np.arange(len(counts)).repeat(counts)
            back = (np.arange(len(fix)) - (counts.cumsum() - counts).repeat(counts)) / points[fix]
            cells = cells_at(lon[fix] - back * east[fix], lat[fix] - back * north[fix])
            shared.append(_distinct(cells))
            own.append(_distinct((owners[fix] << _CELL_BITS | cells)[owners[fix] >= 0]))
        return cls(_distinct(*shared), _distinct(*own))

    def joined(self, other: Self) -> Self:
        return type(self)(_distinct(self.shared, other.shared), _distinct(self.own, other.own))

    def owned_by(self, owners: Cells, numbers: Cells) -> Self:
        """Keep only these subjects' own roads, under new numbers. Both must ascend."""
        own = self.own[np.isin(self.own >> _CELL_BITS, owners)]
        renumbered = numbers[np.searchsorted(owners, own >> _CELL_BITS)]
        return type(self)(self.shared, renumbered << _CELL_BITS | own & _CELL_MASK)

    def ground(self, fixes: pl.DataFrame, owners: Cells) -> Cells:
        cells = cells_at(fixes["lon"].to_numpy(), fixes["lat"].to_numpy())
        is_known = _among(cells, self.shared)
        with_habits = np.where(is_known, Ground.OTHERS, Ground.NOBODYS)
        with_habits[_among(owners << _CELL_BITS | cells, self.own)] = Ground.OWN
        without = np.where(is_known, Ground.KNOWN, Ground.UNKNOWN)
        return np.where(self._has_own(owners), with_habits, without)

    def usual(self, owner: int) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of the middles of the cells that a subject is held to."""
        own = self.own[self.own >> _CELL_BITS == owner] & _CELL_MASK
        row, column = np.divmod(own if len(own) else self.shared, 2**_COLUMN_BITS)
        return (column + 0.5) * _width_deg(row) - 180, (row + 0.5) * _CELL_DEG - 90

    def _has_own(self, owners: Cells) -> NDArray[np.bool_]:
        first, end = (np.searchsorted(self.own, (owners + each) << _CELL_BITS) for each in (0, 1))
        return end > first


def cells_at(lon: Floats, lat: Floats) -> Cells:
    row = ((lat + 90) / _CELL_DEG).astype(np.int64)
    return row << _COLUMN_BITS | ((lon + 180) % 360 / _width_deg(row)).astype(np.int64)


def _width_deg(row: Cells) -> Floats:
    return _CELL_DEG / np.maximum(np.sin(np.radians((row + 0.5) * _CELL_DEG)), 1e-6)


def _distinct(*cells: Cells) -> Cells:
    return pl.Series(np.concatenate(cells)).unique().sort().to_numpy()


def _among(cells: Cells, known: Cells) -> NDArray[np.bool_]:
    return np.searchsorted(known, cells, "right") > np.searchsorted(known, cells)
