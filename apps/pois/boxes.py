"""Boxes on a map that wraps at ±180°."""

from typing import NamedTuple

from django.contrib.gis.geos import Polygon
from django.db.models import Q


class Box(NamedTuple):
    west: float
    south: float
    east: float  # never less than `west`, so it may lie past 180°
    north: float

    def polygon(self, turns: int = 0) -> Polygon:
        shift = 360 * turns
        polygon = Polygon.from_bbox((self.west + shift, self.south, self.east + shift, self.north))
        polygon.srid = 4326
        return polygon

    def meets(self, lookup: str = "intersects") -> Q:
        """Shapes in the box. One that crosses the date line has longitudes past ±180°."""
        turns = (Q(**{f"geometry__{lookup}": self.polygon(turn)}) for turn in (0, -1, 1))
        return Q(*turns, _connector=Q.OR)
