"""The `lachesis` command. Each command imports what it needs, so that all of them start quickly."""

import sys
from typing import Annotated

import typer

from lachesis import __version__
from lachesis.errors import InputError
from lachesis_web.cli import accounts, figures, server, tracks
from lachesis_web.cli.simulate import simulate
from lachesis_web.cli.start_up import tune_process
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
    figures.chart,
    figures.tabulate,
    simulate,
    accounts.token,
    accounts.link,
    server.backup,
    server.restore,
    server.serve,
    server.migrate,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"lachesis {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _explained(error: InputError) -> str:
    from lachesis.io import NeedsInput

    if not isinstance(error, NeedsInput):
        return str(error)
    asked = (f"\n  {each.text}\n    {each.as_option()}" for each in error.request.questions)
    return f"{error.request.file}:{''.join(asked)}"


def main() -> None:
    tune_process()
    try:
        app()
    except InputError as error:
        typer.echo(f"lachesis: {_explained(error)}", err=True)
        sys.exit(2)
    except OSError as error:
        if not error.filename:
            raise
        typer.echo(f"lachesis: {error.filename}: {error.strerror}.", err=True)
        sys.exit(2)
