"""The commands that let someone in. Whoever can run them owns the server's data already."""

from typing import Annotated

import typer

from lachesis_web.cli.start_up import load_django

Username = Annotated[str, typer.Argument(metavar="USER")]
Create = Annotated[bool, typer.Option("--create", help="Make the user if there is none.")]


def token(username: Username, create: Create = False) -> None:
    """Print a new API token."""
    load_django()
    from apps.projects.accounts import find_user, issue_token

    typer.echo(issue_token(find_user(username, create=create)).token)


def link(
    username: Username,
    create: Create = False,
    reset: Annotated[bool, typer.Option("--reset", help="Lead to choosing a password.")] = False,
) -> None:
    """Print a link that signs a user in once."""
    load_django()
    from django.conf import settings

    from apps.projects.accounts import find_user, reset_path, sign_in_path
    from lachesis_web.home import Home

    lock = Home.from_environment().run / "launcher.lock"
    address = settings.PUBLIC_URL or (lock.read_text().strip() if lock.exists() else "")
    user = find_user(username, create=create)
    typer.echo(address + (reset_path if reset else sign_in_path)(user))
