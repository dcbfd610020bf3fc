"""The functions at the top of the package."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from lachesis import loading
from lachesis.analyses.declaration import Kind
from lachesis.analyses.engine import Result, run_plan
from lachesis.analyses.inputs import entered
from lachesis.analyses.plan import Plan
from lachesis.cleaning import Rules, flag_fixes
from lachesis.errors import InputError
from lachesis.frames import as_fixes
from lachesis.io.export import FORMATS, with_stop_ids, write
from lachesis.loading import Paths
from lachesis.simulate.notebook import generate
from lachesis.tracks import arrange

__all__ = ["InputError", "analyze", "annotate", "export", "generate", "inspect", "read"]


def read(paths: Paths, *, extras: bool = True, **answers: Any) -> pl.DataFrame:
    """Read files, archives or folders into one table of fixes, in order and without duplicates.

    `timezone`, `crs`, `date_order` and `columns` answer what a file leaves open; without them, such
    a file raises an `InputError` that says what it needs. `extras=False` leaves out your own
    columns, which is faster.
    """
    return loading.tracks(loading.reading(paths, answers, extras=extras))


def inspect(paths: Paths, **answers: Any) -> dict[str, Any]:
    """Say how files are read: what they hold, and what is skipped and why."""
    return loading.summarise(loading.reading(paths, answers, extras=False))


def analyze(
    name: str, fixes: Any, *, inputs: Mapping[str, Any] | None = None, **params: Any
) -> Result:
    """Run an analysis and its prerequisites, and return their tables by name.

    `fixes` is a path, or a polars or pandas table with `subject`, `time`, `lon` and `lat`. They are
    cleaned first, unless `clean=False`. `params` may belong to any step, and `stays="smot"` chooses
    the stop detector of a later one. `inputs` are tables or paths, by name.
    """
    plan = Plan.build([name], params)
    return run_plan(plan, _tracks(fixes, extras=False), entered(inputs or {}))


def annotate(fixes: Any, *, stops: str = "stays", **params: Any) -> pl.DataFrame:
    """Every fix, with its `flag` from cleaning and the number of its `stop` within its subject.

    `stops` names the detector. `params` are its own and cleaning's.
    """
    plan = Plan.build([stops], params)
    if "stays" not in plan.outputs:
        raise InputError(f"{stops} does not find stops.")
    tracks = _tracks(fixes, extras=True)
    return with_stop_ids(flag_fixes(tracks, plan.params_of(Rules)), run_plan(plan, tracks)["stays"])


def export(table: pl.DataFrame, path: str | PathLike[str], format: str | None = None) -> None:
    """Write fixes or a result. The format follows the path's suffix unless it is given."""
    path = Path(path)
    by_suffix = (name for name, each in FORMATS.items() if each.suffix == path.suffix.lower())
    write([table], _kind_of(table), format or next(by_suffix, path.suffix), path, name=path.stem)


def _tracks(fixes: Any, *, extras: bool) -> pl.DataFrame:
    return arrange(as_fixes(fixes)) if hasattr(fixes, "columns") else read(fixes, extras=extras)


def _kind_of(table: pl.DataFrame) -> Kind:
    columns = set(table.columns)
    if "geometry" in columns:
        return Kind.LINES
    if {"lon", "lat"} <= columns:
        return Kind.FIXES if {"subject", "time"} <= columns else Kind.POINTS
    return Kind.TABLE
