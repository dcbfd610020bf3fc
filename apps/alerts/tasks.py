from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from apps.projects.models import Project
from apps.runs.models import Run

PLACES_LEARNED_EVERY = timedelta(days=1)


@shared_task
def learn_places() -> None:
    """Update live projects' stops daily, so that places become known with nobody looking."""
    since = timezone.now() - PLACES_LEARNED_EVERY
    updated = Run.objects.filter(automatic=True, created__gt=since).values("project")
    stale = Project.objects.filter(feeds__heard__gt=since).exclude(pk__in=updated)
    for project in stale.distinct():
        # Imported after the fork: see lachesis_web.celery.
        from apps.runs.starting import refresh

        refresh(project, None)
