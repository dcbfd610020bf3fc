"""The commands of whoever looks after a server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lachesis.errors import InputError
from lachesis_web.cli.start_up import load_django


class Role(StrEnum):
    WEB = "web"
    WORKER = "worker"
    TRAINER = "trainer"
    SCHEDULER = "scheduler"
    WATCHER = "watcher"


def serve(
    role: Role,
    host: Annotated[str, typer.Option(help="For web: the address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="For web.")] = 8000,
) -> None:
    """Be one of a server's processes. DATABASE_URL and REDIS_URL say which server."""
    from lachesis_web.home import SetupError
    from lachesis_web.launcher import application

    if not (os.environ.get("DATABASE_URL") and os.environ.get("REDIS_URL")):
        raise SetupError("Set DATABASE_URL and REDIS_URL, or use `lachesis up`.")
    [command] = (each.command for each in application.services(host, port) if each.name == role)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lachesis_web.settings")
    os.umask(0o077)
    os.execv(command[0], command)


def migrate() -> None:
    """Bring the database up to this version. `lachesis up` does so by itself."""
    with _database():
        from django.core.management import call_command

        call_command("migrate", interactive=False)


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip to write.")],
    without_missing: Annotated[
        bool, typer.Option("--without-missing", help="Go on although stored files are lost.")
    ] = False,
) -> None:
    """Save the database and the files as of one moment. The server may be running."""
    from lachesis_web.home import Home

    home = Home.from_environment()
    if not (os.environ.get("DATABASE_URL") or home.database.exists()):
        raise InputError(f"There is no data in {home.path}. Is LACHESIS_HOME right?")
    if file.exists():
        raise InputError(f"{file} exists already. Choose another name.")
    with _database():
        from lachesis_web.backups.saving import back_up

        back_up(file, without_missing=without_missing)
    typer.echo(f"Saved {file}. It holds every track, and is not encrypted.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
) -> None:
    """Fill a new installation from a backup, of this version or an earlier one."""
    with _database():
        from lachesis_web.backups import restoring

        restoring.restore(file)
    typer.echo(f"Restored {file}.")


@contextmanager
def _database() -> Iterator[None]:
    from django.db import connections

    from lachesis_web.home import Home
    from lachesis_web.launcher.launch import database_running

    with database_running(Home.from_environment()):
        load_django()
        try:
            yield
        finally:
            connections.close_all()
