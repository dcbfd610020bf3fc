"""The functions at the top of the package."""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from lachesis import loading
from lachesis.analyses.declaration import Kind
from lachesis.analyses.engine import Result, run_plan
from lachesis.analyses.inputs import entered
from lachesis.analyses.plan import Plan
from lachesis.cleaning import Rules
from lachesis.cleaning.flagging import flag_fixes
from lachesis.errors import InputError
from lachesis.io import Answers, Question
from lachesis.io.export import FORMATS, with_stop_ids, write
from lachesis.io.questions import hinting
from lachesis.io.report import LOOKALIKES, LOST, REASONS
from lachesis.io.sensors import channels, given
from lachesis.learning.files import MODEL_FILE
from lachesis.loading import Loaded, Paths
from lachesis.simulate.animals.notebook import generate
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.frames import as_fixes, as_polars, as_table, is_frame
from lachesis.tables.tracks import arrange
from lachesis.wording import counted

__all__ = [
    "InputError",
    "analyze",
    "annotate",
    "export",
    "generate",
    "inspect",
    "read",
    "read_sensors",
]


@hinting(Question.as_keyword)
def read(paths: Paths, *, extras: bool = True, **answers: Any) -> pl.DataFrame:
    """Read files, archives or folders into one table of fixes, in order and without duplicates.

    `timezone`, `crs`, `date_order` and `columns` answer what a file leaves open; without them, such
    a file raises an `InputError` that says what it needs. `extras=False` leaves out your own
    columns, which is faster.
    """
    return _warning_of_losses(loading.load(paths, answers, extras=extras)).tracks


@hinting(Question.as_keyword)
def read_sensors(source: Any, **answers: Any) -> pl.DataFrame:
    """Read accelerometer and gyroscope recordings into one table of samples, in SI units.

    `source` is as for `analyze`. Beside the answers of `read`, a recording may need `started`,
    `up_axis`, `acceleration_unit` or `rotation_unit`.
    """
    return given.sensors(source, answers)


@hinting(Question.as_keyword)
def inspect(paths: Paths, **answers: Any) -> dict[str, Any]:
    """Say how files are read: what they hold, and what is skipped and why."""
    return loading.summarise(paths, answers)


@hinting(Question.as_keyword)
def analyze(
    name: str, fixes: Any, *, inputs: Mapping[str, Any] | None = None, **params: Any
) -> Result:
    """Run an analysis and its prerequisites, and return their tables by name.

    `fixes` is a path, or a polars or pandas table, whose columns are recognised as a file's are.
    It may hold sensors' samples too. Fixes are cleaned first, unless `clean=False`. `params` may
    belong to any step, and `stays="smot"` chooses the stop detector of a later one. They may also
    answer what the files leave open, as in `read`. `inputs` are tables or paths, by name.
    """
    plan, loaded = _given(name, fixes, params, extras=False)
    answers = {key: value for key, value in _answers(params).items() if key != "columns"}
    return run_plan(plan, loaded.tracks, loaded.inputs(entered(inputs or {}, answers)))


@hinting(Question.as_keyword)
def annotate(fixes: Any, *, stops: str = "stays", **params: Any) -> pl.DataFrame:
    """Every fix, with its `flag` from cleaning and the number of its `stop` within its subject.

    `stops` names the detector. `params` are its own and cleaning's.
    """
    plan, loaded = _given(stops, fixes, params, extras=True)
    tracks = loaded.tracks
    if "stays" not in plan.outputs:
        raise InputError(f"{stops} does not find stops.")
    return with_stop_ids(flag_fixes(tracks, plan.params_of(Rules)), run_plan(plan, tracks)["stays"])


def export(table: Any, path: str | PathLike[str], format: str | None = None) -> None:
    """Write fixes or a result. The format follows the path's suffix unless it is given."""
    path, table = Path(path).expanduser(), as_polars(table)
    if (kind := _kind_of(table)) is Kind.FIXES:
        table = _load(table, {}, extras=True).tracks
    by_suffix = (name for name, each in FORMATS.items() if each.suffix == path.suffix.lower())
    write([table], kind, format or next(by_suffix, path.suffix), path, name=path.stem)


def _answers(params: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in params.items() if key in Answers.model_fields}


def _given(
    name: str, fixes: Any, params: Mapping[str, Any], *, extras: bool
) -> tuple[Plan, Loaded]:
    """A `timezone` that the fixes have no need of goes to any step that takes one."""
    answers = _answers(params)
    own = {key: value for key, value in params.items() if key not in answers}
    plan = Plan.build([name], own)  # first, so that a slip does not wait for a long read
    loaded = _load(fixes, answers, extras=extras, sensors=loading.takes_sensors(plan))
    defaults = loading.suited_defaults(plan, loaded)
    if "timezone" in answers and not loaded.took_timezone:
        defaults["timezone"] = answers["timezone"]
    return Plan.build([name], own, defaults) if defaults else plan, loaded


def _load(fixes: Any, answers: Mapping[str, Any], *, extras: bool, sensors: bool = False) -> Loaded:
    if not is_frame(fixes):
        return _warning_of_losses(loading.load(fixes, answers, extras=extras, sensors=sensors))
    header = fixes.collect_schema() if isinstance(fixes, pl.LazyFrame) else fixes.columns
    plain = not (answers.get("columns") or "ax" in channels.named(map(str, header)))
    if plain and (ready := as_fixes(fixes, extras=extras)) is not None:
        return Loaded(arrange(ready))
    return _warning_of_losses(loading.load(as_table(fixes), answers, sensors=sensors), REASONS)


def _warning_of_losses(loaded: Loaded, reasons: Iterable[str] = LOST) -> Loaded:
    """Files are expected to hold failed fixes, but not fixes that cannot be read."""
    report = loaded.report
    if not report.skipped.keys().isdisjoint(reasons):
        left_out = counted(report.rows - report.kept, "row")
        warnings.warn(f"Left out {left_out}. {' '.join(report.notes)}", stacklevel=2)
    elif alike := [note for note in report.notes if note.endswith(LOOKALIKES)]:
        warnings.warn(" ".join(alike), stacklevel=2)
    return loaded


def _kind_of(table: pl.DataFrame) -> Kind:
    schema = table.schema
    if schema == MODEL_FILE:
        return Kind.MODEL
    if REQUIRED.keys() <= schema.keys():
        return Kind.FIXES
    if schema.get("geometry") == pl.Binary:
        return Kind.LINES
    return Kind.POINTS if {"lon", "lat"} <= schema.keys() else Kind.TABLE
