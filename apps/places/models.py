"""The typed tables of results. Their fields are the columns that the analyses declare."""

import uuid

from django.contrib.gis.db import models

from apps.projects.models import Project, User
from apps.tracks.models import NAME_LENGTH, Subject


class Place(models.Model):
    """An area that a person named. The stays inside it make one destination in every run."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="places")
    name = models.CharField(max_length=NAME_LENGTH)
    geometry = models.GeometryField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created", "name"]

    def __str__(self) -> str:
        return self.name


class Result(models.Model):
    """A row of a run's part. Written in bulk, so its keys are not checked row by row."""

    part = models.ForeignKey("runs.Part", models.CASCADE, related_name="+", db_constraint=False)
    subject = models.ForeignKey(
        Subject, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )

    class Meta:
        abstract = True


class Stay(Result):
    start = models.DateTimeField()
    end = models.DateTimeField()
    geometry = models.PointField()
    duration_s = models.FloatField()
    observed_s = models.FloatField()
    assumed_s = models.FloatField()
    fixes = models.BigIntegerField()
    radius_m = models.FloatField()

    def __str__(self) -> str:
        return f"Stay from {self.start}"


class Destination(Result):
    destination = models.BigIntegerField()
    geometry = models.PointField()
    place = models.UUIDField(null=True)
    name = models.TextField(null=True)
    radius_m = models.FloatField()
    visits = models.BigIntegerField()
    visitors = models.BigIntegerField()
    total_s = models.FloatField()
    typical_s = models.FloatField()
    first_visit = models.DateTimeField()
    last_visit = models.DateTimeField()
    night_share = models.FloatField()
    role = models.TextField(null=True)
    rank = models.BigIntegerField()
    timezone = models.TextField()

    def __str__(self) -> str:
        return self.name or f"Destination {self.destination}"


class Trip(Result):
    start = models.DateTimeField()
    end = models.DateTimeField()
    origin = models.BigIntegerField(null=True)
    destination = models.BigIntegerField(null=True)
    path = models.BigIntegerField(null=True)
    distance_m = models.FloatField()
    duration_s = models.FloatField()
    speed_mps = models.FloatField()
    open_start = models.BooleanField()
    open_end = models.BooleanField()
    geometry = models.LineStringField()

    def __str__(self) -> str:
        return f"Trip from {self.start}"


class Feature(Result):
    """A row of any other output that has a place on the map."""

    output = models.TextField()
    geometry = models.GeometryField(null=True)
    properties = models.JSONField()

    def __str__(self) -> str:
        return f"Feature of {self.output}"
