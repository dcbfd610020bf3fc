"""Shapes reduced to what a map tile can show, so that a map stays light with any number of them."""

import json
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.query import EmptyQuerySet

from apps.pois.boxes import Box, around
from apps.pois.history import live
from apps.pois.models import Poi
from apps.pois.results import latest_stops
from apps.projects.models import Project

PIXELS = 512
# Shapes smaller than this become dots, and dots closer together become one.
DOT_PIXELS = 4


def opening_box(project: Project) -> Box | None:
    """Round the stops, which are what POIs are for, or else round the POIs."""
    return around(latest_stops(project)) or around(live(Poi, project))


def sketch(rows: QuerySet[Any], box: Box) -> dict[str, Any]:
    """`rows` have `group` and `geometry`. Gives GeoJSON `shapes`, `dots` for points, and `specks`
    for shapes that are too small to see, each by group."""
    found: dict[str, Any] = {"dots": {}, "specks": {}, "shapes": {}}
    if isinstance(rows, EmptyQuerySet):
        return found
    inside = rows.filter(box.meets("bboverlaps")).order_by().values("group", "geometry")
    query, arguments = inside.query.get_compiler(connection=connection).as_sql()
    # Django reads shapes as bytes, and here they stay in the database.
    query = query.replace('"geometry"::bytea', '"geometry"', 1)
    dx, dy = (box.east - box.west) / PIXELS, (box.north - box.south) / PIXELS
    wide, high = dx * DOT_PIXELS, dy * DOT_PIXELS
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH found AS MATERIALIZED (
                SELECT "group", geometry, ST_XMin(box) AS x, ST_YMin(box) AS y,
                    ST_XMax(box) - ST_XMin(box) < %s AND ST_YMax(box) - ST_YMin(box) < %s AS small
                FROM (SELECT *, geometry::box3d AS box FROM ({query}) AS inside OFFSET 0) AS boxed
            ), dots AS (
                -- One from each cell, by a hash, so that no group is favoured.
                SELECT DISTINCT ON (cell) "group", x, y,
                    CASE ST_Dimension(geometry) WHEN 0 THEN 'dots' ELSE 'specks' END AS kind
                FROM (SELECT *, floor(x / %s) * {PIXELS} + floor(y / %s) AS cell FROM found) AS grid
                WHERE small ORDER BY cell, hashfloat8(x)
            ), shapes AS (
                SELECT "group", ST_ClipByBox2D(ST_Simplify(geometry, %s, true), frame) AS shape
                FROM found JOIN unnest(%s::geometry[]) AS frame ON geometry && frame WHERE NOT small
            )
            SELECT kind, "group",
                json_agg(ARRAY[round(x::numeric, 7), round(y::numeric, 7)])::text
            FROM dots GROUP BY kind, "group"
            UNION ALL
            SELECT 'shapes', "group", '[' || string_agg(ST_AsGeoJSON(shape, 7), ',') || ']'
            FROM shapes WHERE NOT ST_IsEmpty(shape) GROUP BY "group" """,
            [
                *(wide, high, *arguments, wide, high, min(dx, dy) / 2),
                [box.polygon(turn).hexewkb.decode() for turn in (0, -1, 1)],
            ],
        )
        for kind, group, text in cursor.fetchall():
            found[kind][group] = json.loads(text)
    return found
