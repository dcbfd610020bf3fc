"""The `lachesis` command. Each command imports what it needs, so that all of them start quickly."""

import sys

import typer

from lachesis.errors import InputError
from lachesis_web.cli import accounts, tracks
from lachesis_web.cli.simulate import simulate
from lachesis_web.cli.up import up

app = typer.Typer(
    help="Turn GPS tracks into stops, places and trips.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    up,
    tracks.inspect,
    tracks.analyze,
    tracks.analyses,
    tracks.export,
    simulate,
    accounts.token,
    accounts.link,
):
    app.command()(command)


def main() -> None:
    try:
        app()
    except InputError as error:
        typer.echo(f"lachesis: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        if not error.filename:
            raise
        typer.echo(f"lachesis: {error.filename}: {error.strerror}.", err=True)
        sys.exit(2)
