"""The trajectory generator's command."""

from pathlib import Path
from typing import Annotated

import typer

from lachesis_web.cli import options
from lachesis_web.cli.options import Columns, Crs, DateOrder, Timezone

SETTINGS = "preset (bear, deer or puma), subjects, days, interval_s, noise_m, lon, lat, start, name"


def simulate(
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write.")],
    like: Annotated[
        Path | None, typer.Option(metavar="PATH", exists=True, help="A real track to fit to.")
    ] = None,
    subject: Annotated[str | None, typer.Option(help="Whose, if it holds several.")] = None,
    pois: Annotated[
        Path | None,
        typer.Option(metavar="PATH", exists=True, help="Places to visit. Random if not given."),
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help=f"{SETTINGS} or seed.")
    ] = None,
    format: Annotated[str | None, typer.Option(help="If the suffix does not say.")] = None,
    timezone: Timezone = None,
    crs: Crs = None,
    date_order: DateOrder = None,
    columns: Columns = None,
) -> None:
    """Generate animal tracks in which every fix is labelled as stop or move."""
    from lachesis import notebook
    from lachesis.simulate.animals.settings import Settings

    asked = Settings.checked(options.pairs("--set", settings))
    answers = options.answers(timezone, crs, date_order, columns)
    real = notebook.read(like, extras=False, **answers) if like else None
    fixes = notebook.generate(real, subject=subject, pois=pois, **dict(asked))["fixes"]
    notebook.export(fixes, out, format)
    typer.echo(f"{out}: {fixes.height:,} simulated fixes")
