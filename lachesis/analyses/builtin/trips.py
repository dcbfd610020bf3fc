"""Trips, in two steps, so that new fixes of one subject leave the others' moves as they are."""

import polars as pl
from pydantic import Field

from lachesis.analyses.declaration import RESOLVED, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.places import tables as columns


class MoveParams(Params):
    trip_gap_s: float | None = Field(
        None,
        ge=1,
        le=366 * 86_400,
        title="Longest silence within a trip",
        description="A trip ends, marked open, when no fix comes for longer than this. Left empty, "
        "it suits how often each subject records, and is at least 15 minutes.",
    )


class TripParams(Params):
    min_trip_m: float = Field(
        50,
        ge=0,
        le=100_000,
        title="Shortest trip",
        description="Anything shorter is left out. Drifting positions break one long stop into "
        "several, with a few metres between them.",
    )
    path_width_m: float = Field(
        100,
        ge=1,
        le=100_000,
        title="Width of a path",
        description="Trips take the same path if they keep this close to each other. Long trips "
        "are allowed 3% of their length, if that is more.",
    )


def compute_moves(params: MoveParams, tables: Tables) -> Tables:
    from lachesis.places.moves import default_gaps_s, find_moves

    fixes, stays = tables["fixes"], tables["stays"]
    if params.trip_gap_s is not None:
        return {"moves": find_moves(fixes, stays, params.trip_gap_s)}
    gaps = default_gaps_s(fixes)
    return {"moves": find_moves(fixes, stays, gaps["trip_gap_s"].to_numpy()), RESOLVED: gaps}


def compute_trips(params: TripParams, tables: Tables) -> Tables:
    from lachesis.places.trips import find_trips

    moves = tables["moves"].filter(pl.col("distance_m") >= params.min_trip_m)
    return find_trips(moves, tables["visits"], tables["destinations"], params.path_width_m)


MOVES = Analysis(
    name="moves",
    question="When were they on the move?",
    method="Each run of fixes between stays was taken as a trip, which was cut and marked open "
    "wherever recording broke off.",
    version=1,
    params=MoveParams,
    scope=Scope.SUBJECT,
    takes=("fixes", "stays"),
    gives=(Output("moves", "Moves", Kind.TABLE, columns.MOVES, internal=True),),
    compute=compute_moves,
)

TRIPS = Analysis(
    name="trips",
    question="How do they get from place to place?",
    method="Trips between the same two destinations were grouped into paths, each trip joining the "
    "path whose first trip it followed for nine tenths of the way.",
    version=3,
    params=TripParams,
    scope=Scope.PROJECT,
    takes=("moves", "visits", "destinations"),
    gives=(
        Output("trips", "Trips", Kind.TRIPS, columns.TRIPS),
        Output("paths", "Paths", Kind.LINES, columns.PATHS),
        Output("flows", "Flows", Kind.LINES, columns.FLOWS),
    ),
    compute=compute_trips,
)
