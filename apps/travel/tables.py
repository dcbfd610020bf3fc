"""People's labels as the tables that analyses take."""

from collections.abc import Iterable
from functools import partial

import polars as pl
from django.db.models import Case, F, OuterRef, QuerySet, Subquery, When

from apps.pois.checks import interval_of
from apps.pois.history import live
from apps.pois.models import Label
from apps.projects.models import Project
from lachesis.tables.labels import LABELS


def oldest_first(project: Project, kind: str) -> QuerySet[Label]:
    """By when they were written, so that one brought back by an undo takes its old place."""
    written = Label.objects.filter(project=project, id=OuterRef("id"), added=OuterRef("version"))
    place = Case(When(added=F("version"), then="row"), default=Subquery(written.values("row")[:1]))
    return live(Label, project).filter(kind=kind).order_by("version_id", place)


def last_of_each(labels: Iterable[Label]) -> list[Label]:
    """One for each interval, where the last of them stood, since later labels overrule."""
    last = {interval_of(label): (place, label) for place, label in enumerate(labels)}
    return [label for _, label in sorted(last.values())]


def label_table(kind: str, project: Project) -> pl.DataFrame:
    rows = oldest_first(project, kind).values_list("subject_id", "time", "end", "value")
    return pl.DataFrame([(str(subject), *rest) for subject, *rest in rows], LABELS, orient="row")


mode_labels = partial(label_table, Label.Kind.MODE)
event_labels = partial(label_table, Label.Kind.EVENT)
role_labels = partial(label_table, Label.Kind.ROLE)
