"""What people enter about places and travel. Rows are never changed, so all can be undone."""

import uuid
from typing import Any, ClassVar, Self

from django.contrib.gis.db import models
from django.contrib.postgres.indexes import GistIndex

from apps.jobs.models import Job
from apps.jobs.text import StorableJSON
from apps.projects.models import Project, User
from apps.tracks.models import Subject

LIVE = models.Q(removed=None)


class Change(models.Model):
    """One step of a project's history, however many entries it touched."""

    class Collection(models.TextChoices):
        POIS = "pois"
        CATEGORIES = "categories"
        CHECKS = "checks"
        LABELS = "labels"

    number = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    collection = models.CharField(max_length=16, choices=Collection)
    summary = models.TextField()
    count = models.PositiveIntegerField(default=0)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    undoes = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+")
    undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return self.summary

    @property
    def model(self) -> type["Entry"]:
        return ENTRIES[self.collection]


class EntryQuerySet(models.QuerySet[Any]):
    def live(self) -> Self:
        return self.filter(LIVE, self.model.own_rows)


def _change(**options: Any) -> Any:
    # Entries are written in bulk, so their keys are not checked row by row.
    return models.ForeignKey(
        Change, models.DO_NOTHING, related_name="+", db_constraint=False, **options
    )


class Entry(models.Model):
    """An entry as it stood between the changes that `added` and `removed` this row."""

    collection: ClassVar[Change.Collection]
    nouns: ClassVar[tuple[str, str]]
    # Where two collections share a table.
    own_rows: ClassVar[models.Q] = models.Q()

    row = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid.uuid4, editable=False)
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="+", db_constraint=False, db_index=False
    )
    added = _change()
    removed = _change(null=True)
    # The change that wrote this content. An undo adds a row, but brings back an old version.
    version = _change(db_index=False)

    objects = EntryQuerySet.as_manager()

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["project", "id"], name="%(class)s_rows")]

    @classmethod
    def counted(cls, count: int) -> str:
        return f"{count:,} {cls.nouns[count != 1]}"


class Poi(Entry):
    collection, nouns = Change.Collection.POIS, ("POI", "POIs")

    name = models.TextField(blank=True)
    category = models.TextField()
    geometry = models.GeometryField(spatial_index=False)
    season = models.TextField(blank=True)
    hours = models.TextField(blank=True)
    valid_from = models.DateField(null=True, blank=True)
    valid_until = models.DateField(null=True, blank=True)
    # Made by labelling a site, so the stops inside it take its activity whatever a model says.
    confirmed = models.BooleanField(db_default=False, default=False, editable=False)
    # A digest of what was imported. It outlasts edits, so a later file does not bring it twice.
    origin = models.UUIDField(null=True, editable=False)

    class Meta(Entry.Meta):
        indexes = [
            *Entry.Meta.indexes,
            GistIndex(fields=["geometry"], condition=LIVE, name="live_pois"),
        ]

    def __str__(self) -> str:
        return self.name or f"an unnamed {self.category}"


class Category(Entry):
    """A project's own activity for a category, which overrules the starter sets."""

    collection, nouns = Change.Collection.CATEGORIES, ("category", "categories")

    category = models.TextField()
    activity = models.TextField()

    def __str__(self) -> str:
        return self.category


class Check(Entry):
    """A person's label: what a subject did at a time or in an interval. It beats every model."""

    class Kind(models.TextChoices):
        ACTIVITY = "activity"
        MODE = "mode"
        EVENT = "event"
        ROLE = "role"

    collection, nouns = Change.Collection.CHECKS, ("check", "checks")
    own_rows = models.Q(kind=Kind.ACTIVITY)

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="checks")
    time = models.DateTimeField()
    end = models.DateTimeField(null=True, blank=True)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.ACTIVITY)
    value = models.TextField()
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"a check of {self.subject} ({self.value})"


class Label(Check):
    """A check of how a subject travelled, which always has an end."""

    collection, nouns = Change.Collection.LABELS, ("label", "labels")
    own_rows = ~Check.own_rows

    class Meta:
        proxy = True

    def __str__(self) -> str:
        return f"a label of {self.subject} ({self.value.replace('_', ' ')})"


ENTRIES: dict[str, type[Entry]] = {
    model.collection: model for model in (Poi, Category, Check, Label)
}


def import_path(job: "Import", _name: str) -> str:
    return f"{job.project_id}/imports/{job.pk}"


class Import(Job):
    """A file, kept until it has been read, and the job that reads it. `title` is its name."""

    file = models.FileField(upload_to=import_path)
    sha256 = models.CharField(max_length=64, blank=True)
    answers = models.JSONField(null=True)  # None until somebody has given any
    report = models.JSONField(null=True, encoder=StorableJSON)
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True
        ordering = ["-created"]


class PoiImport(Import):
    work = "apps.pois.importing.pois.import_pois"
    route = "poi-imports-detail"


class CheckImport(Import):
    work = "apps.pois.importing.checks.import_checks"
    route = "check-imports-detail"
