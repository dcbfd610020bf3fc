from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.apps import AppConfig
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models.signals import post_delete

from apps.explorer.caching.sharding import shard_of
from apps.jobs.signals import job_done
from apps.projects.cache import forget
from apps.tracks.signals import losing_fixes


class Explorer(AppConfig):
    name = "apps.explorer"

    def ready(self) -> None:
        job_done.connect(prepare_after_run)
        losing_fixes.connect(forget_subjects)
        post_delete.connect(forget_run, "runs.Run")


def prepare_after_run(job: Any, **_: Any) -> None:
    from apps.explorer.tasks import prepare_workspace

    # With shared storage, workers may be on other hosts, where a cache would serve nobody.
    if job.kind == "runs.run" and isinstance(default_storage, FileSystemStorage):
        # After a moment, so as not to slow whoever is waiting for the results.
        prepare_workspace.apply_async([str(job.project_id)], countdown=1, retry=False)


def forget_subjects(project: Any, subjects: Collection[UUID], **_: Any) -> None:
    shards = set(map(shard_of, subjects))

    def remove() -> None:
        for shard in shards:
            forget(project.pk, "fixes", f"{shard}.*")
        forget(project.pk, "results", "*")

    # Not before: until the commit, a page could still read the fixes and cache them again.
    if shards:
        transaction.on_commit(remove)


def forget_run(instance: Any, **_: Any) -> None:
    project_id, pattern = instance.project_id, f"{instance.pk}.*"
    transaction.on_commit(lambda: forget(project_id, "results", pattern))
