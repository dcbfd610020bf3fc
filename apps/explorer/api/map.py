from dataclasses import asdict
from typing import Any

import polars as pl
from django.db.models import Max, Min
from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control
from rest_framework import serializers
from rest_framework.request import Request

from apps.explorer.api.queries import ChoiceQuery, ScreenQuery, WorkspaceView
from apps.explorer.caching.fixes import Behind, atlas_of
from apps.explorer.caching.tables import chosen_rows
from apps.explorer.drawing import draw_layer, draw_tracks
from apps.explorer.panels import destinations, travel
from apps.explorer.wire import answer
from apps.runs.hiding import zones_of
from lachesis.analyses.declaration import Kind
from lachesis.maps.atlas import span
from lachesis.maps.density import MAX_LEVEL, RAMPS, Shading, render_tile
from lachesis.maps.plane import project


class Extent(WorkspaceView):
    def get(self, request: Request, **_: Any) -> HttpResponse:
        """The extent of the choice, and the `whole` time in which its subjects have any data."""
        atlas = atlas_of(self.project)
        extent, tracks = atlas.extent(self.choice), atlas.of(self.choice.subjects).values()
        sensed = self.project.subjects.filter(samples__gt=0)
        sensed = sensed.filter(pk__in=self.choice.subjects) if self.choice.subjects else sensed
        times = sensed.aggregate(Min("first"), Max("last")).values()
        ends = [
            *(span(tracks) if tracks else ()),
            *(round(at.timestamp() * 1e6) for at in times if at),
        ]
        return answer(
            {
                "extent": extent and asdict(extent) | _in_milliseconds(extent.first, extent.last),
                "whole": list(_in_milliseconds(min(ends), max(ends)).values()) if ends else None,
                "labels": atlas.labels,
                "behind": isinstance(atlas, Behind),
            }
        )


def _in_milliseconds(first: int, last: int) -> dict[str, int]:
    """A range that holds both times."""
    return {"start": first // 1_000, "end": last // 1_000 + 1}


class TileQuery(ChoiceQuery):
    by = serializers.ChoiceField(list(RAMPS), default="count")
    low = serializers.FloatField(default=0, min_value=-1e18, max_value=1e18)
    high = serializers.FloatField(default=1, min_value=-1e18, max_value=1e18)


class Tile(WorkspaceView):
    query_class = TileQuery

    def get(self, request: Request, level: int, x: int, y: int, **_: Any) -> HttpResponse:
        if level > MAX_LEVEL or max(x, y) >= 2**level:
            raise Http404("There is no such tile.")
        unit = 1_000 if self.query["by"] == "time" else 1
        shading = Shading(self.query["by"], self.query["low"] * unit, self.query["high"] * unit)
        png = render_tile(atlas_of(self.project), self.choice, level, x, y, shading)
        response = HttpResponse(png, content_type="image/png")
        # A tile shows homes and dens, so it must not outlast the right to see it.
        patch_cache_control(response, private=True, no_store=True)
        return response


class Tracks(WorkspaceView):
    query_class = ScreenQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        return answer(draw_tracks(atlas_of(self.project), self.run(), self.choice, self.screen))


class LayerQuery(ScreenQuery):
    scale_m = serializers.FloatField(default=None)
    printing = serializers.BooleanField(default=False, help_text="Many more marks, for a figure.")


class Layer(WorkspaceView):
    query_class = LayerQuery

    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        run, output = self.output(name)
        rows, kind = chosen_rows(run, name, self.choice), output.kind
        if "_placed" not in rows.columns:
            raise Http404("This output has no place on the map.")
        if name == "levels" and self.query["scale_m"]:
            rows, kind = rows.filter(scale_m=self.query["scale_m"]), Kind.DESTINATIONS
        elif name == "flows" and self.query["scale_m"]:
            rows = destinations.flows_at_scale(run, rows, self.query["scale_m"])
        elif name in travel.MOVES:
            kind = Kind.TRIPS
        elif name == "destinations":
            rows = destinations.with_own_roles(run, rows, self.choice)
            rows = destinations.with_chosen_time(run, rows, self.choice)
        layer = draw_layer(rows, kind, self.screen, printing=self.query["printing"])
        if name == "activities":
            layer["stops"] = chosen_rows(run, "stays", self.choice).height
        return answer(layer)


class ZonesQuery(ChoiceQuery):
    radius_m = serializers.IntegerField(min_value=100, max_value=50_000, default=500)


class SensitiveZones(WorkspaceView):
    query_class = ZonesQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        """The centres of the circles that hide homes and dens, as in downloads."""
        lon, lat = zones_of(self.project, self.query["radius_m"]).centres.T
        x, y = project(lon, lat)
        return answer({"centres": pl.DataFrame({"x": x, "y": y, "lat": lat})})
