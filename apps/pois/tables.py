"""A project's entries as the tables that analyses take. The same entries give the same rows."""

from functools import lru_cache
from io import BytesIO
from uuid import UUID

import polars as pl
from django.db import connection

from apps.pois.history import live
from apps.pois.models import Category, Check, Poi
from apps.projects.models import Project
from lachesis.activities.tables import CATEGORIES, CHECKS, POIS


def poi_table(project: Project) -> pl.DataFrame:
    latest = project.changes.filter(collection=Poi.collection).first()
    return _pois_as_of(project.pk, latest.pk) if latest else POIS.to_frame()


def category_table(project: Project) -> pl.DataFrame:
    rows = live(Category, project).order_by("category").values_list("category", "activity")
    return pl.DataFrame(list(rows), CATEGORIES, orient="row")


def check_table(project: Project) -> pl.DataFrame:
    columns = ("subject_id", "time", "end", "value")
    rows = live(Check, project).order_by(*columns).values_list(*columns)
    return pl.DataFrame([(str(subject), *rest) for subject, *rest in rows], CHECKS, orient="row")


@lru_cache(maxsize=1)
def _pois_as_of(project_id: UUID, change: int) -> pl.DataFrame:
    text = BytesIO()
    with connection.cursor() as cursor:
        query = cursor.mogrify(
            f"""COPY (
                SELECT id AS poi, NULLIF(name, '') AS name, category,
                    encode(ST_AsBinary(geometry, 'NDR'), 'hex') AS geometry,
                    NULLIF(season, '') AS season, NULLIF(hours, '') AS hours,
                    valid_from, valid_until, confirmed::text
                FROM {Poi._meta.db_table} WHERE project_id = %(project)s
                    AND added_id <= %(change)s AND (removed_id IS NULL OR removed_id > %(change)s)
            ) TO STDOUT CSV HEADER""",
            {"project": project_id, "change": change},
        )
        cursor.copy_expert(query.decode(), text)
    rows = pl.read_csv(text.getvalue(), schema=POIS | {"geometry": pl.String()})
    return rows.with_columns(pl.col("geometry").str.decode("hex")).sort("poi")
