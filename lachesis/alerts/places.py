"""Whether a place is known: subjects have stopped there before, or someone has vouched for it."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lachesis.alerts.tables import HALTS
from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.geometry import in_space

NEAR_M = 200
# One is too few: a thief's yard would be known from its second use.
VISITS = 2
# A stop's own beginning, as another detector saw it, must not vouch for it.
SETTLED_S = 1_800


class KnownPlaces:
    def __init__(
        self, halts: pl.DataFrame | None = None, named: Sequence[shapely.Geometry] = ()
    ) -> None:
        """`halts` has the columns of `HALTS`. `named` are shapes in degrees, known at all times."""
        halts = HALTS.to_frame() if halts is None else halts
        self.end_s = halts["end"].to_physical().to_numpy() / 1e6
        self.tree = KDTree(in_space(halts["lon"].to_numpy(), halts["lat"].to_numpy()))
        self.named = shapely.STRtree(named)

    def known_by(self, lon: np.ndarray, lat: np.ndarray, unix_s: np.ndarray) -> NDArray[np.bool_]:
        """Whether each position was known at that time."""
        known = np.zeros(len(lon), bool)
        for at, point in enumerate(in_space(lon, lat)):
            near = self.tree.query_ball_point(point, NEAR_M)
            known[at] = (self.end_s[near] < unix_s[at] - SETTLED_S).sum() >= VISITS
        near_deg = NEAR_M / METRES_PER_DEGREE
        known[self.named.query(shapely.points(lon, lat), "dwithin", near_deg)[0]] = True
        return known

    def visits(self, lon: np.ndarray, lat: np.ndarray) -> NDArray[np.int64]:
        """How many halts lie near each position, at any time."""
        return self.tree.query_ball_point(in_space(lon, lat), NEAR_M, return_length=True)
