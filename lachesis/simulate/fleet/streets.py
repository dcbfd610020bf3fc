"""An invented town: a crooked grid of streets, of which every sixth is a main road."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from lachesis.simulate.plane import Floats, Positions, gps_error

SIDE = 49  # corners
BLOCK_M = 280
MAIN_ROAD_MPS, STREET_MPS = 13, 8


@dataclass(frozen=True)
class Streets:
    corners: Positions
    ends: np.ndarray  # two rows of corners, with a column for each street
    seconds: Floats  # to drive each street
    depot: int = SIDE**2 // 2

    @classmethod
    def laid_out(cls, random: np.random.Generator) -> Self:
        row, column = np.divmod(np.arange(SIDE**2), SIDE)
        grid = (column - SIDE // 2 + 1j * (row - SIDE // 2)) * BLOCK_M
        corners = grid * np.exp(0.3j) + gps_error(random, BLOCK_M / 7, SIDE**2)
        eastward, northward = np.flatnonzero(column < SIDE - 1), np.flatnonzero(row < SIDE - 1)
        ends = np.hstack([[eastward, eastward + 1], [northward, northward + SIDE]])
        is_main = np.concatenate([row[eastward], column[northward]]) % 6 == 0
        metres = np.abs(corners[ends[0]] - corners[ends[1]])
        return cls(corners, ends, metres / np.where(is_main, MAIN_ROAD_MPS, STREET_MPS))

    def between(self, corner: int, least_m: float, most_m: float) -> np.ndarray:
        """The corners that are so far from this one."""
        metres = np.abs(self.corners - self.corners[corner])
        return np.flatnonzero((metres >= least_m) & (metres <= most_m))

    def router(self, slowness: Floats) -> Callable[[int, int], list[tuple[int, int]]]:
        """A function that gives the quickest way, as each street and the corner that it reaches."""
        both_ways = tuple(np.hstack([self.ends, self.ends[::-1]]).astype(np.int32))
        graph = csr_array((np.tile(self.seconds * slowness, 2), both_ways))

        def find_way(origin: int, destination: int) -> list[tuple[int, int]]:
            _, onward = dijkstra(graph, indices=destination, return_predecessors=True)
            way = [origin]
            while way[-1] != destination:
                way.append(int(onward[way[-1]]))
            return [(_street(*sorted(step)), step[1]) for step in pairwise(way)]

        return find_way


def _street(lower: int, higher: int) -> int:
    return lower - lower // SIDE if higher == lower + 1 else SIDE * (SIDE - 1) + lower
