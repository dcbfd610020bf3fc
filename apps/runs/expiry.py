"""Results go with the fixes that they were made from."""

import hashlib
from collections.abc import Collection
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q

from apps.projects.cache import forget
from apps.projects.models import Project
from apps.runs.models import Checkpoint, Run
from apps.tracks.models import Series


def deployed(project: Project) -> str:
    """While this digest stays the same, no fix passes from one subject to another."""
    windows = project.deployments.in_force().values_list("device", "subject", "start", "end")
    by_device = Series.objects.filter(device__project=project, name=F("device__name"))
    reassigned = by_device.exclude(subject__name=F("name")).values_list("pk", "subject")
    return hashlib.sha256(repr(sorted(map(repr, [*windows, *reassigned]))).encode()).hexdigest()


def expire_runs(
    project: Project, subjects: Collection[UUID], since: datetime | None = None, **_: Any
) -> None:
    """Remove the results that may hold what these subjects lose. The runs and settings stay.

    What is lost came after `since`, though an earlier upload may once have held a copy.
    """
    revisions = {str(pk): each for pk, each in project.subjects.values_list("pk", "revision")}
    runs = Run.objects.filter(project=project, expired=False)
    if since:
        runs = runs.exclude(finished__lt=since, outlasted_upload=False)
        Run.objects.filter(pk__in=runs).update(outlasted_upload=True)
    losers, now = set(map(str, subjects)), deployed(project)
    tainted, ids = set(losers), []
    for pk, used, then in runs.values_list("pk", "subjects", "deployed"):
        suspects = losers.intersection(used)
        if then != now:  # Any subject that has changed since may then have had these fixes.
            suspects.update(each for each in used if revisions.get(each) != used[each])
        if suspects:
            ids.append(pk)
            tainted |= suspects
    if not tainted:
        return
    Run.parts.through.objects.filter(run__in=ids).delete()
    Run.objects.filter(pk__in=ids).update(expired=True)
    Checkpoint.objects.filter(run__in=ids).delete()
    for pk in ids:
        transaction.on_commit(partial(forget, project.pk, "results", f"{pk}.*"))
    # The other subjects' own parts stay, for the next run to take up.
    project.parts.filter(Q(subject__in=tainted) | Q(subject=None), runs=None).delete()
