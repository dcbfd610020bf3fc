"""Stores what devices send, before they are told so. It never waits for the project's turn."""

import csv
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from io import StringIO
from operator import attrgetter
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from psycopg2.extras import execute_values

from apps.live.models import READINGS, Feed, Key
from apps.live.protocols import LiveFix
from apps.tracks.models import Subject
from lachesis.errors import InputError

MAX_FEEDS = 50_000
# A fix dated later than this is stored but not followed, or it would hide all that come after it.
CLOCK_SLACK = timedelta(minutes=10)

Names = tuple[str, str]  # of a device and its subject

_LATEST = ("time", "lon", "lat", "speed_mps")
_IF_LATER = ", ".join(
    f"{name} = CASE WHEN feed.time IS NULL OR excluded.time > feed.time "
    f"THEN excluded.{name} ELSE feed.{name} END"
    for name in ("heard", *_LATEST)
)
_UPSERT_FEEDS = f"""
    INSERT INTO live_feed AS feed (id, project_id, device, name, heard, {", ".join(_LATEST)})
    VALUES %s ON CONFLICT (project_id, device, name)
    DO UPDATE SET {_IF_LATER} RETURNING device, name, id
"""


def ingest(project_id: UUID, fixes: Iterable[LiveFix], key: Key | None = None) -> dict[str, int]:
    """Store all of the fixes or none, and count them. Repeats are dropped when they are filed."""
    by_names: defaultdict[Names, list[LiveFix]] = defaultdict(list)
    now, failed, future = timezone.now(), 0, 0
    for number, fix in enumerate(fixes):
        if fix.lon == fix.lat == 0:
            failed += 1
        else:
            by_names[_names(fix, key, number)].append(fix)
            future += fix.time > now + CLOCK_SLACK
    if by_names:
        with transaction.atomic():
            _store(project_id, by_names, now)
    return {"stored": sum(map(len, by_names.values())), "skipped": failed, "future": future}


def refuse_simulated(project_id: UUID, names: Collection[str]) -> None:
    called = Q(name__in=names) | Q(former_names__has_any_keys=list(names))
    if clash := Subject.objects.filter(called, project=project_id, simulated=True).first():
        raise InputError(f"{clash} is simulated, and cannot have real fixes. Choose another name.")


def _names(fix: LiveFix, key: Key | None, number: int) -> Names:
    if key and not key.gateway:
        names = key.name, key.subject or key.name
        if (fix.device or names[0], fix.subject or names[1]) != names:
            raise InputError(
                f"fixes[{number}] is not {key.name}'s. Only a gateway key names others."
            )
        return names
    if not (device := fix.device or fix.subject):
        raise InputError(f"fixes[{number}] names no subject and no device. Nothing was stored.")
    return device, fix.subject or device


def _store(project_id: UUID, by_names: dict[Names, list[LiveFix]], now: datetime) -> None:
    latest_of, readings_of = attrgetter(*_LATEST), attrgetter(*READINGS)
    offered, feeds = {}, []
    # In order, so that two batches take their feeds' locks in the same order.
    for names in sorted(by_names):
        credible = (fix for fix in by_names[names] if fix.time <= now + CLOCK_SLACK)
        last = max(credible, key=attrgetter("time"), default=None)
        offered[names] = uuid.uuid4()
        latest = latest_of(last) if last else [None] * len(_LATEST)
        feeds.append((offered[names], project_id, *names, now, *latest))
    with connection.cursor() as cursor:
        found = execute_values(cursor, _UPSERT_FEEDS, feeds, page_size=len(feeds), fetch=True)
        if new := {name for device, name, pk in found if pk == offered[device, name]}:
            _admit(project_id, new)
        rows, received = StringIO(), now.isoformat()
        csv.writer(rows).writerows(
            (pk, received, *readings_of(fix))
            for device, name, pk in found
            for fix in by_names[device, name]
        )
        rows.seek(0)
        columns = ", ".join(READINGS)
        cursor.copy_expert(f"COPY live_fix (feed_id, received, {columns}) FROM STDIN CSV", rows)


def _admit(project_id: UUID, names: Collection[str]) -> None:
    refuse_simulated(project_id, names)
    if Feed.objects.filter(project=project_id).count() > MAX_FEEDS:
        raise InputError(f"A project follows at most {MAX_FEEDS:,} devices. Nothing was stored.")
