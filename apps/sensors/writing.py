"""Stores an upload's samples as they are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import polars as pl
from django.core.files.base import File

from apps.sensors.apps import remove_folder
from apps.sensors.models import SampleFile, samples_folder
from apps.tracks.models import Series, Upload
from apps.tracks.roster import Roster

# About five hours at 25 Hz.
FILE_SAMPLES = 500_000


class SampleWriter:
    def __init__(self, upload: Upload, roster: Roster) -> None:
        self.upload, self.roster = upload, roster
        self._waiting: list[pl.DataFrame] = []

    def take(self, samples: pl.DataFrame) -> None:
        self._waiting.append(samples)
        if sum(map(len, self._waiting)) >= FILE_SAMPLES:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        samples, self._waiting = pl.concat(self._waiting, how="diagonal"), []
        groups = samples.partition_by("device", "subject", as_dict=True, include_key=False)
        series = [self.roster.series(device, subject) for device, subject in groups]
        self.roster.save()
        for each, rows in zip(series, groups.values(), strict=True):
            write_samples(self.upload, each, rows)


@contextmanager
def storing_samples(upload: Upload, roster: Roster) -> Iterator[SampleWriter]:
    """Files take no part in the transaction, so those of an attempt that fails are removed."""
    remove_folder(samples_folder(upload))
    try:
        yield SampleWriter(upload, roster)
    except BaseException:
        remove_folder(samples_folder(upload))
        raise


def write_samples(upload: Upload, series: Series, samples: pl.DataFrame) -> None:
    samples = samples.select(column for column in samples if column.count())
    samples = samples.sort("time", maintain_order=True).filter(pl.col("time").is_first_distinct())
    content = BytesIO()
    samples.write_parquet(content, compression="lz4")  # Noise hardly compresses.
    start, end = samples["time"][0], samples["time"][-1]
    row = SampleFile(upload=upload, series=series, start=start, end=end, samples=len(samples))
    row.file.save("", File(content))
