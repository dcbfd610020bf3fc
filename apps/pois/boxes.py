"""Boxes on a map that wraps at ±180°."""

from typing import Any, NamedTuple

from django.contrib.gis.db.models import Extent, GeometryField
from django.contrib.gis.geos import Polygon
from django.db.models import Func, Q, QuerySet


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
        """Shapes in the box, on whichever side of the date line they are."""
        turns = (Q(**{f"geometry__{lookup}": self.polygon(turn)}) for turn in (0, -1, 1))
        return Q(*turns, _connector=Q.OR)


def around(rows: QuerySet[Any]) -> Box | None:
    """The box round rows' `geometry`, which crosses the date line if that makes it narrower."""
    if not (found := rows.aggregate(box=Extent("geometry"))["box"]):
        return None
    if (box := Box(*found)).east - box.west <= 180:
        return box
    eastward = Func("geometry", function="ST_ShiftLongitude", output_field=GeometryField())
    across = Box(*rows.aggregate(box=Extent(eastward))["box"])
    return min(box, across, key=lambda each: each.east - each.west)
