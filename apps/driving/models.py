import uuid

from django.db import models

from apps.jobs.models import Job
from apps.jobs.text import StorableJSON


def _layer_path(layer: "RoadLayer", _name: str) -> str:
    return f"{layer.project_id}/roads/{uuid.uuid4().hex}"


class RoadLayer(Job):
    """A file of roads, named by `title`, and the job that reads their speed limits."""

    work = "apps.driving.limits.import_roads"
    route = "speed-limits-detail"

    file = models.FileField(upload_to=_layer_path)
    answers = models.JSONField(default=dict, encoder=StorableJSON)
    # Once it is done: Parquet, with the columns of lachesis.telematics.roads.SPEED_LIMITS.
    table = models.FileField(upload_to=_layer_path, blank=True)
    roads = models.PositiveIntegerField(null=True)
    with_limit = models.PositiveIntegerField(null=True)
