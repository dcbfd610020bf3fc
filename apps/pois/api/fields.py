"""The kinds of value that these endpoints share."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import shapely
from django.contrib.gis.geos import GEOSGeometry
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.pois.boxes import Box
from apps.tracks.models import NAME_LENGTH
from lachesis.errors import InputError
from lachesis.io.layers.shapes import check_geometry


class Strict(serializers.Serializer[Any]):
    """Refuses keys that it does not know: a misspelt filter must not choose everything."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            known = ", ".join(self.fields)
            raise serializers.ValidationError(
                {unknown[0]: f"There is no {unknown[0]!r} here. Choose from: {known}."}
            )
        return super().to_internal_value(data)


class Words(serializers.CharField):
    """A short text, in the spelling that `check` gives it."""

    def __init__(self, check: Callable[[str], str | None] = str, **options: Any) -> None:
        super().__init__(**{"max_length": NAME_LENGTH, **options})
        self.check = check

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        try:
            checked = (text and self.check(text)) or ""
        except InputError as error:
            raise serializers.ValidationError(str(error)) from None
        return super().run_validation(checked)


@extend_schema_field(OpenApiTypes.OBJECT)
class GeoJson(serializers.Field[Any, Any, Any, Any]):
    """A GeoJSON geometry in degrees, repaired where that is safe."""

    def to_representation(self, value: GEOSGeometry) -> Any:
        return json.loads(shapely.to_geojson(shapely.from_wkb(bytes(value.wkb))))

    def to_internal_value(self, data: Any) -> GEOSGeometry:
        try:
            shape = check_geometry(shapely.from_geojson(json.dumps(data)))
        except shapely.errors.GEOSException as error:
            reason = str(error).partition(": ")[2]
            raise serializers.ValidationError(f"This is not a GeoJSON geometry: {reason}") from None
        except InputError as error:
            raise serializers.ValidationError(str(error)) from None
        return GEOSGeometry(memoryview(shapely.to_wkb(shape, output_dimension=2)), srid=4326)


@extend_schema_field(OpenApiTypes.STR)
class BoxField(serializers.Field[Any, Any, Any, Any]):
    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="west,south,east,north in degrees.", **options)

    def to_internal_value(self, data: Any) -> Box:
        try:
            west, south, east, north = map(
                float, data.split(",") if isinstance(data, str) else data
            )
        except (TypeError, ValueError):
            west = south = east = north = math.nan
        if not (abs(west) <= 720 and abs(east) <= 720 and -180 <= south <= north <= 180):
            raise serializers.ValidationError("Give west,south,east,north in degrees.")
        return Box(west, south, east if east >= west else east + 360, north)


class TileField(BoxField):
    def to_internal_value(self, data: Any) -> Box:
        box = super().to_internal_value(data)
        if min(box.east - box.west, box.north - box.south) < 1e-9:
            raise serializers.ValidationError("This box is empty.")
        return box
