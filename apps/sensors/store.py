"""The one reader of stored samples: it merges uploads, applies deployments and drops duplicates."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

import polars as pl
from django.db.models import Q

from apps.projects.files import on_disk
from apps.projects.models import Project
from apps.sensors.models import SampleFile
from apps.tracks.store import deployments_of
from lachesis.tables.deployments import deployed_samples
from lachesis.tables.sensors import SAMPLES, arrange_samples

# About 55 hours at 25 Hz, which take 200 MB.
BATCH_SAMPLES = 5_000_000


class Extent(NamedTuple):
    samples: int
    first: datetime
    last: datetime


def read_samples(project: Project, subject_ids: Collection[UUID | str]) -> pl.DataFrame:
    """The subjects' samples, in which `subject` is the subject's id, as text.

    Where two uploads have a sample at one time, the later upload's counts. Beside the result, it
    holds one file, or one subject's samples if they have to be put in order.
    """
    deployments = deployments_of(project)
    pieces = [
        _merged(subject, files, deployments)
        for subject, files in sorted(_files(project, subject_ids, deployments).items())
    ]
    return pl.concat([*filter(len, pieces)] or [SAMPLES.to_frame()], rechunk=False)


def extents(project: Project, subject_ids: Collection[UUID | str]) -> dict[str, Extent]:
    """Of the subjects that have samples. Only files that overlap or are shared out are read."""
    found, deployments = {}, deployments_of(project)
    deployed = set(deployments["device"])
    for subject, files in _files(project, subject_ids, deployments).items():
        if _are_apart(files) and deployed.isdisjoint(each.series.device.name for each in files):
            found[subject] = Extent(
                sum(each.samples for each in files), files[0].start, files[-1].end
            )
        elif len(time := _merged(subject, files, deployments, ["time"])["time"]):
            found[subject] = Extent(len(time), time[0], time[-1])
    return found


def within_memory(project: Project, batches: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    """Split groups of subjects until each has a modest number of samples, or one subject."""
    sensed = project.subjects.filter(samples__gt=0).values_list("pk", "samples")
    sizes = {str(subject): samples for subject, samples in sensed}
    for batch in batches:
        start = total = 0
        for at, subject in enumerate(batch):
            size = sizes.get(subject, 0)
            if size and total and total + size > BATCH_SAMPLES:
                yield list(batch[start:at])
                start, total = at, 0
            total += size
        yield list(batch[start:])


def read_file(row: SampleFile, columns: list[str] | None = None) -> pl.DataFrame:
    """A file's samples, with the device and subject of its series."""
    with on_disk(row.file) as path:
        samples = pl.read_parquet(path, columns=columns, glob=False)
    subject = row.series.subject_id
    return samples.with_columns(
        subject=pl.lit(subject and str(subject), pl.Categorical),
        device=pl.lit(row.series.device.name, pl.Categorical),
    )


def _files(
    project: Project, subject_ids: Collection[UUID | str], deployments: pl.DataFrame
) -> dict[str, list[SampleFile]]:
    """The files that may hold each subject's samples, in order of their starts."""
    wanted = set(map(str, subject_ids))
    carriers = defaultdict(set)
    for device, subject in deployments.filter(pl.col("subject").is_in(wanted))[
        "device", "subject"
    ].rows():
        carriers[device].add(subject)
    rows = SampleFile.objects.filter(
        Q(series__subject__in=wanted) | Q(series__device__name__in=carriers),
        series__device__project=project,
    )
    files = defaultdict(list)
    for row in rows.select_related("series__device", "upload").order_by("start", "pk"):
        for subject in ({str(row.series.subject_id)} & wanted) | carriers[row.series.device.name]:
            files[subject].append(row)
    return files


def _merged(
    subject: str,
    files: list[SampleFile],
    deployments: pl.DataFrame,
    columns: list[str] | None = None,
) -> pl.DataFrame:
    def own(row: SampleFile) -> pl.DataFrame:
        samples, device = read_file(row, columns), pl.col("device") == row.series.device.name
        if (windows := deployments.filter(device)).is_empty():
            return samples
        samples = deployed_samples(samples, windows, pl.lit(row.series.is_named))
        return samples.filter(pl.col("subject") == subject)

    if not _are_apart(files):
        files = sorted(files, key=lambda row: row.upload.created, reverse=True)
    return arrange_samples(pl.concat(map(own, files), how="diagonal", rechunk=False))


def _are_apart(files: list[SampleFile]) -> bool:
    return all(earlier.end < later.start for earlier, later in pairwise(files))
