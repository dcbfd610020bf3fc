"""The commands that make a chart or a table for print, from a table that `analyze` wrote."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lachesis.errors import InputError

if TYPE_CHECKING:
    import polars as pl

Table = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, help="A result, as CSV or Parquet.")
]
Out = Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write.")]
Zone = Annotated[str | None, typer.Option(help="For times. By default, where the rows lie.")]


def chart(
    table: Table,
    column: str,
    out: Out,
    by: Annotated[str | None, typer.Option(help="For labels: a bar for each of these.")] = None,
    weight: Annotated[str | None, typer.Option(help="For labels: such as duration_s.")] = None,
    timezone: Zone = None,
) -> None:
    """Chart a column of a result, as .svg, .pdf or .png."""
    from lachesis.figures import charts

    _check_suffix(out, ".svg", ".pdf", ".png")
    charts.chart(_read(table), column, by=by, weight=weight, timezone=timezone).savefig(out)
    typer.echo(out)


def tabulate(
    table: Table,
    out: Out,
    columns: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    timezone: Zone = None,
) -> None:
    """Set a result for print, as .tex or as .html, which word processors open."""
    from lachesis.figures import tables

    format = "latex" if _check_suffix(out, ".tex", ".html") == ".tex" else "html"
    text = tables.tabulate(_read(table), format, columns=columns, timezone=timezone)
    out.write_text(text, encoding="utf-8")
    typer.echo(out)


def _check_suffix(path: Path, *suffixes: str) -> str:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The name {path.name} must end in one of {', '.join(suffixes)}.")
    return path.suffix.lower()


def _read(path: Path) -> "pl.DataFrame":
    import polars as pl
    import shapely

    is_csv = _check_suffix(path, ".csv", ".parquet") == ".csv"
    try:
        if not is_csv:
            return pl.read_parquet(path)
        as_text = {"subject": pl.String}  # or 020 would become 20
        table = pl.read_csv(
            path, schema_overrides=as_text, try_parse_dates=True, infer_schema_length=None
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not a table as `lachesis analyze` writes it.") from error
    if "geometry" not in table.columns:
        return table
    lines = shapely.to_wkb(shapely.from_wkt(table["geometry"].to_numpy(), on_invalid="ignore"))
    return table.with_columns(geometry=pl.Series(lines.tolist(), dtype=pl.Binary))
