"""What people entered in a project, as the tables that analyses take."""

import polars as pl

from apps.projects.models import Project
from lachesis.analyses.inputs import INPUTS


def entered_tables(project: Project) -> dict[str, pl.DataFrame]:
    places = [(str(each.pk), each.name, bytes(each.geometry.wkb)) for each in project.places.all()]
    return {"places": pl.DataFrame(places, INPUTS["places"], orient="row")}
