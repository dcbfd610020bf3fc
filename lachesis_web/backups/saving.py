"""Writes a backup while the server runs."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from apps.projects.files import named_files
from lachesis import __version__
from lachesis.errors import InputError
from lachesis.wording import counted
from lachesis_web.backups import FILES, MANIFEST, TABLES, Manifest, listing

ATTEMPTS = 5
# Sessions would sign their holders in to the copy, and checkpoints come and go by the minute.
LEFT_OUT = {"django_session", "runs_checkpoint"}


def back_up(path: Path, *, without_missing: bool = False) -> None:
    """A failure leaves nothing at `path`."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError("This data is from an earlier version. Back it up with that one.")
    migrations = sorted(executor.loader.applied_migrations)
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        if not any(_write(draft, migrations, without_missing) for _ in range(ATTEMPTS)):
            raise InputError("Files kept being deleted while they were copied. Try again.")
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)


def _write(path: Path, migrations: list[tuple[str, str]], without_missing: bool) -> bool:
    """Whether it is whole. It is not if a file was deleted between the snapshot and its copy."""
    long_gone = {name for name in named_files(_models()) if not default_storage.exists(name)}
    # Asked again, since some may just have gone with their rows.
    if (missing := long_gone & named_files(_models())) and not without_missing:
        raise InputError(
            f"The storage lacks {counted(len(missing), 'file')}, such as {min(missing)}. Set "
            "LACHESIS_HOME and LACHESIS_S3_BUCKET as for the server, or add --without-missing."
        )
    with (
        transaction.atomic(),
        connection.cursor() as cursor,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        for name in sorted(named_files(_models()) - long_gone):
            try:
                # Not compressed: most already are, and the sooner they are safe the better.
                with (
                    default_storage.open(name) as file,
                    archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as copy,
                ):
                    shutil.copyfileobj(file, copy)
            except FileNotFoundError:
                return False
        columns = {
            model._meta.db_table: [str(each.column) for each in model._meta.local_concrete_fields]
            for model in _models()
        }
        for table, names in columns.items():
            with archive.open(TABLES + table, "w", force_zip64=True) as copy:
                cursor.copy_expert(f"COPY {listing(table, names)} TO STDOUT BINARY", copy)
        manifest = Manifest(version=__version__, migrations=migrations, columns=columns)
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return True


def _models() -> list[type[Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.db_table not in LEFT_OUT
    ]
