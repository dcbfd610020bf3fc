"""How a network learns the roads without a map: it keeps a vector for each well-visited cell.

Cells come in several sizes, alone and crossed with what else decides where a subject goes next.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lachesis.forecast.features import Recent
from lachesis.forecast.scales import Scales
from lachesis.forecast.timeline import Offsets, Rows, Timeline

Keys = NDArray[np.uint64]

GRIDS = 14
# A cell is learned only from this many separate visits. From fewer, it would learn them by heart.
LEAST_VISITS = 4
MOST_CELLS = 400_000
_STIR = np.uint64(0x9E3779B97F4A7C15)


def cell_keys(timeline: Timeline, recent: Recent, scales: Scales, subjects: Rows) -> Keys:
    """A key for each fix in each of the `GRIDS`."""
    keys = []
    for grid, parts in enumerate(_grids(timeline, recent, scales, subjects)):
        key = np.full(len(subjects), grid + 1, np.uint64) * _STIR
        for part in parts:
            key = (key ^ (key >> np.uint64(29)) ^ part.astype(np.int64).view(np.uint64)) * _STIR
        keys.append(key)
    return np.stack(keys, axis=1)


def well_visited(keys: Keys, visits: Rows) -> Keys:
    """The cells worth learning, sorted. Fixes with the same number in `visits` count once."""
    cells, counts = [], []
    for grid in keys.T:
        _, once = np.unique(grid + visits.view(np.uint64), return_index=True)
        distinct, count = np.unique(grid[once], return_counts=True)
        cells.append(distinct[count >= LEAST_VISITS])
        counts.append(count[count >= LEAST_VISITS])
    busiest = np.argsort(-np.concatenate(counts), kind="stable")[:MOST_CELLS]
    return np.sort(np.concatenate(cells)[busiest])


def look_up(cells: Keys, keys: Keys) -> Rows:
    """Each key's row among the vectors. The first `GRIDS` rows stand for cells not learned."""
    if not len(cells):
        return np.tile(np.arange(keys.shape[1]), (len(keys), 1))
    found = np.searchsorted(cells, keys).clip(max=len(cells) - 1)
    return np.where(cells[found] == keys, GRIDS + found, np.arange(GRIDS))


def _grids(
    timeline: Timeline, recent: Recent, scales: Scales, subjects: Rows
) -> Iterator[tuple[np.ndarray, ...]]:
    now, direction = recent.rows[:, 0], recent.direction
    here = timeline.positions(now, scales.lon, scales.lat)

    def cell(position: Offsets, size: float) -> tuple[np.ndarray, np.ndarray]:
        # Shifted, so that the grids share no edge through the origin.
        in_cells = position / (size * scales.unit_m) + size * (7.3 + 4.1j)
        return np.floor(in_cells.real), np.floor(in_cells.imag)

    for size in (0.11, 0.37, 1.3, 5):
        yield cell(here, size)
    for size in (0.17, 0.31, 0.59, 1.1, 2.9):
        yield *cell(here, size), direction

    reported = recent.speed_mps[:, 0] * recent.heading[:, 0]
    is_reported = ~np.isnan(reported) & (recent.heading[:, 0] != 0)
    velocity = np.where(is_reported, reported, recent.velocities[:, 0])
    yield *cell(here + velocity * scales.horizon_s / 2, 0.53), direction
    yield *cell(here + velocity * scales.horizon_s, 0.83), direction

    a_while_ago = (recent.gaps_s.cumsum(axis=1) < 0.75 * scales.horizon_s).sum(axis=1) + 1
    came_from = recent.offsets[np.arange(len(now)), a_while_ago.clip(max=recent.gaps_s.shape[1])]
    yield *cell(here, 0.71), *cell(here + came_from, 0.97)
    yield *cell(here, 0.89), direction, np.nan_to_num(recent.occupied[:, 0], nan=2)
    yield *cell(here, 0.67), direction, subjects
