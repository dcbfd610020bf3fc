"""The polygons of named places: drawing them round stays, and finding the stays inside them.

Edges are straight in longitude and latitude, and a polygon is cut in two at the date line.
"""

import math
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import polars as pl
import shapely
from numpy.typing import ArrayLike
from shapely.affinity import translate

from lachesis.errors import InputError
from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.geometry import Floats, Indices, near_lon

MIN_PADDING_M = 50.0
TURNS = (-360, 0, 360)
WORLD = shapely.box(-180, -90, 180, 90)
NOWHERE = -1
# Positions closer than this count as one, which keeps the borders between them well defined.
RESOLUTION_M = 0.001

Outline: TypeAlias = shapely.Polygon | shapely.MultiPolygon


def outline(
    lon: ArrayLike, lat: ArrayLike, others_lon: ArrayLike = (), others_lat: ArrayLike = ()
) -> Outline:
    """A polygon round some stays, with room for future visits, that holds none of the others.

    It is their convex hull, padded by half their radius or 50 m if that is more, less all ground
    that is nearer to another stay. Only another stay at the very same position is taken in.
    """
    plane = _Plane.around(lon, lat)
    return plane.to_degrees(
        _territory(plane.project(lon, lat), plane.tiled(others_lon, others_lat))
    )


def split(
    lon: ArrayLike, lat: ArrayLike, others_lon: ArrayLike = (), others_lat: ArrayLike = ()
) -> list[Outline]:
    """Outlines of the two natural parts of some stays, by two-means, the fuller one first."""
    plane = _Plane.around(lon, lat)
    points, others = plane.project(lon, lat), plane.tiled(others_lon, others_lat)
    if (points == points[0]).all():
        raise InputError("All the visits here are at one position, so there is nothing to split.")
    side = _two_means(points)
    fuller, lesser = sorted([points[side], points[~side]], key=len, reverse=True)
    first = plane.to_degrees(_territory(fuller, np.vstack([others, lesser])))
    second = plane.to_degrees(_territory(lesser, np.vstack([others, fuller])))
    return [first, _polygons(second.difference(first))]


def locate(lon: Floats, lat: Floats, places: pl.DataFrame) -> Indices:
    """The row of the smallest place that holds each position, edges included, or `NOWHERE`."""
    found = np.full(len(lon), NOWHERE)
    if places.is_empty():
        return found
    shapes = shapely.from_wkb(places["geometry"].to_numpy(), on_invalid="ignore")
    if len(unusable := np.flatnonzero(shapely.get_dimensions(shapes) != 2)):
        raise InputError(f"The place {places['name'][int(unusable[0])]!r} is not a polygon.")
    shapes = shapely.make_valid(shapes, method="structure")
    by_size = places.with_row_index().sort(pl.Series(shapely.area(shapes)), "place")["index"]
    positions = shapely.STRtree(shapely.points(lon, lat))
    for row in by_size.reverse():
        for turn in TURNS:
            shape = translate(shapes[row], turn) if turn else shapes[row]
            found[positions.query(shape, predicate="intersects")] = row
    return found


@dataclass(frozen=True)
class _Plane:
    """Degrees stretched to be metres near one position. Straight lines stay straight."""

    origin: Floats
    stretch: Floats

    @classmethod
    def around(cls, lon: ArrayLike, lat: ArrayLike) -> Self:
        east, north = np.radians(np.asarray(lon, float)), np.asarray(lat, float)
        if not east.size:
            raise InputError("There are no visits to draw a place around.")
        middle = math.degrees(math.atan2(np.sin(east).sum(), np.cos(east).sum()))
        squeeze = max(math.cos(math.radians(north.mean())), 1e-6)
        return cls(np.array([middle, north.mean()]), METRES_PER_DEGREE * np.array([squeeze, 1]))

    def project(self, lon: ArrayLike, lat: ArrayLike) -> Floats:
        degrees = np.column_stack([near_lon(np.asarray(lon, float), self.origin[0]), lat])
        return np.round((degrees - self.origin) * self.stretch / RESOLUTION_M) * RESOLUTION_M

    def tiled(self, lon: ArrayLike, lat: ArrayLike) -> Floats:
        """Positions with their copies a turn away, which an outline near a pole can reach."""
        points = self.project(lon, lat)
        return np.vstack([points + self.stretch * (turn, 0) for turn in TURNS])

    def to_degrees(self, shape: shapely.Geometry) -> Outline:
        shape = _polygons(shapely.transform(shape, lambda xy: xy / self.stretch + self.origin))
        return _polygons(shapely.union_all([translate(shape, turn) & WORLD for turn in TURNS]))


def _territory(own: Floats, others: Floats) -> shapely.Geometry:
    radius_m = np.linalg.norm(own - own.mean(axis=0), axis=1).max()
    padding_m = max(radius_m / 2, MIN_PADDING_M)
    padded = shapely.multipoints(own).convex_hull.buffer(padding_m, quad_segs=4)
    reach_m = 2 * padding_m + radius_m
    rivals = others[((others > own.min(0) - reach_m) & (others < own.max(0) + reach_m)).all(axis=1)]
    sites, first_row = np.unique(np.vstack([own, rivals]), axis=0, return_index=True)
    is_rival = first_row >= len(own)
    if not is_rival.any():
        return padded
    cells = shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=padded, ordered=True)
    taken = shapely.make_valid(shapely.get_parts(cells)[is_rival])
    return padded.difference(shapely.union_all(taken[shapely.intersects(padded, taken)]))


def _two_means(points: Floats) -> np.ndarray:
    """The side of the straight cut that leaves two parts tightest, tried every five degrees."""
    centred = points - points.mean(axis=0)
    before = np.arange(1, len(points))
    best, side = 0.0, np.zeros(len(points), bool)
    for angle in np.radians(np.arange(0, 180, 5)):
        along = centred[:, 0] * math.cos(angle) + centred[:, 1] * math.sin(angle)
        order = along.argsort()
        between = (centred[order].cumsum(axis=0)[:-1] ** 2).sum(axis=1)
        between *= (np.diff(along[order]) > 0) / (before * before[::-1])
        if between.max() > best:
            best, side = between.max(), along <= along[order[between.argmax()]]
    return side


def _polygons(shape: shapely.Geometry) -> Outline:
    """The valid areas of a shape, without the stray lines and points that cutting leaves."""
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shape)))
    parts = parts[shapely.area(parts) > 0]
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(list(parts))
