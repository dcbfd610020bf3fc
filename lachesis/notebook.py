"""The functions at the top of the package: read, inspect, analyze and export."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.analyses.engine import Result, run_plan
from lachesis.analyses.inputs import READERS, input_schema
from lachesis.analyses.plan import Plan
from lachesis.deployments import check_deployments, deploy
from lachesis.errors import InputError
from lachesis.frames import as_fixes
from lachesis.tracks import arrange

if TYPE_CHECKING:
    from lachesis.io import Reading

__all__ = ["InputError", "analyze", "export", "inspect", "read"]

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def read(paths: Paths, *, extras: bool = True, **answers: Any) -> pl.DataFrame:
    """Read files, archives or folders into one table of fixes, in order and without duplicates.

    `timezone`, `crs`, `date_order` and `columns` answer what a file leaves open; without them, such
    a file raises an `InputError` that says what it needs. `extras=False` leaves out your own
    columns, which is faster.
    """
    return arrange(gather(_reading(paths, answers, extras=extras)))


def inspect(paths: Paths, **answers: Any) -> dict[str, Any]:
    """Say how files are read: what they hold, and what is skipped and why."""
    return summary(_reading(paths, answers, extras=False))


def analyze(
    name: str, fixes: Any, *, inputs: Mapping[str, Any] | None = None, **params: Any
) -> Result:
    """Run an analysis and its prerequisites, and return their tables by name.

    `fixes` is a path, or a polars or pandas table with `subject`, `time`, `lon` and `lat`. They are
    cleaned first, unless `clean=False`. `params` may belong to any step, and `stays="smot"` chooses
    the stop detector of a later one. `inputs` are tables or paths, by name.
    """
    plan = Plan.build([name], params)
    is_table = hasattr(fixes, "columns")
    tracks = arrange(as_fixes(fixes)) if is_table else read(fixes, extras=False)
    return run_plan(plan, deployed(tracks), entered(inputs or {}))


def export(table: pl.DataFrame, path: str | PathLike[str], format: str | None = None) -> None:
    """Write fixes or a result. The format follows the path's suffix unless it is given."""
    from lachesis.io.export import FORMATS, write

    path = Path(path)
    by_suffix = (name for name, each in FORMATS.items() if each.suffix == path.suffix.lower())
    format = format or next(by_suffix, path.suffix)
    write([table], _kind_of(table), format, path, name=path.stem)


def gather(reading: "Reading") -> pl.DataFrame:
    """All the fixes of a reading, given to their subjects by the deployments read with them."""
    batches = list(reading)
    if not reading.report.fixes:
        raise InputError("There are deployments here but no fixes. Give the track files too.")
    check_deployments(reading.deployments)
    fixes = pl.concat(batches, how="diagonal_relaxed")
    return deploy(fixes, reading.deployments, pl.col("subject") != pl.col("device"))


def summary(reading: "Reading") -> dict[str, Any]:
    fixes = gather(reading)
    distinct = arrange(fixes)
    return reading.report.model_dump(mode="json") | {
        "duplicates": fixes.height - distinct.height,
        "subjects": distinct["subject"].drop_nulls().n_unique(),
        "undeployed": distinct["subject"].null_count(),
    }


def deployed(tracks: pl.DataFrame) -> pl.DataFrame:
    return tracks.drop_nulls("subject") if tracks["subject"].has_nulls() else tracks


def entered(inputs: Mapping[str, Any]) -> dict[str, pl.DataFrame]:
    schemas = {name: input_schema(name) for name in inputs}
    return {
        name: READERS[name](Path(given))
        if isinstance(given, str | PathLike)
        else pl.DataFrame(given).select(schemas[name].names()).cast(schemas[name])
        for name, given in inputs.items()
    }


def _reading(paths: Paths, answers: Mapping[str, Any], *, extras: bool) -> "Reading":
    from lachesis.io import Answers, Reading

    paths = [paths] if isinstance(paths, str | PathLike) else paths
    return Reading([Path(path) for path in paths], Answers(**answers), extras=extras)


def _kind_of(table: pl.DataFrame) -> Kind:
    columns = set(table.columns)
    if "geometry" in columns:
        return Kind.LINES
    if {"lon", "lat"} <= columns:
        return Kind.FIXES if {"subject", "time"} <= columns else Kind.POINTS
    return Kind.TABLE
