"""`lachesis up`."""

from typing import Annotated

import typer


def up(
    port: Annotated[
        int | None,
        typer.Option(
            min=1, max=65535, help="The port to serve on.", show_default="8000 or the next free"
        ),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Open on a simulated project.")] = False,
) -> None:
    """Start the database, the workers and the web server, and print a sign-in link."""
    from lachesis_web.home import Home, SetupError
    from lachesis_web.launcher.launch import launch

    try:
        launch(Home.from_environment(), port, demo, say=typer.echo)
    except SetupError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
