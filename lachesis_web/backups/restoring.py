"""Fills an installation that has no projects from a backup, of this version or an earlier one."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as InflateError  # noqa: N812

from django.apps import apps
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from pydantic import ValidationError

from lachesis.errors import InputError
from lachesis_web.backups import FILES, MANIFEST, TABLES, Manifest, listing


def restore(path: Path) -> None:
    """The database gets all of the backup, or is left as it was."""
    try:
        with ZipFile(path) as archive:
            if MANIFEST not in archive.namelist() or archive.testzip():
                raise BadZipFile
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            with transaction.atomic():
                _clear()
                _restore_tables(archive, manifest)
                _restore_files(archive)
    except (BadZipFile, InflateError, ValidationError):
        raise InputError(f"{path} is not a backup of Lachesis, or is damaged.") from None
    call_command("migrate", interactive=False, verbosity=0)


def _clear() -> None:
    """Remove what a first start has made."""
    present = set(connection.introspection.table_names())
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    with connection.cursor() as cursor:
        if "projects_project" in present:
            cursor.execute("SELECT EXISTS (SELECT FROM projects_project)")
            if cursor.fetchone()[0]:
                raise InputError(
                    "There are projects here already, and restoring would lose them. "
                    "Set LACHESIS_HOME or DATABASE_URL to a new one."
                )
        for table in present & (ours | {"django_migrations"}):
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")


def _restore_tables(archive: ZipFile, manifest: Manifest) -> None:
    connection.prepare_database()
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if not all(migration in graph.nodes for migration in manifest.migrations):
        raise InputError(f"A later Lachesis, {manifest.version}, made this backup. Upgrade first.")
    # The last of each app: an earlier one among the targets would mean going back to it.
    last = dict(sorted(manifest.migrations))
    state = executor.migrate(list(last.items()))
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for table, columns in manifest.columns.items():
            with archive.open(TABLES + table) as rows:
                cursor.copy_expert(
                    f"COPY {listing(table, columns)} FROM STDIN BINARY", rows, 1 << 20
                )
        models = state.apps.get_models(include_auto_created=True)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; ANALYZE")


def _restore_files(archive: ZipFile) -> None:
    for entry in archive.infolist():
        if (name := entry.filename.removeprefix(FILES)) != entry.filename:
            default_storage.delete(name)  # from an attempt that was cut short
            with archive.open(entry) as file:
                default_storage.save(name, File(file))
