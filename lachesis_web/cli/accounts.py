"""The commands that let someone in. Whoever can run them owns the server's data already."""

import os
from typing import Annotated

import typer

Username = Annotated[str, typer.Argument(metavar="USER")]
Create = Annotated[bool, typer.Option("--create", help="Make the user if there is none.")]


def token(username: Username, create: Create = False) -> None:
    """Print a new API token."""
    _load_django()
    from apps.projects.accounts import find_user, issue_token

    typer.echo(issue_token(find_user(username, create=create)).token)


def link(username: Username, create: Create = False) -> None:
    """Print a link that signs a user in once."""
    _load_django()
    from apps.projects.accounts import find_user, sign_in_path
    from lachesis_web.home import Home

    lock = Home.from_environment().run / "launcher.lock"
    address = lock.read_text().strip() if lock.exists() else ""
    typer.echo(address + sign_in_path(find_user(username, create=create)))


def _load_django() -> None:
    import django

    from lachesis_web.home import Home
    from lachesis_web.launcher.stores import require_running

    require_running(Home.from_environment())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lachesis_web.settings")
    django.setup()
