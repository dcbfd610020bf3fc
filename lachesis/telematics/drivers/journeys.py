"""Where each subject lives, and the unbroken chain of moves by which it left and came back."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import polars as pl
import shapely

from lachesis.places.geometry import in_space
from lachesis.places.tables import Role
from lachesis.tables.labels import UNKNOWN, label_of
from lachesis.telematics.drives import rails

Point = Sequence[float]  # metres from the Earth's centre

MIN_HOME_STAY_US = 600_000_000
# Of the time at a place where a record both begins and ends, for it to be taken as home.
MIN_NIGHT_SHARE = 0.25
# GPS often takes a car for a bus.
SURE_OF_BUS = 0.6


class By(Enum):
    CAR = auto()
    OTHER = auto()
    PERHAPS_CAR = auto()
    CAR_OR_TRAIN = auto()  # a drive whose line is like a railway's
    UNRECORDED = auto()
    STAYING = auto()


class Move(NamedTuple):
    start: int
    end: int
    origin: Point
    goal: Point
    by: By
    drive: int | None = None  # its row


def find_homes(
    visits: pl.DataFrame, visitors: pl.DataFrame, destinations: pl.DataFrame
) -> dict[str, Point]:
    """A place named Home, or else the suggested one, or else where the record begins and ends."""
    ends = (
        visits.sort("start")
        .group_by("subject")
        .agg(first=pl.first("destination"), last=pl.last("destination"))
    )
    here, slept = pl.col("destination"), pl.col("night_share") >= MIN_NIGHT_SHARE
    named = pl.col("name").str.strip_chars().str.to_lowercase().eq_missing(Role.HOME.value)
    suggested = pl.col("role").eq_missing(Role.HOME.value)
    framing = (here == pl.col("first")) & (here == pl.col("last")) & (pl.col("visits") > 1) & slept
    # A name is the whole project's, so it does not make a guest of the house live there.
    longest = pl.col("total_s") * 2 >= pl.max("total_s").over("subject")
    homes = (
        visitors.join(
            destinations["destination", "lon", "lat", "name", "night_share"], "destination"
        )
        .join(ends, "subject")
        .with_columns(claim=4 * (named & longest) + 2 * suggested + framing)
        .filter(pl.col("claim") > 0)
        .sort("claim", "total_s", "first_visit")
        .unique("subject", keep="last")
    )
    return dict(zip(homes["subject"], _points(homes["lon", "lat"].to_numpy()), strict=True))


def moves_by_subject(
    drives: pl.DataFrame, legs: pl.DataFrame, visits: pl.DataFrame
) -> dict[str, list[Move]]:
    """Drives, other legs and visits in time order. Those with no position are left out."""
    mode = pl.col("mode")
    doubtful = mode.is_in(["car", UNKNOWN]) | (mode == "bus") & (pl.col("confidence") < SURE_OF_BUS)
    # A ride that may have been by train must not join the far end to the loop from home.
    sign = pl.col("train_sign")
    ride = (
        pl.when(sign.is_null())
        .then(By.CAR.value)
        .when(sign == rails.LINE)
        .then(By.CAR_OR_TRAIN.value)
        .otherwise(By.PERHAPS_CAR.value)
    )
    # A long halt can cut one leg into several drives, which then stand for it.
    holds_a_drive = pl.int_range(pl.len()).is_in(label_of(drives, legs).drop_nulls().implode())
    legs = legs.remove(holds_a_drive & (doubtful | (mode == "train")))
    lines = pl.concat(
        [
            drives.with_columns(by=ride, drive=pl.int_range(pl.len())),
            legs.with_columns(
                by=pl.when(doubtful).then(By.PERHAPS_CAR.value).otherwise(By.OTHER.value)
            ),
        ],
        how="diagonal_relaxed",
    ).drop_nulls("geometry")
    shapes = shapely.from_wkb(lines["geometry"].to_numpy())
    origins, goals = (
        _points(shapely.get_coordinates(shapely.get_point(shapes, at))) for at in (0, -1)
    )
    places = _points(visits["lon", "lat"].to_numpy())
    span = pl.col("start", "end").to_physical()

    moves: dict[str, list[Move]] = {}
    rows = lines.select("subject", span, "by", "drive").iter_rows()
    for (subject, start, end, by, drive), origin, goal in zip(rows, origins, goals, strict=True):
        moves.setdefault(subject, []).append(Move(start, end, origin, goal, By(by), drive))
    for (subject, start, end), at in zip(
        visits.select("subject", span).rows(), places, strict=True
    ):
        moves.setdefault(subject, []).append(Move(start, end, at, at, By.STAYING))
    return {subject: sorted(own, key=lambda move: move.start) for subject, own in moves.items()}


def outings(moves: Sequence[Move], home: Point, reach_m: float) -> Iterator[list[Move]]:
    """The moves between one stay at home and the next. The first and last may lack an end."""
    outing: list[Move] = []
    for move in _unbroken(moves, reach_m):
        if move.by is By.CAR_OR_TRAIN:
            # No train calls at the door.
            at_home = min(math.dist(move.origin, home), math.dist(move.goal, home)) <= reach_m
            move = move._replace(by=By.CAR if at_home else By.PERHAPS_CAR)
        rested = outing and _longest_stay(outing[-1], move) >= MIN_HOME_STAY_US
        if rested and math.dist(outing[-1].goal, home) <= reach_m:
            yield outing
            outing = []
        outing.append(move)
    if outing:
        yield outing


def _longest_stay(arriving: Move, leaving: Move) -> int:
    """An unrecorded move may have been made at any time in its gap."""
    since = arriving.start if arriving.by is By.UNRECORDED else arriving.end
    return (leaving.end if leaving.by is By.UNRECORDED else leaving.start) - since


def _unbroken(moves: Sequence[Move], reach_m: float) -> Iterator[Move]:
    """Without visits or the legs that drives are made of, and with a move across each jump."""
    last: Move | None = None
    for move in moves:
        if last and move.drive is None and (move.start + move.end) / 2 <= last.end:
            continue
        if last and math.dist(last.goal, move.origin) > reach_m:
            yield Move(last.end, move.start, last.goal, move.origin, By.UNRECORDED)
        if move.by is not By.STAYING:
            yield move
        last = move


def _points(degrees: np.ndarray) -> list[Point]:
    lon, lat = np.array(degrees.T, float, order="C")
    return in_space(lon, lat).tolist()
