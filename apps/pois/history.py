"""Making changes and undoing them. Each is a few statements, whatever its number of entries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import connection, models, transaction

from apps.pois.models import LIVE, Change, Entry
from apps.projects.models import Project, User
from apps.projects.rest import Conflict

# With fewer new rows than this, the planner's statistics can wait for autovacuum.
MANY_ROWS = 5_000


@contextmanager
def changing(project: Project, author: User | None, model: type[Entry]) -> Iterator[Change]:
    """One step of history. Set its `summary` and `count`: one that counts nothing is not kept."""
    with transaction.atomic():
        project.revise()  # First, since it also makes two people's changes take turns.
        change = Change.objects.create(project=project, author=author, collection=model.collection)
        yield change
        if not change.count:
            transaction.set_rollback(True)
            return
        change.save()
        if change.count >= MANY_ROWS:
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE {model._meta.db_table}")


def live(model: type[Entry], project: Project) -> models.QuerySet[Any]:
    return model._default_manager.filter(LIVE, model.own_rows, project=project)


def stamp(change: Change) -> dict[str, Any]:
    """The fields of a row that this change writes."""
    return {"project": change.project, "added": change, "version": change}


def remove(change: Change, entries: models.QuerySet[Any]) -> int:
    return entries.update(removed=change)


def edit(change: Change, entries: models.QuerySet[Any], values: Mapping[str, Any]) -> int:
    remove(change, entries if values else entries.none())
    return _copy(change, change, {**values, "version": change})


def undo(target: Change, author: User) -> Change:
    """Put back what a change found. Undoing an undo redoes."""
    project, model = target.project, target.model
    with changing(project, author, model) as change:
        target.refresh_from_db()
        if target.undone:
            raise Conflict("This has been undone already.")
        if overtaken := _changed_since(target):
            raise Conflict(
                f"This cannot be undone: {model.counted(overtaken)} in it changed again later. "
                "Undo the later changes first."
            )
        written = model._default_manager.filter(added=target).values("id")
        remove(change, live(model, project).filter(id__in=written))
        _copy(target, change, {})

        step, undone = target, True
        while True:
            Change.objects.filter(pk=step.pk).update(undone=undone)
            if not step.undoes:
                break
            step, undone = step.undoes, not undone
        change.summary = f"{'Undid' if undone else 'Redid'}: {step.summary}"
        change.undoes, change.count = target, target.count
    return change


def differences(change: Change, most: int) -> list[tuple[Entry | None, Entry | None]]:
    """Some of a change's entries, as they were before it and after it."""
    rows = change.model._default_manager.select_related("version__author", "added")
    touched = rows.filter(models.Q(added=change) | models.Q(removed=change))
    ids = list(dict.fromkeys(touched.values_list("id", flat=True)[: 2 * most]))[:most]
    found = touched.filter(project=change.project, id__in=ids)
    sides = {(row.id, row.added_id == change.pk): row for row in found}
    return [(sides.get((each, False)), sides.get((each, True))) for each in ids]


def _copy(remover: Change, change: Change, values: Mapping[str, Any]) -> int:
    """Add again the rows that `remover` removed, with some values replaced."""
    meta = change.model._meta
    values = {**values, "added": change, "removed": None}
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns = {field.name: connection.ops.quote_name(str(field.column)) for field in fields}
    sources = ["%s" if name in values else column for name, column in columns.items()]
    given = [
        field.get_db_prep_save(getattr(values[field.name], "pk", values[field.name]), connection)
        for field in fields
        if field.name in values
    ]
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {meta.db_table} ({", ".join(columns.values())})
            SELECT {", ".join(sources)} FROM {meta.db_table} WHERE removed_id = %s ORDER BY row""",
            [*given, remover.pk],
        )
        return int(cursor.rowcount)


def _changed_since(change: Change) -> int:
    """How many entries are not as the change left them. One that it made may since have gone."""
    table = change.model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT count(*) FROM (
                SELECT id, bool_or(removed_id = %(change)s) AS existed,
                    max(version_id) FILTER (WHERE added_id = %(change)s) AS left_as
                FROM {table} WHERE %(change)s IN (added_id, removed_id) GROUP BY id
            ) AS touched LEFT JOIN {table} AS now
                ON now.id = touched.id AND now.project_id = %(project)s AND now.removed_id IS NULL
            WHERE now.version_id IS DISTINCT FROM left_as AND (existed OR now.id IS NOT NULL)""",
            {"change": change.pk, "project": change.project_id},
        )
        return int(cursor.fetchone()[0])
