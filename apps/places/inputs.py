"""The places that people named, as the table that analyses take."""

import polars as pl

from apps.projects.models import Project
from lachesis.places.tables import PLACES


def place_table(project: Project) -> pl.DataFrame:
    places = [(str(each.pk), each.name, bytes(each.geometry.wkb)) for each in project.places.all()]
    return pl.DataFrame(places, PLACES, orient="row")
