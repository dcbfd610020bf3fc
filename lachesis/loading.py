"""Files into memory, whole, for the command line and notebooks."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from pydantic import ValidationError

from lachesis.deployments import check_deployments, deploy
from lachesis.errors import InputError, ParamError
from lachesis.io import Answers, Reading, Report
from lachesis.io.tables.table import Table
from lachesis.progress import Progress, silent
from lachesis.tracks import arrange

if TYPE_CHECKING:
    from lachesis.analyses.plan import Plan

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def reading(
    paths: Paths | Table,
    answers: Mapping[str, Any],
    progress: Progress = silent,
    *,
    extras: bool = True,
) -> Reading:
    try:
        checked = Answers.model_validate(answers)
    except ValidationError as invalid:
        raise ParamError.explaining(invalid) from None
    sources = paths if isinstance(paths, Table) else listed(paths)
    return Reading(sources, checked, progress=progress, extras=extras)


def listed(paths: Paths) -> list[Path]:
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    return [Path(path).expanduser() for path in paths]


def tracks(reading: Reading) -> pl.DataFrame:
    """The distinct fixes in order, given to their subjects by any deployments read with them."""
    batches = list(reading)
    if not reading.report.fixes:
        raise InputError("There are deployments here but no fixes. Give the track files too.")
    fixes = pl.concat(batches, how="diagonal_relaxed")
    del batches  # or they would stay in memory beside their sorted copy
    if reading.deployments.height:
        check_deployments(reading.deployments)
        fixes = deploy(fixes, reading.deployments, pl.col("subject") != pl.col("device"))
    return arrange(fixes)


def suited_defaults(plan: "Plan", tracks: pl.DataFrame, report: Report) -> dict[str, Any]:
    """What a project's settings would say on the server: animals have no home and work."""
    if not any("suggest_roles" in step.analysis.params.model_fields for step in plan.steps):
        return {}
    from lachesis.guesses import likely_kind

    return {"suggest_roles": likely_kind(tracks, report) == "people"}


def summarise(reading: Reading) -> dict[str, Any]:
    subjects = tracks(reading)["subject"]
    return reading.report.model_dump(mode="json") | {
        "duplicates": reading.report.fixes - len(subjects),
        "subjects": subjects.drop_nulls().n_unique(),
        "undeployed": subjects.null_count(),
    }
