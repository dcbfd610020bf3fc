"""Naming, merging and splitting destinations. Each edits places, and so outlasts the run."""

from collections.abc import Sequence

import polars as pl
import shapely
from django.contrib.gis.geos import GEOSGeometry, Point
from django.db.models import FloatField, Func

from apps.places.models import Place
from apps.projects.models import User
from apps.runs.models import Run
from apps.runs.results import read_output
from apps.tracks.models import NAME_LENGTH
from lachesis.errors import InputError
from lachesis.places import outlines


def name_destinations(run: Run, destinations: Sequence[int], name: str, author: User) -> Place:
    """Make one place of the destinations. It keeps the id of the oldest place among them."""
    found = _Found(run, destinations)
    shapes = [shapely.from_wkb(bytes(place.geometry.wkb)) for place in found.places]
    for destination in set(destinations) - found.named.keys():
        shapes.append(outlines.outline(*found.positions(destination)))
    place, *absorbed = found.places or [Place(project=run.project)]
    Place.objects.filter(pk__in=[each.pk for each in absorbed]).delete()
    return _saved(place, name, shapely.union_all(shapes), author)


def split_destination(run: Run, destination: int, name: str, author: User) -> list[Place]:
    """Make two places of a destination. The one with more visits keeps its place's id."""
    found = _Found(run, [destination])
    fuller, lesser = outlines.split(*found.positions(destination))
    place = found.places[0] if found.places else Place(project=run.project)
    name = name or place.name or f"Destination {destination}"
    return [
        _saved(place, name, fuller, author),
        _saved(Place(project=run.project), f"{name[: NAME_LENGTH - 4]} (2)", lesser, author),
    ]


class _Found:
    def __init__(self, run: Run, ids: Sequence[int]) -> None:
        self.destinations = read_output(run, "destinations").filter(
            pl.col("destination").is_in(ids)
        )
        if missing := set(ids).difference(self.destinations["destination"]):
            raise InputError(f"This run has no destination {min(missing)}.")
        # By where they lie, since places may have changed after the run.
        places = run.project.places.order_by(
            Func("geometry", function="ST_Area", output_field=FloatField())
        )
        self.named = {
            destination: place
            for destination, lon, lat in self.destinations["destination", "lon", "lat"].iter_rows()
            if (place := places.filter(geometry__intersects=Point(lon, lat, srid=4326)).first())
        }
        self.places: list[Place] = sorted({*self.named.values()}, key=lambda place: place.created)
        self.visits = read_output(run, "visits")
        if not self.destinations["subject"].has_nulls():
            # Other subjects' stays on the same ground are no reason to draw a place smaller.
            self.visits = self.visits.join(self.destinations, "subject", "semi")

    def positions(self, destination: int) -> list[pl.Series]:
        """Longitudes and latitudes: of its own visits, then of those that must stay outside."""
        own = self.visits.filter(destination=destination)
        others = self.visits.join(self.destinations, "destination", "anti")
        return [*own["lon", "lat"], *others["lon", "lat"]]


def _saved(place: Place, name: str, shape: shapely.Geometry, author: User) -> Place:
    place.name, place.author = name, author
    place.geometry = GEOSGeometry(memoryview(shape.wkb), srid=4326)
    place.save()
    return place
