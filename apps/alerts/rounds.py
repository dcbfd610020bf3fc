"""The watcher's loop. It is a process of its own, so that no job can hold an alert up."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NoReturn
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from apps.alerts.sending import channels_due, send_due
from apps.live.models import UNREAD, Feed
from apps.projects.pulse import pulse

if TYPE_CHECKING:
    from apps.alerts.watching import ProjectWatcher

logger = logging.getLogger(__name__)

ROUND_S = 1.0
SILENCE_EVERY = timedelta(seconds=10)
# After the server was down or asleep, devices have this long to be heard from again.
GRACE = timedelta(minutes=5)
SENDERS = 4


class Watcher:
    def __init__(self) -> None:
        self.projects: dict[UUID, ProjectWatcher] = {}
        self.senders = ThreadPoolExecutor(SENDERS)
        self.sending: dict[UUID, Future[None]] = {}
        self.failed: set[UUID] = set()
        self.last_round = self.awake_since = self.silence_due = timezone.now() - GRACE

    def run(self) -> NoReturn:
        while True:
            try:
                with connection.cursor() as cursor:
                    # It lasts as long as the connection, and meanwhile other watchers stand by.
                    # Taken each round, as Django replaces a connection that fails in a transaction.
                    cursor.execute("SELECT pg_advisory_lock(hashtext('watcher'))")
                began = time.monotonic()
                self.look(timezone.now())
                self.send()
                pulse("watcher")
                time.sleep(max(ROUND_S - (time.monotonic() - began), 0))
            except DatabaseError as error:
                logger.warning("The database is out of reach: %s", error)
                connection.close()
                time.sleep(ROUND_S)

    def look(self, now: datetime) -> None:
        if now - self.last_round >= GRACE:
            self.awake_since = now
        self.last_round, for_silence = now, now >= self.silence_due
        feeds = Feed.objects.all() if for_silence else Feed.objects.filter(UNREAD)
        wanted = set(feeds.order_by().values_list("project", flat=True).distinct())
        if for_silence:
            self.silence_due = now + SILENCE_EVERY
            self.projects = {pk: each for pk, each in self.projects.items() if pk in wanted}
            self.failed.clear()
        heard_since = self.awake_since if now - self.awake_since < GRACE else None
        for project_id in wanted - self.failed:
            # Late, so that a server with no live fixes spends no memory on polars and numba.
            from apps.alerts.watching import ProjectWatcher

            watcher = self.projects.setdefault(project_id, ProjectWatcher(project_id))
            try:
                watcher.look(now, for_silence=for_silence, heard_since=heard_since)
            except Exception:
                self.failed.add(project_id)  # until the next look for silence
                logger.exception("Could not watch project %s. Trying again.", project_id)

    def send(self) -> None:
        self.sending = {pk: each for pk, each in self.sending.items() if not each.done()}
        for pk in channels_due() - self.sending.keys():
            self.sending[pk] = self.senders.submit(_send_in_thread, pk)


def _send_in_thread(channel_id: UUID) -> None:
    try:
        send_due(channel_id)
    except Exception:
        logger.exception("Could not send to channel %s. Trying again.", channel_id)
    finally:
        connection.close()
