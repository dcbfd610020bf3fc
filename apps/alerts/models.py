import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.projects.models import Project, User
from apps.runs.models import Run
from apps.tracks.models import Subject


class Watch(models.Model):
    """What a project's live fixes are watched for."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    off_route = models.BooleanField(default=True)
    long_stop = models.BooleanField(default=True)
    silence = models.BooleanField(default=True)
    # As in `lachesis.alerts.tables.AlertParams`.
    false_alerts_per_week = models.FloatField(default=1)
    long_stop_s = models.FloatField(null=True, blank=True)
    silence_s = models.FloatField(null=True, blank=True)
    # The look-ahead run whose alerts are in the inbox.
    adopted = models.UUIDField(null=True, editable=False)

    def __str__(self) -> str:
        return f"The watch on {self.project}"

    @classmethod
    def of(cls, project: Project) -> "Watch":
        return cls.objects.get_or_create(project=project)[0]


class Vigil(models.Model):
    """What is remembered of a live subject between its fixes: a `lachesis.alerts.scans.STATE`."""

    subject = models.OneToOneField(Subject, models.CASCADE, primary_key=True, related_name="+")
    state = models.BinaryField()

    def __str__(self) -> str:
        return f"The vigil over {self.subject}"


class Alert(models.Model):
    """An episode, as in `lachesis.alerts.tables.ALERTS`, and what people made of it."""

    class State(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        DISMISSED = "dismissed"
        CLEARED = "cleared"  # by fixes that came late

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="alerts")
    live = models.BooleanField(help_text="Raised as fixes came in, and not by a look-ahead run.")
    run = models.ForeignKey(
        Run, models.SET_NULL, null=True, related_name="+", help_text="Whose model judged it."
    )
    time = models.DateTimeField(help_text="When it was raised, by the device's clock.")
    lon = models.FloatField()
    lat = models.FloatField()
    cause = models.CharField(max_length=16)
    start = models.DateTimeField()
    end = models.DateTimeField()
    causes = models.CharField(max_length=64)
    reason = models.TextField()
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    handled_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    handled = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-time", "id"]
        indexes = [models.Index(fields=["project", "state", "-time"], name="inbox")]

    def __str__(self) -> str:
        return f"{self.subject}: {self.reason}"

    def get_absolute_url(self) -> str:
        return f"{reverse('alerts', args=[self.project_id])}?alert={self.pk}"


class Channel(models.Model):
    """Where a project's live alerts are sent."""

    class Kind(models.TextChoices):
        EMAIL = "email"
        WEBHOOK = "webhook"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    kind = models.CharField(max_length=16, choices=Kind)
    target = models.CharField(max_length=2_000, help_text="An email address, or a URL.")
    secret = models.CharField(max_length=64, blank=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    # Of the last attempt to send to it.
    tried = models.DateTimeField(null=True, editable=False)
    error = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["created"]

    def __str__(self) -> str:
        return f"{self.kind} for {self.project}"


class Delivery(models.Model):
    """An alert that is on its way to a channel, or has been. One with no alert is a test."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="deliveries")
    created = models.DateTimeField(default=timezone.now)
    # When to try next. Null once it has been sent, or given up.
    due = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    sent = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["created"]

    def __str__(self) -> str:
        return f"{self.alert or 'A test'} by {self.channel}"
