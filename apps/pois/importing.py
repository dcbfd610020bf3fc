"""The jobs that read files of POIs and of checks. Each import is one step of history."""

import hashlib
import json
from io import BytesIO
from pathlib import Path

import polars as pl
from django.db import connection

from apps.jobs.runner import Asking
from apps.pois import history
from apps.pois.categories import spelled
from apps.pois.checks import add_checks
from apps.pois.models import Change, Check, CheckImport, Import, Poi, PoiImport
from apps.tracks.chunks import COPY_BUFFER_BYTES
from apps.tracks.roster import Roster
from lachesis.io import Source
from lachesis.io.layers.checks import read_checks
from lachesis.io.layers.forms import LayerChoice
from lachesis.io.layers.pois import describe_layers, read_pois
from lachesis.progress import Progress

NOTES_KEPT = 1_000


def import_pois(job: PoiImport, progress: Progress) -> None:
    progress(0.05, "Reading the file")
    if job.answers is None:
        raise Asking(describe_layers(_source(job)), "Choose what to take from the file.")
    choice = LayerChoice(**job.answers)
    pois, report = read_pois(_source(job), choice)
    with job.file.open() as original:
        digest = hashlib.file_digest(original, "sha256").hexdigest()
    progress(0.5, f"Storing {Poi.counted(pois.height)}")
    with history.changing(job.project, job.author, Poi) as change:
        selection = json.dumps([digest, choice.layer, choice.filters], sort_keys=True)
        change.count = _store(change, pois, selection)
        change.summary = f"Imported {Poi.counted(change.count)} from {job.title}"
    notes = report.model_dump(mode="json")
    notes |= {f"{kind}_count": len(notes[kind]) for kind in ("repaired", "skipped")}
    notes |= {kind: notes[kind][:NOTES_KEPT] for kind in ("repaired", "skipped")}
    _finish(job, change, pois.height, notes)


def import_checks(job: CheckImport, progress: Progress) -> None:
    progress(0.05, "Reading the file")
    table = read_checks(_source(job), **job.answers or {})
    roster = Roster(job.project)
    any_case = {name.casefold(): subject for name, subject in roster.subjects.items()}
    # A check of an animal with no fixes yet waits for them, under a subject of that name.
    subjects = {
        name: roster.subjects.get(name) or any_case.get(name.casefold()) or roster.subject(name)
        for name in table["subject"].unique()
    }
    roster.save()
    values = spelled(table["activity"].to_list())
    checks = [
        Check(subject=subjects[name], time=time, end=end, value=value)
        for (name, time, end), value in zip(
            table.select("subject", "time", "end").rows(), values, strict=True
        )
    ]
    with history.changing(job.project, job.author, Check) as change:
        add_checks(change, checks, overrule=False)
        change.summary = f"Imported {Check.counted(change.count)} from {job.title}"
    untracked = sorted(name for name, subject in subjects.items() if not subject.fixes)
    _finish(job, change, table.height, {"kept": table.height, "untracked": untracked[:NOTES_KEPT]})


def _source(job: Import) -> Source:
    return Source(Path(job.file.path), job.title)


def _finish(job: Import, change: Change, read: int, report: dict[str, object]) -> None:
    job.report = report | {"new": change.count, "duplicates": read - change.count}
    job.change = change if change.count else None
    job.save(update_fields=["report", "change"])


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
