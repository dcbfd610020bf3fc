import uuid
from datetime import datetime
from typing import Self

from django.contrib.gis.db import models

from apps.jobs.models import Job
from apps.jobs.text import StorableJSON
from apps.projects.models import Project, User

NAME_LENGTH = 200
_HAS_DATA = models.Q(fixes__gt=0) | models.Q(samples__gt=0)


class SubjectQuerySet(models.QuerySet["Subject"]):
    def tracked(self) -> Self:
        """Those with anything to analyse: fixes, or only sensors' samples."""
        return self.filter(_HAS_DATA)

    def located(self) -> Self:
        return self.filter(fixes__gt=0)

    def listed(self) -> Self:
        """All but the stand-ins for devices whose fixes have all gone to deployed subjects."""
        stand_in = models.Exists(Series.objects.filter(subject=models.OuterRef("pk")))
        deployed = models.Exists(Deployment.objects.filter(subject=models.OuterRef("pk")))
        return self.filter(_HAS_DATA | ~stand_in | deployed)


class Subject(models.Model):
    """A person, animal or vehicle."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="subjects")
    name = models.CharField(max_length=NAME_LENGTH)
    # Files that use a name from before a rename or a merge still reach it.
    former_names = models.JSONField(default=list, editable=False)
    simulated = models.BooleanField(default=False, editable=False)
    # Rises whenever its fixes or samples change, and is part of the key of every result.
    revision = models.PositiveIntegerField(default=0, editable=False)
    # Of its distinct fixes, flagged ones included.
    fixes = models.PositiveBigIntegerField(default=0, editable=False)
    samples = models.PositiveBigIntegerField(default=0, editable=False)
    # Of its fixes and samples together.
    first = models.DateTimeField(null=True, editable=False)
    last = models.DateTimeField(null=True, editable=False)

    objects = SubjectQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_subject_name")]

    def __str__(self) -> str:
        return self.name

    def extend_to(self, first: datetime, last: datetime) -> None:
        """Widen its span of time to hold this one, without saving."""
        self.first, self.last = min(self.first or first, first), max(self.last or last, last)


class Device(models.Model):
    """A collar, tag or phone."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="devices")
    name = models.CharField(max_length=NAME_LENGTH)
    undeployed_fixes = models.PositiveBigIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_device_name")]

    def __str__(self) -> str:
        return self.name


def original_path(upload: "Upload", _name: str) -> str:
    return f"{upload.project_id}/uploads/{upload.pk}"


class Upload(Job):
    """A file as it came, and the job that reads it. Its `title` is the file's name."""

    work = "apps.tracks.importing.import_upload"
    route = "uploads-detail"

    # Empty once a subject that it held has been deleted.
    file = models.FileField(upload_to=original_path)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64, blank=True)
    simulated = models.BooleanField(default=False)
    # Answers sent with the file, and those given to its questions, by the layout asked about.
    answers = models.JSONField(default=dict, encoder=StorableJSON)
    layout_answers = models.JSONField(default=dict, encoder=StorableJSON)
    report = models.JSONField(null=True, encoder=StorableJSON)


class DeploymentQuerySet(models.QuerySet["Deployment"]):
    def in_force(self) -> Self:
        return self.filter(superseded=False)


class Deployment(models.Model):
    """A subject carried a device from `start` to `end`. Either may be open."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="deployments")
    device = models.ForeignKey(Device, models.CASCADE, related_name="deployments")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="deployments")
    start = models.DateTimeField(null=True, blank=True)
    end = models.DateTimeField(null=True, blank=True)
    # The file that states it, unless a person has.
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="deployments")
    superseded = models.BooleanField(default=False)

    objects = DeploymentQuerySet.as_manager()

    class Meta:
        ordering = ["device__name", models.F("start").asc(nulls_first=True)]

    def __str__(self) -> str:
        return f"{self.device} on {self.subject}"

    def overlaps(self, other: "Deployment") -> bool:
        pairs = [(self.end, other.start), (other.end, self.start)]
        return not any(end and start and end <= start for end, start in pairs)


class Series(models.Model):
    """A device's fixes under one subject's name in the files. Deployments overrule it."""

    device = models.ForeignKey(Device, models.CASCADE, related_name="series")
    # Blank, with no subject, for rows that named nobody. The device's name if files had no other.
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="series")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["device", "name"], name="one_series_name")]

    def __str__(self) -> str:
        return f"{self.device} as {self.name or 'nobody'}"

    @property
    def is_named(self) -> bool:
        """Whether the files named a subject for these rows, besides the device."""
        return self.name not in ("", self.device.name)


class LineStringMField(models.LineStringField):
    """GeoDjango drops M on reading, so apps.tracks.chunks reads and writes this column as WKB."""

    geom_type = "LINESTRINGM"


class Chunk(models.Model):
    """A run of fixes in time order, as one upload gave them. Never changed once written."""

    # None for fixes that came in live.
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="chunks")
    series = models.ForeignKey(Series, models.CASCADE, related_name="chunks")
    start = models.DateTimeField()
    end = models.DateTimeField()
    fixes = models.PositiveIntegerField()
    # M is seconds since 1970. PostGIS wants two points, so a lone fix is there twice.
    path = LineStringMField()
    # Arrow tables with a row for each fix: the standard columns, and the user's own.
    attributes = models.BinaryField(null=True)
    extras = models.BinaryField(null=True)
    # Chunks with the same columns share this digest, so one of each tells a project's columns.
    layout = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.fixes} fixes from {self.start}"


class Mark(models.Model):
    """A person's verdict on some devices' fixes in a span of time. It beats every rule."""

    class Verdict(models.TextChoices):
        FLAG = "flag"
        KEEP = "keep"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="marks")
    # Whose they were at the time. Held by devices' names, it follows the fixes to another subject,
    # and applies again if they are withdrawn and come back.
    subject = models.ForeignKey(Subject, models.SET_NULL, null=True, related_name="marks")
    devices = models.JSONField(default=list, editable=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    verdict = models.CharField(max_length=8, choices=Verdict)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created"]  # where two overlap, the later wins

    def __str__(self) -> str:
        return f"{self.verdict} {self.subject} from {self.start}"
