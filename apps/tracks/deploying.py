"""Keeps a project's deployments consistent as files state them and people correct them."""

from collections import defaultdict
from uuid import UUID

import polars as pl
from django.db.models import F

from apps.projects.models import Project
from apps.tracks.models import Deployment, Series, Upload
from apps.tracks.roster import Roster
from apps.tracks.store import deployments_of
from lachesis.tables.deployments import check_deployments, stand_in_name


def store_deployments(upload: Upload, stated: pl.DataFrame, roster: Roster) -> set[UUID]:
    """Store the windows that a file states, and return their devices."""
    deployments = [
        Deployment(
            project=upload.project,
            upload=upload,
            device=roster.device(row["device"]),
            subject=roster.subject(row["subject"]),
            start=row["start"],
            end=row["end"],
        )
        for row in stated.unique(maintain_order=True).iter_rows(named=True)
    ]
    roster.save()
    return {each.device_id for each in Deployment.objects.bulk_create(deployments)}


def settle_deployments(project: Project) -> None:
    """Mark the windows that others correct. They count again if the correction is withdrawn.

    A person's window beats any file's, and a later file's beats an earlier one's.
    """
    by_rank = project.deployments.order_by(F("upload__created").desc(nulls_first=True))
    standing: defaultdict[tuple[UUID, UUID], list[Deployment]] = defaultdict(list)
    superseded = []
    for deployment in by_rank:
        rivals = standing[deployment.device_id, deployment.subject_id]
        if any(
            each.upload_id != deployment.upload_id and each.overlaps(deployment) for each in rivals
        ):
            superseded.append(deployment.pk)
        else:
            rivals.append(deployment)
    project.deployments.exclude(pk__in=superseded).update(superseded=False)
    project.deployments.filter(pk__in=superseded).update(superseded=True)


def refuse_contradictions(project: Project) -> None:
    check_deployments(deployments_of(project, subject="subject__name"))


def drop_superseded_by(deployment: Deployment) -> None:
    """Before a person changes a window: or the ones that it corrected would come back."""
    same = Deployment.objects.filter(device=deployment.device, subject=deployment.subject)
    hidden = [each.pk for each in same.filter(superseded=True) if each.overlaps(deployment)]
    same.filter(pk__in=hidden).delete()


def part_namesakes(project: Project) -> set[UUID]:
    """Collar 1 is not animal 1 if that animal wears another. Returns the subjects that changed."""
    stand_ins = Series.objects.filter(
        device__project=project,
        device__deployments=None,
        name=F("device__name"),
        subject__name=F("name"),
        subject__deployments__isnull=False,
    )
    changed = set()
    for series in stand_ins.distinct().select_related("subject"):
        animal, name = series.subject, stand_in_name(series.name)
        # If it is among the animal's former names, a person has merged the two.
        if animal and name != series.name and name not in animal.former_names:
            series.subject, _ = project.subjects.get_or_create(name=name)
            series.save()
            changed |= {animal.pk, series.subject.pk}
    return changed
