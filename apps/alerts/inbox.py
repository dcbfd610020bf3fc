"""How alerts get into the inbox: from live signs, and from the latest look-ahead run."""

from uuid import UUID, uuid5

import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from apps.alerts.models import Alert, Delivery, Watch
from apps.forecast.store import current_run
from apps.projects.models import Project
from apps.runs.models import Run
from apps.runs.results import read_output
from apps.tracks.store import table
from lachesis.alerts.episodes import CALM, episodes
from lachesis.alerts.tables import ALERTS, Cause


def take_signs(project: Project, run: Run | None, signs: pl.DataFrame) -> None:
    """Raise an alert for each new episode, and carry on those that are under way."""
    live = _standing(project).filter(live=True, subject__in=signs["subject"].unique())
    latest = live.order_by("subject_id", "-time").distinct("subject_id")
    earlier = table(latest, ALERTS)
    changed = episodes(signs, earlier).join(earlier, ALERTS.names(), "anti")
    known = {(str(each.subject_id), each.time): each for each in latest} if changed.height else {}
    new, reopened = [], []
    for row in changed.iter_rows(named=True):
        if (alert := known.get((row["subject"], row["time"]))) is None:
            new.append(Alert(project=project, run=run, live=True, **_fields(row)))
            continue
        same = Alert.objects.filter(pk=alert.pk)
        same.update(end=row["end"], causes=row["causes"])
        gained = set(row["causes"].split()) - set(alert.causes.split())
        # Dismissing a silence says nothing of what follows it, and a diversion is always news.
        to_reopen = same if Cause.OFF_ROUTE in gained else same.filter(state=Alert.State.DISMISSED)
        if gained and to_reopen.update(state=Alert.State.OPEN, handled=None, handled_by=None):
            reopened.append(alert)
    if to_send := Alert.objects.bulk_create(new) + reopened:
        channels = list(project.channels.all())
        Delivery.objects.bulk_create(
            Delivery(channel=channel, alert=alert) for alert in to_send for channel in channels
        )


def adopt_latest_run(project: Project) -> None:
    """Its alerts replace earlier runs' open ones. An episode that is in the inbox is left alone."""
    if not (run := current_run(project)) or Watch.of(project).adopted == run.pk:
        return
    with transaction.atomic():
        # Of two requests, the second waits here, and then finds it done.
        watch = Watch.objects.filter(project=project).exclude(adopted=run.pk)
        if not watch.update(adopted=run.pk):
            return
        project.alerts.filter(live=False, state=Alert.State.OPEN).delete()
        found = read_output(run, "alerts").cast(ALERTS)
        overlapping = found.join(table(_standing(project), ALERTS), "subject").filter(
            pl.col("start") <= pl.col("end_right") + CALM,
            pl.col("start_right") <= pl.col("end") + CALM,
        )
        Alert.objects.bulk_create(
            (
                # The same id from run to run, so that links last.
                Alert(
                    id=uuid5(UUID(row["subject"]), row["time"].isoformat()),
                    project=project,
                    run=run,
                    live=False,
                    **_fields(row),
                )
                for row in found.join(overlapping, ["subject", "time"], "anti").iter_rows(
                    named=True
                )
            ),
            batch_size=2_000,
        )


def _standing(project: Project) -> QuerySet[Alert]:
    return project.alerts.exclude(state=Alert.State.CLEARED)


def _fields(row: dict[str, object]) -> dict[str, object]:
    return {"subject_id" if name == "subject" else name: value for name, value in row.items()}
