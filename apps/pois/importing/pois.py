import json
from io import BytesIO

import polars as pl
from django.db import connection

from apps.jobs.runner import Asking
from apps.pois import history
from apps.pois.importing.jobs import NOTES_KEPT, finish, opened
from apps.pois.models import Change, Poi, PoiImport
from apps.tracks.chunks import COPY_BUFFER_BYTES
from lachesis.io.layers.forms import LayerChoice
from lachesis.io.layers.pois import describe_layers, read_pois
from lachesis.progress import Progress


def import_pois(job: PoiImport, progress: Progress) -> None:
    progress(0.05, "Reading the file")
    with opened(job) as source:
        if job.answers is None:
            raise Asking(describe_layers(source), "Choose what to take from the file.")
        choice = LayerChoice(**job.answers)
        pois, report = read_pois(source, choice)
    progress(0.5, f"Storing {Poi.counted(pois.height)}")
    with history.changing(job.project, job.author, Poi) as change:
        selection = json.dumps([job.sha256, choice.layer, choice.filters], sort_keys=True)
        change.count = _store(change, pois, selection)
        change.summary = f"Imported {Poi.counted(change.count)} from {job.title}"
    notes = report.model_dump(mode="json")
    notes |= {f"{kind}_count": len(notes[kind]) for kind in ("repaired", "skipped")}
    notes |= {kind: notes[kind][:NOTES_KEPT] for kind in ("repaired", "skipped")}
    finish(job, change, pois.height, notes)


def _store(change: Change, pois: pl.DataFrame, selection: str) -> int:
    """Add the POIs that the project lacks, and count them.

    A feature is known by its shape in this `selection` from a file, or by its shape, name and
    category in any.
    """
    words = pl.col("name", "category", "season", "hours")
    rows = pois.select(
        pl.col("poi").cum_count().over("geometry"),
        words.fill_null("").str.replace_all("\0", "", literal=True),
        pl.col("geometry").bin.encode("hex"),
        "valid_from",
        "valid_until",
    )
    text = BytesIO()
    rows.write_csv(text, include_header=False)
    text.seek(0)
    table = Poi._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            """CREATE TEMPORARY TABLE incoming (
                twin integer, name text, category text, season text, hours text,
                shape text, valid_from date, valid_until date
            ) ON COMMIT DROP"""
        )
        cursor.copy_expert("COPY incoming FROM STDIN CSV", text, COPY_BUFFER_BYTES)
        # With stale statistics, a nested loop would read the project's POIs once for each new one.
        cursor.execute("SET LOCAL enable_nestloop = off")
        cursor.execute(
            f"""WITH known AS MATERIALIZED (
                SELECT id, origin FROM {table} WHERE project_id = %(project)s AND removed_id IS NULL
            ), new AS MATERIALIZED (
                SELECT *, md5(concat_ws(' ', %(project)s, %(selection)s, twin, shape))::uuid AS id,
                    md5(concat_ws(' ', shape, name, category))::uuid AS origin
                FROM incoming
            )
            INSERT INTO {table} (
                id, origin, project_id, added_id, version_id,
                name, category, geometry, season, hours, valid_from, valid_until
            )
            SELECT id, origin, %(project)s, %(change)s, %(change)s, name, category,
                ST_SetSRID(shape::geometry, 4326), season, hours, valid_from, valid_until
            FROM new WHERE NOT EXISTS (SELECT FROM known WHERE known.id = new.id)
                AND NOT EXISTS (SELECT FROM known WHERE known.origin = new.origin)""",
            {"project": change.project_id, "change": change.pk, "selection": selection},
        )
        return int(cursor.rowcount)
