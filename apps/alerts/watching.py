"""Reads a project's live fixes as they come, and raises its alerts."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import polars as pl
from django.db import connection, transaction
from django.db.models import Q
from django.forms import model_to_dict
from psycopg2.extras import execute_values

from apps.alerts.clearing import clear_silences
from apps.alerts.inbox import take_signs
from apps.alerts.judges import judge_for
from apps.alerts.models import Vigil, Watch
from apps.forecast.store import current_run
from apps.live.filing import file_if_free
from apps.live.models import UNREAD
from apps.live.rows import feeds_of, labelled_rows, read_rows
from apps.projects.models import Project
from apps.tracks.store import FixStore
from lachesis.alerts.following import Follower
from lachesis.alerts.tables import Cause

FIXES_AT_ONCE = 100_000
PLACES_KEPT = timedelta(minutes=1)

_UNREAD_ROWS = """
    chosen AS (
        SELECT fix.* FROM live_feed AS feed
        LEFT JOIN live_bookmark AS mark ON mark.feed_id = feed.id,
        LATERAL (
            SELECT * FROM live_fix WHERE feed_id = feed.id AND time <= feed.time
            AND time > COALESCE(mark.time, '-infinity') ORDER BY time LIMIT %s
        ) AS fix
        WHERE feed.id = ANY(%s::uuid[])
    )
"""


class ProjectWatcher:
    """All that matters is in the database, where a round commits whole. The rest here is cache."""

    def __init__(self, project_id: UUID) -> None:
        self.project_id = project_id
        self.follower = Follower()
        self.store: FixStore | None = None
        self.judged_by: object = None

    def look(
        self, now: datetime, *, for_silence: bool = True, heard_since: datetime | None = None
    ) -> None:
        """Only a look for silence takes in the feeds that have nothing new.

        With `heard_since`, only those heard after it can be silent.
        """
        store, feeds = self._feeds(Q() if for_silence else UNREAD)
        project, watch = store.project, Watch.of(store.project)
        run = current_run(project)
        judged_by = run, model_to_dict(watch), now.timestamp() // PLACES_KEPT.total_seconds()
        if judged_by != self.judged_by:
            self.judge, self.judged_by = judge_for(project, watch, run), judged_by

        each = max(FIXES_AT_ONCE // max(feeds.height, 1), 100)
        rows = read_rows(_UNREAD_ROWS, [each, feeds["feed"].to_list()])
        fixes = store.arranged(labelled_rows(store, rows, feeds))
        vigils = Vigil.objects.filter(subject__project=project)
        if not for_silence:
            vigils = vigils.filter(subject__in=fixes["subject"].drop_nulls().unique())
        states = {str(pk): bytes(state) for pk, state in vigils.values_list("subject", "state")}
        signs, changed = self.follower.follow(self.judge, fixes, states)
        if for_silence:
            # One whose fixes are still being read is not silent, however long ago they came.
            heard = feeds.group_by("subject").agg(pl.max("heard")).iter_rows()
            quiet_s = {
                subject: (now - time).total_seconds()
                for subject, time in heard
                if subject in states and subject not in changed and time >= (heard_since or time)
            }
            signs = pl.concat([signs, self.judge.silent(states, quiet_s)])
        signs = signs.filter(
            pl.col("cause").is_in([each for each in Cause if getattr(watch, each)])
        )

        with transaction.atomic():
            clear_silences(store, feeds)  # first, so that what the late fixes show is a new alert
            if signs.height:
                take_signs(project, run, signs)
            _upsert("alerts_vigil", "subject_id", "state", list(changed.items()))
            read_to = rows.group_by("feed").agg(pl.max("time")).rows()
            _upsert("live_bookmark", "feed_id", "time", read_to)

    def _feeds(self, which: Q) -> tuple[FixStore, pl.DataFrame]:
        """The feeds that have subjects. New ones get theirs at once, unless a job is in the way."""
        feeds = feeds_of(store := self._store(), which)
        if new := feeds.filter(pl.col("series").is_null())["feed"].to_list():
            file_if_free(store.project, list(store.project.feeds.filter(pk__in=new)))
            feeds = feeds_of(store := self._store(), which)
        return store, feeds.drop_nulls("subject")

    def _store(self) -> FixStore:
        project = Project.objects.get(pk=self.project_id)
        if self.store is None or self.store.project.revision != project.revision:
            self.store = FixStore(project)
        return self.store


def _upsert(table: str, key: str, column: str, pairs: list[tuple[Any, Any]]) -> None:
    """In SQL, since making a model for each of thousands of rows a second is slow."""
    with connection.cursor() as cursor:
        execute_values(
            cursor,
            f"INSERT INTO {table} ({key}, {column}) VALUES %s "
            f"ON CONFLICT ({key}) DO UPDATE SET {column} = excluded.{column}",
            pairs,
            page_size=10_000,
        )
