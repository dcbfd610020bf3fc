import uuid
from typing import Any, ClassVar, Self

from django.apps import apps
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.jobs.text import StorableJSON, storable
from apps.projects.models import Project, User


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    NEEDS_INPUT = "needs_input"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Lane(models.TextChoices):
    """Each has a Celery queue of its name, and does one job of a project at a time."""

    PROJECT = "project"  # holds the project's turn throughout
    TRAINING = "training"  # takes the turn only for moments


class JobQuerySet(models.QuerySet[Any]):
    def active(self) -> Self:
        """Jobs that a worker has yet to finish."""
        return self.filter(state__in=[State.QUEUED, State.RUNNING])

    def done(self) -> Self:
        return self.filter(state=State.DONE)


class Job(models.Model):
    """The truth about a piece of background work. A broker's message only says to look here."""

    # Each kind of job is a subclass, which names its work and its REST route.
    # The dotted path of a function of the job and a progress reporter. If it returns a lane, what
    # it has made is kept, and it is called again there.
    work: ClassVar[str]
    route: ClassVar[str]

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=64, editable=False)
    title = models.CharField(max_length=255)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    lane = models.CharField(max_length=16, choices=Lane, default=Lane.PROJECT)
    progress = models.FloatField(default=0)
    remaining_s = models.PositiveIntegerField(
        null=True, help_text="A rough guess, once a running job has shown its pace."
    )
    note = models.TextField(blank=True)
    error = models.TextField(blank=True)
    # While it needs input: what it asks.
    request = models.JSONField(null=True, encoder=StorableJSON)
    attempts = models.PositiveSmallIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-created"]
        indexes = [
            models.Index(
                fields=["project", "created"],
                condition=models.Q(state__in=["queued", "running"]),
                name="active_jobs",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        self.kind = self.kind or self._meta.label_lower
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse(self.subclass.route, args=[self.project_id, self.pk])

    @property
    def subclass(self) -> type["Job"]:
        return apps.get_model(self.kind)

    def get_ready(self) -> None:
        """Called before each attempt, outside its transaction."""

    def move(self, origins: list[State], state: State, **fields: Any) -> bool:
        """Change state unless someone else got there first, and say whether it changed."""
        ended = state in (State.DONE, State.FAILED, State.CANCELLED)
        fields |= {name: storable(fields[name]) for name in ("note", "error") if name in fields}
        fields |= {
            "state": state,
            "remaining_s": None,
            "finished": timezone.now() if ended else None,
        }
        moved = Job.objects.filter(pk=self.pk, state__in=origins).update(**fields)
        if moved:
            vars(self).update(fields)
        return bool(moved)

    def cancel(self) -> bool:
        """A worker notices when it next reports progress, and keeps nothing that it had made."""
        unfinished = [State.QUEUED, State.RUNNING, State.NEEDS_INPUT]
        return self.move(unfinished, State.CANCELLED, request=None, note="")
