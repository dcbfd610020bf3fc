import uuid

from django.db import models
from django.db.models import F, Q

from apps.projects.models import Project, User
from apps.tracks.models import NAME_LENGTH


class Key(models.Model):
    """Lets a device add fixes to a project, and do nothing else. Only its digest is kept."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="device_keys")
    name = models.CharField(max_length=NAME_LENGTH, help_text="The device's, or the gateway's.")
    subject = models.CharField(
        max_length=NAME_LENGTH, blank=True, help_text="Who carries it. If blank, the device's name."
    )
    gateway = models.BooleanField(
        default=False, help_text="Whether it sends for many devices, and names them in each fix."
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(max_length=4, editable=False)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    used = models.DateTimeField(null=True, editable=False)
    # What was wrong with its last message. Phones show nothing of what a server answers.
    problem = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name", "created"]

    def __str__(self) -> str:
        return self.name


class Feed(models.Model):
    """A device that sends fixes under a subject's name, and the latest of them.

    It holds the names of a `Series` and no link to one, so that ingest never waits for a job.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="feeds")
    device = models.CharField(max_length=NAME_LENGTH)
    name = models.CharField(max_length=NAME_LENGTH)
    heard = models.DateTimeField()  # when its latest fix came, by the server's clock
    # Null until a fix has come that is not dated in the future.
    time = models.DateTimeField(null=True)
    lon = models.FloatField(null=True)
    lat = models.FloatField(null=True)
    speed_mps = models.FloatField(null=True)

    class Meta:
        ordering = ["name", "device"]
        constraints = [
            models.UniqueConstraint(fields=["project", "device", "name"], name="one_feed_name")
        ]

    def __str__(self) -> str:
        return self.device


class Bookmark(models.Model):
    """How far alerts have read a feed. It is apart from the row that every message updates."""

    feed = models.OneToOneField(Feed, models.CASCADE, primary_key=True, related_name="bookmark")
    time = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.feed} to {self.time}"


# Of feeds: those whose latest fix alerts have yet to read.
UNREAD = Q(time__gt=F("bookmark__time")) | Q(bookmark=None, time__isnull=False)


class Fix(models.Model):
    """A fix as it came. It is here until it has been filed in a chunk and read for alerts."""

    feed = models.ForeignKey(Feed, models.CASCADE, db_index=False, related_name="fixes")
    received = models.DateTimeField()
    time = models.DateTimeField()
    lon = models.FloatField()
    lat = models.FloatField()
    altitude_m = models.FloatField(null=True)
    speed_mps = models.FloatField(null=True)
    heading_deg = models.FloatField(null=True)
    accuracy_m = models.FloatField(null=True)
    occupied = models.BooleanField(null=True)
    filed = models.BooleanField(db_default=False)

    class Meta:
        indexes = [models.Index(fields=["feed", "time"], name="live_fixes_in_order")]

    def __str__(self) -> str:
        return f"{self.feed} at {self.time}"


READINGS = (
    "time",
    "lon",
    "lat",
    "altitude_m",
    "speed_mps",
    "heading_deg",
    "accuracy_m",
    "occupied",
)
