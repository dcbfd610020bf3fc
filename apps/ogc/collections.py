"""What a project offers as collections. Each is read as a few large pieces, in a fixed order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import polars as pl

from apps.pois.tables import poi_table
from apps.projects.models import Project
from apps.runs.downloads import flagged_fixes
from apps.runs.history import latest_of, latest_with_stops
from apps.runs.models import Run
from apps.runs.results import subject_names, table_of, with_names
from apps.tracks.store import FixStore
from lachesis.analyses.declaration import Kind


@dataclass(frozen=True)
class Collection:
    title: str
    kind: Kind
    # Takes a project and the number of a piece. It gives None past the last.
    piece: Callable[[Project, int], pl.DataFrame | None]


def _fixes(project: Project, number: int) -> pl.DataFrame | None:
    batches = _batches(project, project.revision)
    if number >= len(batches):
        return None
    return _flagged(project, project.revision, latest_with_stops(project), batches[number])


@lru_cache(maxsize=8)
def _batches(project: Project, _revision: int) -> list[tuple[UUID, ...]]:
    subjects = list(project.subjects.filter(fixes__gt=0).values_list("pk", flat=True))
    return [tuple(map(UUID, map(str, batch))) for batch in FixStore(project).batches(subjects)]


# Kept while a client pages through it.
@lru_cache(maxsize=1)
def _flagged(
    project: Project, _revision: int, run: Run | None, subjects: tuple[UUID, ...]
) -> pl.DataFrame:
    return pl.concat(flagged_fixes(project, run, subjects), how="diagonal_relaxed")


def _output(
    name: str, latest: Callable[[Project], Run | None]
) -> Callable[[Project, int], pl.DataFrame | None]:
    def piece(project: Project, number: int) -> pl.DataFrame | None:
        if number or not ((run := latest(project)) and run.has_results):
            return None
        return with_names(table_of(run, name), subject_names(project))

    return piece


COLLECTIONS = {
    "fixes": Collection("Fixes, with flags and stops", Kind.FIXES, _fixes),
    "stays": Collection("Stays", Kind.STAYS, _output("stays", latest_with_stops)),
    "destinations": Collection(
        "Destinations",
        Kind.DESTINATIONS,
        _output("destinations", lambda project: latest_of(project, "destinations")),
    ),
    "trips": Collection(
        "Trips", Kind.TRIPS, _output("trips", lambda project: latest_of(project, "trips"))
    ),
    "pois": Collection(
        "Points of interest",
        Kind.LINES,
        lambda project, number: None if number else poi_table(project),
    ),
}
