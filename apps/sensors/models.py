import uuid

from django.db import models

from apps.tracks.models import Series, Upload


def samples_folder(upload: Upload) -> str:
    return f"{upload.project_id}/samples/{upload.pk}"


def _samples_path(row: "SampleFile", _name: str) -> str:
    return f"{samples_folder(row.upload)}/{uuid.uuid4().hex}.parquet"


class SampleFile(models.Model):
    """A run of one device's samples in time order, as one upload gave them. Never changed.

    Like a chunk of fixes, it reaches its subject through its series and the deployments.
    """

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="sample_files")
    series = models.ForeignKey(Series, models.CASCADE, related_name="sample_files")
    start = models.DateTimeField()
    end = models.DateTimeField()
    samples = models.PositiveIntegerField()
    # Parquet: `time`, and those columns of lachesis.tables.sensors.SAMPLES that were recorded.
    file = models.FileField(upload_to=_samples_path, max_length=200)

    def __str__(self) -> str:
        return f"{self.samples} samples from {self.start}"
