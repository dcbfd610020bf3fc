"""Shapes fit to be POIs: flat, valid, in degrees, and cut in two where they cross the date line."""

import numpy as np
import pyproj
import shapely
from shapely.affinity import translate

from lachesis.errors import InputError
from lachesis.io.rows.positions import WGS84, without_downloads

WORLD = shapely.box(-180, -90, 180, 90)
# An edge that spans more longitude than this goes the short way, across the date line.
JUMP_DEG = 270
# A grid's straight edge is a curve in degrees, so a longer one gets more corners.
LONGEST_EDGE_M = 2_000
LONGEST_OUTLINE_M = 1e7


def check_geometry(shape: shapely.Geometry | None) -> shapely.Geometry:
    """A shape in degrees, repaired if no part of it is lost that way."""
    shapes, _, faults = checked(np.array([shape], object))
    if faults:
        raise InputError(f"The shape {faults[0]}.")
    return shapes[0]


def checked(shapes: np.ndarray) -> tuple[np.ndarray, dict[int, str], dict[int, str]]:
    """The shapes, then by row what was repaired, and what makes a shape unusable."""
    shapes, repairs, faults = shapely.force_2d(shapes), {}, {}
    west, south, east, north = shapely.bounds(shapes).T
    usual = (west >= -180) & (east <= 180) & (south >= -90) & (north <= 90)
    for row in np.flatnonzero(
        ~(usual & (east - west <= JUMP_DEG) & shapely.is_valid(shapes))
    ).tolist():
        try:
            shapes[row], repair = _repaired(shapes[row])
        except InputError as fault:
            faults[row] = str(fault)
            continue
        if repair:
            repairs[row] = repair
    return shapes, repairs, faults


def are_degrees(shapes: np.ndarray) -> bool:
    """Whether most are. The others are then faults of their own."""
    sizes = np.abs(shapely.bounds(shapes))
    wild = (sizes > (360, 90, 360, 90)).any(axis=1).sum()
    return bool(2 * wild <= np.isfinite(sizes[:, 0]).sum())


def in_degrees(shapes: np.ndarray, crs: str) -> np.ndarray:
    if crs == WGS84:
        return shapes
    if pyproj.CRS(crs).is_projected:
        lengths = shapely.length(shapes)
        long = (lengths > LONGEST_EDGE_M) & (lengths < LONGEST_OUTLINE_M) & shapely.is_valid(shapes)
        shapes = shapes.copy()
        shapes[long] = shapely.segmentize(shapes[long], LONGEST_EDGE_M)
    with without_downloads():
        transformer = pyproj.Transformer.from_crs(crs, WGS84, always_xy=True)
        return shapely.transform(shapes, transformer.transform, interleaved=False)


def _repaired(shape: shapely.Geometry | None) -> tuple[shapely.Geometry, str | None]:
    if shape is None or shape.is_empty:
        raise InputError("is missing, or too broken to read")
    if not (np.abs(shapely.get_coordinates(shape)) <= (360, 90)).all():
        raise InputError("lies beyond the longitudes and latitudes of the Earth")
    shape, repair = _unwrapped(shape), None
    if not shape.is_valid:
        cause = shapely.is_valid_reason(shape).partition("[")[0].lower()
        repair = f"was repaired ({cause})"
        is_area = shapely.get_dimensions(shape) == 2
        shape = shapely.make_valid(shape, method="structure", keep_collapsed=not is_area)
        if shape.is_empty:
            raise InputError("is an area that encloses nothing")
    if WORLD.covers(shape):
        return shape, repair
    halves = [translate(shape, turn) & WORLD for turn in (-360, 0, 360)]
    dimensions = shapely.get_dimensions(shape)
    return shapely.union_all([h for h in halves if shapely.get_dimensions(h) == dimensions]), repair


def _unwrapped(shape: shapely.Geometry) -> shapely.Geometry:
    """The same shape, with longitudes that run on past ±180° where it crosses the date line."""
    if hasattr(shape, "geoms"):
        return type(shape)([_unwrapped(part) for part in shape.geoms if not part.is_empty])
    if isinstance(shape, shapely.Polygon):
        shell, *holes = map(_unwrapped, shapely.get_rings(shape))
        middle = (shell.bounds[0] + shell.bounds[2]) / 2
        holes = [translate(hole, 360 * round((middle - hole.bounds[0]) / 360)) for hole in holes]
        return shapely.Polygon(shell, holes)
    corners = shapely.get_coordinates(shape)
    steps = np.diff(corners[:, 0])
    turns = np.cumsum(np.sign(steps) * ((np.abs(steps) > JUMP_DEG) & (np.abs(steps) != 360)))
    if isinstance(shape, shapely.LinearRing) and turns[-1]:
        raise InputError("is an area that goes round a pole; draw it as two halves")
    corners[1:, 0] -= 360 * turns
    return shapely.transform(shape, lambda _: corners)
