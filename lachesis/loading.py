"""Files into memory, whole, for the command line and notebooks."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from lachesis.deployments import check_deployments, deploy
from lachesis.errors import InputError, ParamError
from lachesis.io import Answers, Reading
from lachesis.progress import Progress, silent
from lachesis.tracks import arrange

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def reading(
    paths: Paths, answers: Mapping[str, Any], progress: Progress = silent, *, extras: bool = True
) -> Reading:
    try:
        checked = Answers.model_validate(answers)
    except ValidationError as invalid:
        raise ParamError.explaining(invalid) from None
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    return Reading([Path(path) for path in paths], checked, progress=progress, extras=extras)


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


def summarise(reading: Reading) -> dict[str, Any]:
    subjects = tracks(reading)["subject"]
    return reading.report.model_dump(mode="json") | {
        "duplicates": reading.report.fixes - len(subjects),
        "subjects": subjects.drop_nulls().n_unique(),
        "undeployed": subjects.null_count(),
    }
