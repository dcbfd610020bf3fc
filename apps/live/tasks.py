import logging
from datetime import timedelta

from celery import shared_task
from django.db.models import Count, Min, Q
from django.utils import timezone

from apps.live.models import Fix
from apps.projects.models import Project

logger = logging.getLogger(__name__)

# Each filing puts results out of date, so it is seldom done unasked.
FILE_AFTER = timedelta(minutes=10)
FILE_AT_FIXES = 500_000
# Alerts that are this far behind are not running.
UNREAD_KEPT = timedelta(hours=6)


@shared_task
def file_due() -> None:
    """File the live fixes of each project where they have waited long, or are many."""
    now = timezone.now()
    Fix.objects.filter(filed=True, received__lt=now - UNREAD_KEPT).delete()
    waiting = Fix.objects.filter(filed=False).values("feed__project")
    due = waiting.annotate(since=Min("received"), count=Count("*")).filter(
        Q(since__lt=now - FILE_AFTER) | Q(count__gte=FILE_AT_FIXES)
    )
    for project in Project.objects.filter(pk__in=[each["feed__project"] for each in due]):
        # Imported after the fork: see lachesis_web.celery.
        from apps.live.filing import file_if_free

        try:
            file_if_free(project)
        except Exception:  # Other projects must not wait for this one.
            logger.exception("Could not file the live fixes of project %s.", project.pk)
