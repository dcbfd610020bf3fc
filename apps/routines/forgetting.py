"""Saved weeks hold their sources' homes and paths, so they go when those lose fixes."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.projects.models import Project
from apps.routines.models import Synthesis
from apps.tracks.editing import withdraw
from apps.tracks.recount import subjects_of


def withdraw_syntheses(project: Project, subjects: Collection[UUID], **_: Any) -> None:
    saved = Synthesis.objects.filter(project=project)
    if not (subjects and saved.exists()):
        return
    carried = Q(series__subject__in=subjects) | Q(deployments__subject__in=subjects)
    devices = project.devices.filter(carried).values_list("pk", flat=True)
    # A source that shares a device with these, and has changed, may have passed its fixes to them.
    sharers = project.subjects.filter(pk__in=subjects_of(project, devices))
    revisions = {str(pk): revision for pk, revision in sharers.values_list("pk", "revision")}
    losers = set(map(str, subjects))
    for pk, sources in saved.values_list("pk", "sources"):
        if any(each in losers or revisions.get(each, was) != was for each, was in sources.items()):
            # It may be gone by now, if it was made from one that has just been withdrawn.
            for synthesis in saved.filter(pk=pk):
                withdraw(synthesis)
