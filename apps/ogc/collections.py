"""What a project offers as collections. Each is read as a few large pieces, in a fixed order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

import polars as pl

from apps.pois.tables import poi_table
from apps.projects.models import Project
from apps.runs.downloads import flagged_fixes
from apps.runs.history import latest_of, latest_with_stops
from apps.runs.models import Run
from apps.runs.results import read_output, subject_names, with_names
from apps.runs.tables import table_of
from apps.tracks.store import FixStore
from lachesis.analyses.declaration import Kind

# The ids of the subjects that a client asked for, or None for all.
Subjects = tuple[UUID, ...] | None


@dataclass(frozen=True)
class Collection:
    title: str
    kind: Kind
    # Takes a project, subjects and the number of a piece. It gives None past the last.
    piece: Callable[[Project, Subjects, int], pl.DataFrame | None]


def _fixes(project: Project, subjects: Subjects, number: int) -> pl.DataFrame | None:
    batches = _batches(project, project.revision, subjects)
    if number >= len(batches):
        return None
    names = tuple(subject_names(project).values())
    return _flagged(project, (project.revision, names), latest_with_stops(project), batches[number])


@lru_cache(maxsize=8)
def _batches(project: Project, _revision: int, subjects: Subjects) -> list[tuple[Any, ...]]:
    if subjects is None:  # None among them stands for the undeployed fixes.
        located = project.subjects.located().values_list("pk", flat=True)
        return list(map(tuple, FixStore(project).batches([*located, None])))
    return list(map(tuple, FixStore(project).batches(subjects)))


# Kept while a client pages through it.
@lru_cache(maxsize=1)
def _flagged(
    project: Project, _state: object, run: Run | None, subjects: tuple[Any, ...]
) -> pl.DataFrame:
    return pl.concat(flagged_fixes(project, run, subjects), how="diagonal_relaxed")


def _output(name: str, project: Project, subjects: Subjects, number: int) -> pl.DataFrame | None:
    run = latest_with_stops(project) if name == "stays" else latest_of(project, name)
    if number or not (run and run.has_results):
        return None
    table = table_of(run, name) if subjects is None else read_output(run, name, subjects)
    return with_names(table, subject_names(project))


def _pois(project: Project, subjects: Subjects, number: int) -> pl.DataFrame | None:
    return None if number else poi_table(project)


COLLECTIONS = {
    "fixes": Collection("Fixes, with flags and stops", Kind.FIXES, _fixes),
    "stays": Collection("Stays", Kind.STAYS, partial(_output, "stays")),
    "destinations": Collection("Destinations", Kind.DESTINATIONS, partial(_output, "destinations")),
    "trips": Collection("Trips", Kind.TRIPS, partial(_output, "trips")),
    "pois": Collection("Points of interest", Kind.LINES, _pois),
}
