"""Finds the POIs within reach of each stop, and the nearest point of each.

Every POI is cut into short straight pieces in space, so that the date line and the poles are
nothing special. A point is a piece of no length.
"""

import math

import numpy as np
import polars as pl
import shapely
from numba import njit

from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.places.geometry import Floats, Indices, in_space

# Edges are straight in degrees. A piece this long strays from its edge by a few centimetres.
PIECE_DEG = 0.01
# Pieces grow longer rather than outnumber the edges by more than this.
MAX_EXTRA_PIECES = 2_000_000
LEAF_PIECES = 8
# Indexing an area pays only if it has more corners than this.
PREPARED_CORNERS = 50
POINT_HEADER = b"\1\1\0\0\0"  # of WKB: little-endian, two dimensions

PAIRS = pl.Schema(
    {
        "stop": pl.Int64(),
        "poi": pl.Int64(),
        "distance_m": pl.Float64(),
        "nearest_lon": pl.Float64(),
        "nearest_lat": pl.Float64(),
    }
)


def within_reach(lon: Floats, lat: Floats, reach_m: Floats, geometry: pl.Series) -> pl.DataFrame:
    """The `PAIRS` of rows of stops and of WKB geometries. Inside an area is 0 m away.

    A stop's pairs come together, but stops come in no useful order.
    """
    if not len(lon) or geometry.is_empty():
        return PAIRS.to_frame()
    # Stops that follow each other then search the same part of the tree, which halves the time.
    stops = np.argsort(_z_order(lon, lat))
    lon, lat, reach_m = lon[stops], lat[stops], reach_m[stops]
    points, is_point = _plain_points(geometry)
    others = shapely.from_wkb(geometry.filter(~is_point).to_numpy())
    parts, owner = _parts(others, np.flatnonzero(~is_point))
    is_area = shapely.get_type_id(parts) == shapely.GeometryType.POLYGON
    inside = _inside(lon, lat, parts[is_area], owner[is_area])
    starts, ends, owner = _pieces(*_edges(parts, owner))
    starts, ends = np.vstack([starts, points]), np.vstack([ends, points])
    owner = np.r_[owner, np.flatnonzero(is_point)]
    order = np.argsort(_z_order(*starts.T))
    pieces = np.hstack([in_space(*each.T.copy()) for each in (starts, ends)]).take(order, axis=0)
    chord_m = 2 * EARTH_RADIUS_M * np.sin(np.minimum(reach_m / (2 * EARTH_RADIUS_M), np.pi / 2))
    # The allowance keeps a POI that lies exactly at the reach, whichever way it was rounded.
    found = _search(in_space(lon, lat), chord_m + 1e-6, inside, pieces, owner[order], len(geometry))
    pairs = pl.DataFrame(dict(zip(PAIRS, found.T, strict=True))).cast(PAIRS)
    return pairs.with_columns(stop=stops[pairs["stop"].to_numpy()])


def _plain_points(geometry: pl.Series) -> tuple[Floats, np.ndarray]:
    """The coordinates of the POIs that are single points, and which those are.

    Most are, and making a shape of each would take longer than all the rest.
    """
    is_point = geometry.bin.starts_with(POINT_HEADER)
    bodies = geometry.filter(is_point).bin.slice(len(POINT_HEADER))
    return bodies.bin.reinterpret(dtype=pl.Array(pl.Float64, 2)).to_numpy(), is_point.to_numpy()


def _parts(shapes: np.ndarray, owner: Indices) -> tuple[np.ndarray, Indices]:
    """Single points, lines and polygons, each with the row of the shape that it came from."""
    while (several := shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        parts, index = shapely.get_parts(shapes[several], return_index=True)
        shapes, owner = (
            np.r_[shapes[~several], parts],
            np.r_[owner[~several], owner[several][index]],
        )
    return shapes, owner


def _inside(lon: Floats, lat: Floats, areas: np.ndarray, owner: Indices) -> Indices:
    """Rows of a stop and a POI that holds it, by stop."""
    if not len(areas):
        return np.empty((0, 2), np.int64)
    extents = np.insert(shapely.bounds(areas), [2, 4], 0, axis=1)
    order = np.argsort(_z_order(*extents.T[:2]))
    stop, area = _in_extents(lon, lat, extents[order]).T
    area = order[area]
    shapely.prepare(areas[shapely.get_num_coordinates(areas) > PREPARED_CORNERS])
    holds = shapely.intersects_xy(areas[area], lon[stop], lat[stop])
    return np.column_stack([stop[holds], owner[area[holds]]])


def _edges(parts: np.ndarray, owner: Indices) -> tuple[Floats, Floats, Indices]:
    holed = shapely.get_num_interior_rings(parts) > 0
    rings, index = shapely.get_rings(parts[holed], return_index=True)
    parts, owner = np.r_[parts[~holed], rings], np.r_[owner[~holed], owner[holed][index]]
    corners, part = shapely.get_coordinates(parts, return_index=True)
    goes_on = np.diff(part, append=-1) == 0
    first = np.flatnonzero(goes_on | (np.diff(part, prepend=-1) != 0))
    return corners[first], corners[first + goes_on[first]], owner[part[first]]


def _pieces(starts: Floats, ends: Floats, owner: Indices) -> tuple[Floats, Floats, Indices]:
    steps = ends - starts
    lengths = np.hypot(*steps.T)
    counts = (lengths / max(PIECE_DEG, lengths.sum() / MAX_EXTRA_PIECES)).astype(np.int64) + 1
    if counts.sum() == len(counts):
        return starts, ends, owner
    edge = np.repeat(np.arange(len(counts)), counts)
    steps = (steps / counts[:, None])[edge]
    starts = (
        starts[edge] + steps * (np.arange(len(edge)) - (counts.cumsum() - counts)[edge])[:, None]
    )
    return starts, starts + steps, owner[edge]


def _z_order(lon: Floats, lat: Floats) -> np.ndarray:
    """Keys that put neighbours near each other, by interleaving the bits of their coordinates."""
    bits: np.ndarray = ((np.array([lon, lat]) + 360) * (2**31 / 720)).astype(np.uint64)
    for shift in (16, 8, 4, 2, 1):
        bits = (bits | bits << shift) & (2**64 - 1) // (2**shift + 1)
    return bits[0] << 1 | bits[1]


@njit(cache=True, nogil=True)
def _boxes(pieces: Floats) -> Floats:
    """A binary tree of bounding boxes. Node 1 is the root, and the second half are leaves."""
    leaves = 1
    while leaves * LEAF_PIECES < len(pieces):
        leaves *= 2
    boxes = np.empty((2 * leaves, 6))
    boxes[:, :3], boxes[:, 3:] = np.inf, -np.inf
    for piece in range(len(pieces)):
        leaf = leaves + piece // LEAF_PIECES
        for axis in range(3):
            start, end = pieces[piece, axis], pieces[piece, axis + 3]
            boxes[leaf, axis] = min(boxes[leaf, axis], start, end)
            boxes[leaf, axis + 3] = max(boxes[leaf, axis + 3], start, end)
    for node in range(leaves - 1, 0, -1):
        for axis in range(3):
            boxes[node, axis] = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
            boxes[node, axis + 3] = max(boxes[2 * node, axis + 3], boxes[2 * node + 1, axis + 3])
    return boxes


@njit(cache=True, nogil=True, inline="always")
def _next_leaf(boxes: Floats, leaf: int, x: float, y: float, z: float, limit: float) -> int:
    """The next leaf within a squared distance of a point. 0 is both before and after them all."""
    node, passed = max(leaf, 1), leaf > 0
    while True:
        if passed:
            while node & 1:
                node >>= 1
            if not node:
                break
            node += 1
        east = max(boxes[node, 0] - x, x - boxes[node, 3], 0.0)
        north = max(boxes[node, 1] - y, y - boxes[node, 4], 0.0)
        up = max(boxes[node, 2] - z, z - boxes[node, 5], 0.0)
        passed = east * east + north * north + up * up > limit
        if not passed:
            if 2 * node >= len(boxes):
                break
            node *= 2
    return node


@njit(cache=True, nogil=True)
def _in_extents(lon: Floats, lat: Floats, extents: Floats) -> Indices:
    """Rows of a stop and an extent that holds it. Extents are flat boxes, in degrees."""
    boxes = _boxes(extents)
    found: list[int] = []
    for stop in range(len(lon)):
        x, y = lon[stop], lat[stop]
        leaf = _next_leaf(boxes, 0, x, y, 0.0, 0.0)
        while leaf:
            first = (leaf - len(boxes) // 2) * LEAF_PIECES
            for row in range(first, min(first + LEAF_PIECES, len(extents))):
                if (
                    extents[row, 0] <= x <= extents[row, 3]
                    and extents[row, 1] <= y <= extents[row, 4]
                ):
                    found.extend((stop, row))
            leaf = _next_leaf(boxes, leaf, x, y, 0.0, 0.0)
    return np.array(found, np.int64).reshape(-1, 2)


@njit(cache=True, nogil=True)
def _search(
    stops: Floats, chord_m: Floats, inside: Indices, pieces: Floats, owner: Indices, pois: int
) -> Floats:
    boxes = _boxes(pieces)
    leaves = len(boxes) // 2
    # Each POI's squared distance from the stop in hand, then the way to its nearest point.
    nearest = np.full((pois, 4), np.inf)
    met = np.empty(pois, np.int64)
    found, filled, next_inside = np.empty((4 * len(stops), 5)), 0, 0
    for stop in range(len(stops)):
        x, y, z = stops[stop, 0], stops[stop, 1], stops[stop, 2]
        limit, count = chord_m[stop] ** 2, 0
        leaf = _next_leaf(boxes, 0, x, y, z, limit)
        while leaf:
            first = (leaf - leaves) * LEAF_PIECES
            for piece in range(first, min(first + LEAF_PIECES, len(pieces))):
                way, poi = _way_to(pieces, piece, x, y, z), owner[piece]
                if way[0] <= limit and way[0] < nearest[poi, 0]:
                    count = _note(nearest, met, count, poi, way)
            leaf = _next_leaf(boxes, leaf, x, y, z, limit)
        while next_inside < len(inside) and inside[next_inside, 0] == stop:
            count = _note(nearest, met, count, inside[next_inside, 1], (0.0, 0.0, 0.0, 0.0))
            next_inside += 1
        if filled + count > len(found):
            found = np.concatenate((found, np.empty((len(found) + count, 5))))
        for each in range(count):
            poi = met[each]
            half_chord = math.sqrt(nearest[poi, 0]) / (2 * EARTH_RADIUS_M)
            at_x, at_y, at_z = x + nearest[poi, 1], y + nearest[poi, 2], z + nearest[poi, 3]
            found[filled, 0], found[filled, 1] = stop, poi
            found[filled, 2] = 2 * EARTH_RADIUS_M * math.asin(min(half_chord, 1.0))
            found[filled, 3] = math.degrees(math.atan2(at_y, at_x))
            found[filled, 4] = math.degrees(math.atan2(at_z, math.sqrt(at_x**2 + at_y**2)))
            nearest[poi, 0] = np.inf
            filled += 1
    return found[:filled]


@njit(cache=True, nogil=True, inline="always")
def _way_to(pieces: Floats, piece: int, x: float, y: float, z: float) -> tuple[float, ...]:
    """The squared length of the shortest way from a point to a piece, and its x, y and z."""
    from_x, from_y, from_z = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
    dx, dy, dz = pieces[piece, 3] - from_x, pieces[piece, 4] - from_y, pieces[piece, 5] - from_z
    x, y, z = from_x - x, from_y - y, from_z - z
    along = -(x * dx + y * dy + z * dz)
    if along > 0:
        along = min(along / (dx * dx + dy * dy + dz * dz), 1.0)
        x, y, z = x + along * dx, y + along * dy, z + along * dz
    return x * x + y * y + z * z, x, y, z


@njit(cache=True, nogil=True, inline="always")
def _note(nearest: Floats, met: Indices, count: int, poi: int, way: tuple[float, ...]) -> int:
    if nearest[poi, 0] == np.inf:
        met[count] = poi
        count += 1
    nearest[poi, 0], nearest[poi, 1], nearest[poi, 2], nearest[poi, 3] = way
    return count
