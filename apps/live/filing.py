"""Moves live fixes from their rows into chunks, where analyses and exports find them."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from uuid import UUID

import polars as pl
from django.db import transaction

from apps.jobs.locks import Busy, turn_if_free
from apps.jobs.tasks import wake
from apps.live.models import Feed, Fix
from apps.live.rows import read_rows, without_empty_columns
from apps.live.signals import erasing_feed
from apps.projects.models import Project
from apps.tracks.chunks import CHUNK_FIXES, read_chunks, write_chunks
from apps.tracks.editing import editing, losing
from apps.tracks.models import Chunk, Subject
from apps.tracks.recount import save_counts, subjects_of
from apps.tracks.roster import Roster
from apps.tracks.store import FixStore
from lachesis.errors import InputError
from lachesis.guesses import likely_timezone

SLICE_FIXES = 500_000
SERIES_AT_ONCE = 500

# Rows that alerts have yet to read stay behind, marked as filed.
_TAKE = """
    chosen AS (
        SELECT fix.*,
               fix.time <= feed.time AND fix.time > COALESCE(mark.time, '-infinity') AS unread
        FROM live_fix AS fix JOIN live_feed AS feed ON feed.id = fix.feed_id
        LEFT JOIN live_bookmark AS mark ON mark.feed_id = feed.id
        WHERE feed.id = ANY(%s) AND NOT fix.filed LIMIT %s
    ),
    kept AS (UPDATE live_fix SET filed = true WHERE id IN (SELECT id FROM chosen WHERE unread)),
    gone AS (DELETE FROM live_fix WHERE id IN (SELECT id FROM chosen WHERE unread IS NOT true))
"""


def file_now(project: Project) -> None:
    """For someone who is about to read. If a long job has the project, they go without."""
    if Fix.objects.filter(feed__project=project, filed=False).exists():
        with suppress(Busy), editing(project):
            _file(project, project.feeds.all())


def file_if_free(project: Project, feeds: Collection[Feed] | None = None) -> None:
    with turn_if_free(project.pk) as held:
        if not held:
            return
        with transaction.atomic():
            _file(project, project.feeds.all() if feeds is None else feeds)
    wake(project.pk)  # A job that arrived meanwhile found the project taken.


def erase(feed: Feed) -> None:
    """Remove every fix that a feed has sent, and whatever came from them."""
    project = feed.project
    with editing(project):
        devices = list(project.devices.filter(name=feed.device).values_list("pk", flat=True))
        erasing_feed.send(Feed, subjects=subjects_of(project, devices))
        with losing(project, devices):
            own = {"series__device__in": devices, "series__name": feed.name}
            Chunk.objects.filter(upload=None, **own).delete()
        # Locked first, or a message that is being stored would leave rows with no feed.
        list(project.feeds.filter(pk=feed.pk).select_for_update())
        feed.delete()


def _file(project: Project, feeds: Collection[Feed]) -> None:
    series = _series_of(project, feeds)
    by_feed = {str(feed): pk for feed, pk in series.items()}
    store = FixStore(project)
    while True:
        rows = read_rows(_TAKE, [list(series), SLICE_FIXES])
        fixes = rows.with_columns(
            series=pl.col("feed").replace_strict(by_feed, return_dtype=pl.Int64)
        ).drop("feed")
        if fixes.height and not project.timezone:
            Project.objects.filter(pk=project.pk, timezone="").update(
                timezone=likely_timezone(fixes)
            )
        # A few subjects at a time, as each brings a chunk of its own into memory.
        group = (pl.col("series").rank("dense") - 1) // SERIES_AT_ONCE
        for _, some in fixes.group_by(group):
            _append(store, some)
        if rows.height < SLICE_FIXES:
            return


def _series_of(project: Project, feeds: Collection[Feed]) -> dict[UUID, int]:
    roster, series = Roster(project), {}
    for feed in feeds:
        # A simulated subject has taken the name since. The fixes wait until that is withdrawn.
        with suppress(InputError):
            series[feed.pk] = roster.series(feed.device, feed.name)
    roster.save()
    return {feed: each.pk for feed, each in series.items()}


def _append(store: FixStore, fixes: pl.DataFrame) -> None:
    """Rewrite each series' one unfilled chunk with its new fixes, so that chunks end up full."""
    identity = ["series", "time", "lon", "lat"]
    unfilled = Chunk.objects.filter(upload=None, fixes__lt=CHUNK_FIXES)
    ids = unfilled.filter(series__in=fixes["series"].unique()).values_list("pk", flat=True)
    old, its_series = read_chunks(list(ids), extras=False)
    old = old.with_columns(series=its_series)
    new = fixes.unique(identity, keep="first").join(old, identity, "anti")
    if new.is_empty():
        return
    changed = new["series"].unique()
    merged = pl.concat([old.filter(pl.col("series").is_in(changed.implode())), new], how="diagonal")

    by_subject = store.labelled(new.select("time"), new["series"]).group_by("subject")
    spans = by_subject.agg(first=pl.min("time"), last=pl.max("time")).cast({"subject": pl.String})
    subjects = {str(each.pk): each for each in Subject.objects.filter(pk__in=spans["subject"])}
    before = _counts(store, spans)
    unfilled.filter(series__in=changed).delete()
    write_chunks(None, without_empty_columns(merged.drop("series")), merged["series"])
    after = _counts(store, spans)

    for pk, first, last in spans.iter_rows():
        subject = subjects[pk]
        subject.revision += 1
        subject.fixes += after[pk] - before.get(pk, 0)
        subject.extend_to(first, last)
    save_counts(subjects.values())
    store.project.revise()


def _counts(store: FixStore, spans: pl.DataFrame) -> dict[str, int]:
    """Subjects' distinct fixes since the new ones began. A full recount would read years."""
    counts: dict[str, int] = {}
    # One subject's fix from last year must not have everyone's year read.
    for _, alike in spans.group_by(pl.col("first").dt.date()):
        since: datetime = alike["first"].sort()[0]
        for tracks in store.stream(alike["subject"].to_list(), since):
            for subject, count in tracks["subject"].value_counts().iter_rows():
                counts[subject] = counts.get(subject, 0) + count
    return counts
