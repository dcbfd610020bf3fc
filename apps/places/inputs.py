"""What people entered in a project, as the tables that analyses take."""

import polars as pl

from apps.pois.tables import category_table, check_table, poi_table
from apps.projects.models import Project
from lachesis.analyses.inputs import INPUTS


def entered_tables(project: Project) -> dict[str, pl.DataFrame]:
    places = [(str(each.pk), each.name, bytes(each.geometry.wkb)) for each in project.places.all()]
    return {
        "places": pl.DataFrame(places, INPUTS["places"].columns, orient="row"),
        "pois": poi_table(project),
        "categories": category_table(project),
        "checks": check_table(project),
    }
