import uuid
from typing import TYPE_CHECKING

from django.db import models

from apps.jobs.models import Job, Lane, State
from apps.jobs.text import StorableJSON
from apps.projects.models import Project
from apps.tracks.models import Subject
from apps.tracks.signals import wanting_fixes

if TYPE_CHECKING:
    from lachesis.analyses.plan import Plan


class Part(models.Model):
    """What one step gave for one subject, or for the project. Never changed, and shared by runs."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="parts")
    # A digest of all that decides its content.
    key = models.CharField(max_length=64)
    analysis = models.CharField(max_length=64)
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="parts")
    # Rows of the parameters that were chosen from the data.
    resolved = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_part_per_key")]

    def __str__(self) -> str:
        return f"{self.analysis} {self.key[:8]}"


class PartTable(models.Model):
    """An output with no place on the map. In the database, so that it commits with its part."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="tables")
    output = models.TextField()
    parquet = models.BinaryField()

    def __str__(self) -> str:
        return self.output


def sent_model_path(run: "Run", _name: str) -> str:
    return f"{run.project_id}/models/{run.pk}"


class Run(Job):
    """A request for analyses, and the parts that answer it."""

    work = "apps.runs.computing.compute_run"
    route = "runs-detail"

    targets = models.JSONField()  # the analyses asked for; the rest of `steps` are prerequisites
    params = models.JSONField(encoder=StorableJSON)  # as they were asked for
    steps = models.JSONField()
    # Made to keep the workspace current. The next such run replaces it.
    automatic = models.BooleanField(default=False)
    # The project's revision when it ran.
    revision = models.PositiveIntegerField()
    parts = models.ManyToManyField(Part, related_name="runs")
    # An earlier run, whose model this one applies instead of training its own.
    model = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="+", db_constraint=False
    )
    # Or a model that was sent with it. Once it is done, one of its parts holds that.
    sent_model = models.FileField(upload_to=sent_model_path, max_length=200, blank=True)
    subjects = models.JSONField(default=dict)  # the revision of each in it or its model, by id
    # A digest of what then decided whose fixes were whose.
    deployed = models.CharField(max_length=64, blank=True)
    # An upload that it may have read was withdrawn, and later ones may hold the same fixes.
    outlasted_upload = models.BooleanField(default=False)
    losses = models.JSONField(default=list, encoder=StorableJSON)
    reused_parts = models.PositiveIntegerField(default=0)
    # Its results were removed, because fixes or subjects that they came from were.
    expired = models.BooleanField(default=False)

    def get_ready(self) -> None:
        # Not again for training, which could then never resume: its inputs would have changed.
        if self.lane == Lane.PROJECT:
            wanting_fixes.send(Project, project=self.project)

    @property
    def plan(self) -> "Plan":
        """Its steps, less those of any analysis that has since been taken off the server."""
        # Imported late, so that polars is not loaded before the workers fork.
        from lachesis.analyses import registry
        from lachesis.analyses.plan import Plan

        installed = registry.analyses()
        return Plan.from_json([step for step in self.steps if step["analysis"] in installed])

    @property
    def has_results(self) -> bool:
        return self.state == State.DONE and not self.expired


def checkpoint_path(checkpoint: "Checkpoint", _name: str) -> str:
    return f"{checkpoint.run.project_id}/checkpoints/{uuid.uuid4()}"


class Checkpoint(models.Model):
    """The latest state of one of the trainings in a step."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="checkpoints")
    key = models.CharField(max_length=64)  # of the part being made
    number = models.PositiveIntegerField()
    file = models.FileField(upload_to=checkpoint_path)

    def __str__(self) -> str:
        return f"Checkpoint {self.number} of {self.run}"
