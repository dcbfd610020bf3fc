"""Files into memory, whole, for the command line and notebooks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from pydantic import ValidationError

from lachesis.errors import InputError, ParamError
from lachesis.io import Answers, Reading, Report
from lachesis.io.rows.table import Table
from lachesis.progress import Progress, silent
from lachesis.tables.deployments import check_deployments, deploy, deployed_samples
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.sensors import SAMPLES, SENSORS, arrange_samples
from lachesis.tables.tracks import arrange

if TYPE_CHECKING:
    from lachesis.analyses.plan import Plan

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
_NAMED = pl.col("subject") != pl.col("device")


@dataclass
class Loaded:
    """The distinct fixes and samples in order, given to their subjects by any deployments."""

    tracks: pl.DataFrame
    samples: pl.DataFrame = field(default_factory=SAMPLES.to_frame)
    report: Report = field(default_factory=Report)
    took_timezone: bool = False

    def inputs(self, given: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
        """The further tables of an analysis, with these samples among them.

        One nameless recording and one track of the same time are taken to be of one subject.
        """
        pieces = [
            each for each in (self.samples, given.get(SENSORS)) if each is not None and len(each)
        ]
        if not pieces:
            return dict(given)
        samples = arrange_samples(pl.concat(pieces)) if pieces[1:] else pieces[0]
        sensed, tracked = (table["subject"].unique() for table in (samples, self.tracks))
        nameless = [file.named_after_file for file in self.report.files]
        if len(sensed) == len(tracked) == 1 and (SENSORS in given or sensed[0] in nameless):
            one, other = samples["time"], self.tracks["time"]
            if tracked[0] and one[0] <= other[-1] and other[0] <= one[-1]:
                samples = samples.with_columns(subject=pl.lit(tracked[0], pl.Categorical))
        return {**given, SENSORS: samples}


def load(
    paths: Paths | Table,
    answers: Mapping[str, Any],
    progress: Progress = silent,
    *,
    extras: bool = True,
    sensors: bool = False,
) -> Loaded:
    """With `sensors`, samples are read too, and are enough."""
    pieces: list[pl.DataFrame] = []
    reading = _reading(paths, answers, progress, extras, pieces.append if sensors else None)
    tracks = _tracks(reading)
    if reading.report.samples and not (reading.report.fixes or sensors):
        raise InputError("There are sensor samples here but no fixes. Give the track files too.")
    return Loaded(tracks, _samples(pieces, reading), reading.report, reading.took_timezone)


def takes_sensors(plan: "Plan") -> bool:
    return any(SENSORS in step.takes for step in plan.steps)


def listed(paths: Paths) -> list[Path]:
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    return [Path(path).expanduser() for path in paths]


def suited_defaults(plan: "Plan", loaded: Loaded) -> dict[str, Any]:
    """What a project's settings would say on the server: animals have no home and work."""
    if not any("suggest_roles" in step.analysis.params.model_fields for step in plan.steps):
        return {}
    from lachesis.guesses import likely_kind

    return {"suggest_roles": likely_kind(loaded.tracks, loaded.report) == "people"}


def summarise(
    paths: Paths, answers: Mapping[str, Any], progress: Progress = silent
) -> dict[str, Any]:
    firsts: list[pl.DataFrame] = []

    def note(samples: pl.DataFrame) -> None:
        firsts.append(samples.unique(["subject", "device"]))

    reading = _reading(paths, answers, progress, False, note)
    subjects = _tracks(reading)["subject"]
    sensed = _samples(firsts, reading)["subject"]
    return reading.report.model_dump(mode="json") | {
        "duplicates": reading.report.fixes - len(subjects),
        "subjects": pl.concat([subjects.unique(), sensed]).drop_nulls().n_unique(),
        "undeployed": subjects.null_count(),
    }


def _reading(
    paths: Paths | Table,
    answers: Mapping[str, Any],
    progress: Progress,
    extras: bool,
    take_samples: Callable[[pl.DataFrame], None] | None,
) -> Reading:
    try:
        checked = Answers.model_validate(answers)
    except ValidationError as invalid:
        raise ParamError.explaining(invalid) from None
    sources = paths if isinstance(paths, Table) else listed(paths)
    return Reading(sources, checked, progress=progress, extras=extras, take_samples=take_samples)


def _tracks(reading: Reading) -> pl.DataFrame:
    batches = list(reading)
    if not (reading.report.fixes or reading.report.samples):
        raise InputError("There are deployments here but no fixes. Give the track files too.")
    if reading.deployments.height:
        check_deployments(reading.deployments)
    if not batches:
        return REQUIRED.to_frame()
    fixes = pl.concat(batches, how="diagonal_relaxed")
    del batches  # or they would stay in memory beside their sorted copy
    return arrange(deploy(fixes, reading.deployments, _NAMED))


def _samples(pieces: list[pl.DataFrame], reading: Reading) -> pl.DataFrame:
    if not pieces:
        return SAMPLES.to_frame()
    samples = pl.concat(pieces, how="diagonal", rechunk=False)
    pieces.clear()
    return arrange_samples(deployed_samples(samples, reading.deployments, _NAMED))
