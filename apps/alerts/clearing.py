"""Closes the alerts of silences that were none: the device had only held its fixes back."""

import polars as pl
from django.db import connection
from django.utils import timezone

from apps.alerts.models import Alert, Delivery
from apps.live.recent import recent_fixes
from apps.tracks.store import FixStore, table
from lachesis.alerts.episodes import disproved
from lachesis.alerts.tables import ALERTS, Cause
from lachesis.forecast.timeline import usable

_WITH_LATE_FIXES = """
    SELECT DISTINCT alert.id
    FROM unnest(%s::uuid[], %s::uuid[]) AS own (feed, subject)
    JOIN alerts_alert AS alert ON alert.subject_id = own.subject
    WHERE alert.live AND alert.state = %s AND alert.causes = %s AND EXISTS (
        SELECT FROM live_fix WHERE feed_id = own.feed AND time > alert.start AND time < alert."end"
    )
"""


def clear_silences(store: FixStore, feeds: pl.DataFrame) -> None:
    """Of these feeds' subjects. One that someone has decided on, or has other causes, stays."""
    with connection.cursor() as cursor:
        owners = feeds["feed"].to_list(), feeds["subject"].to_list()
        cursor.execute(_WITH_LATE_FIXES, [*owners, Alert.State.OPEN, Cause.SILENCE.value])
        if not (ids := [pk for (pk,) in cursor]):
            return
    alerts = table(Alert.objects.filter(pk__in=ids), pl.Schema({"id": pl.String(), **ALERTS}))
    wait = pl.col("time") - pl.col("start")
    start, end = alerts.select(pl.min("start"), (pl.col("end") + wait).max()).row(0)
    # A fix that the judge passes over would clear a silence that it then raises again.
    fixes = usable(recent_fixes(store, alerts["subject"].unique().to_list(), start, end))
    cleared = Alert.objects.filter(pk__in=disproved(alerts, fixes)["id"], state=Alert.State.OPEN)
    Delivery.objects.filter(alert__in=cleared, due__isnull=False).delete()
    cleared.update(state=Alert.State.CLEARED, handled=timezone.now())
