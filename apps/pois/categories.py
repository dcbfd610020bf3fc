"""The table that maps categories to activities."""

import uuid
from collections.abc import Mapping

import polars as pl
from django.db.models import Count

from apps.pois import history
from apps.pois.models import Category, Change, Poi
from apps.pois.tables import category_table
from apps.projects.models import Project, User
from lachesis.activities.starters import activities_of, plain, starter


def spelled(words: list[str]) -> list[str]:
    """Words in the spelling by which categories are compared, and activities are given."""
    return pl.select(plain(pl.lit(pl.Series(words, dtype=pl.String)))).to_series().to_list()


def listed(project: Project, starter_set: str | None = None) -> pl.DataFrame:
    """The categories that have POIs or a row of their own, and perhaps those of a starter set."""
    own, category = category_table(project), pl.col("category")
    used = history.live(Poi, project).values_list("category").annotate(Count("row"))
    counts = pl.DataFrame(list(used), {"category": pl.String, "pois": pl.Int64}, orient="row")
    others = [own, starter(starter_set)] if starter_set else [own]
    unused = pl.concat(others).filter(~category.is_in(spelled(counts["category"].to_list())))
    rows = pl.concat([counts, unused.select(category.unique(), pois=pl.lit(0, pl.Int64))])
    rows = rows.with_columns(activities_of(rows["category"], own))
    return rows.with_columns(
        origin=pl.when(plain(category).is_in(own["category"].to_list()))
        .then(pl.lit("project"))
        .when(plain(category) != pl.col("activity"))
        .then(pl.lit("starter"))
        .otherwise(pl.lit("itself")),
    ).sort("pois", "category", descending=[True, False])


def assign(project: Project, author: User, activities: Mapping[str, str]) -> Change:
    """Set categories' activities. A blank one gives the category back to the starter sets."""
    wanted = dict(zip(spelled([*activities]), spelled([*activities.values()]), strict=True))
    with history.changing(project, author, Category) as change:
        own = history.live(Category, project)
        now = dict(own.values_list("category", "activity"))
        wanted = {name: new for name, new in wanted.items() if name and new != now.get(name, "")}
        history.remove(change, own.filter(category__in=wanted))
        Category.objects.bulk_create(
            Category(
                **history.stamp(change),
                id=uuid.uuid5(project.pk, name),
                category=name,
                activity=activity,
            )
            for name, activity in wanted.items()
            if activity
        )
        change.count = len(wanted)
        change.summary = f"Set the activity of {Category.counted(change.count)}"
        if change.count == 1:
            ((name, activity),) = wanted.items()
            change.summary = f"Mapped {name} to {activity or 'its default activity'}"
    return change
