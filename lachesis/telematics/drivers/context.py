"""The vote of context: a car that leaves home and comes back to it is most likely one's own."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from lachesis.tables.fixes import TIME
from lachesis.telematics.drivers.journeys import By, Move, Point, moves_by_subject, outings

DRIVER_SCORE, PASSENGER_SCORE = 0.1, 0.9
# Keeps a long time away from home from costing more than its length.
MAX_DRIVES_WHILE_PARKED = 100
# Enough for a flight there and back and one trip missed. With more, nothing is ruled out.
MAX_DOUBTS = 3
_START = attrgetter("start")

NO_HOME = "No home is known: that takes a few recorded nights there, or a place named Home."
NO_POSITION = "It has no positions, so it can be in no loop."
NO_LOOP = "In no loop of car trips from home and back."
PERHAPS_TRAIN = "It may have been by train. Confirm its mode."
BY_TRAIN = "It was most likely by train, while the car stayed parked. Confirm its mode."
BEGINS_AWAY = "The record begins away from home, so a loop may have begun before it."
ENDS_AWAY = "The record does not come back home, so a loop may still close."
DOUBTS = {
    By.UNRECORDED: "A trip is missing from the record, and it may have closed a loop from home.",
    By.PERHAPS_CAR: "A leg of unsure mode may have closed a loop from home. Confirm its mode.",
}


class Vote(NamedTuple):
    context_score: float | None
    context_reason: str
    loop_start: int | None = None
    loop_end: int | None = None


VOTES = pl.Schema(zip(Vote._fields, (pl.Float64(), pl.String(), TIME, TIME), strict=True))


def context_votes(
    drives: pl.DataFrame,
    legs: pl.DataFrame,
    visits: pl.DataFrame,
    homes: dict[str, Point],
    parking_m: float,
) -> pl.DataFrame:
    """The fields of a `Vote` for each drive."""
    votes = [
        Vote(None, NO_POSITION if subject in homes else NO_HOME) for subject in drives["subject"]
    ]
    housed = pl.col("subject").is_in(drives["subject"].implode()) & pl.col("subject").is_in(
        list(homes)
    )
    for subject, moves in moves_by_subject(
        drives, legs.filter(housed), visits.filter(housed)
    ).items():
        if home := homes.get(subject):
            for outing in outings(moves, home, parking_m):
                for row, vote in _judge(outing, home, parking_m):
                    votes[row] = vote
    return pl.DataFrame(votes, VOTES, orient="row")


def longest_loop(moves: Sequence[Move], anchor: Point, reach_m: float) -> list[int]:
    """The most moves that lead from a place back to it, each starting where the last ended."""
    # For each move that a chain from the anchor reaches: its length, and the move before.
    chains: dict[int, tuple[int, int]] = {}
    for at, move in enumerate(moves):
        ways = [
            (chains[earlier][0] + 1, earlier)
            for earlier in range(max(at - MAX_DRIVES_WHILE_PARKED, 0), at)
            if earlier in chains and math.dist(moves[earlier].goal, move.origin) <= reach_m
        ]
        if ways or math.dist(anchor, move.origin) <= reach_m:
            chains[at] = max(ways, default=(1, -1))
    closed = [at for at in chains if math.dist(moves[at].goal, anchor) <= reach_m]
    loop, last = [], max(closed, key=chains.__getitem__, default=-1)
    while last >= 0:
        loop.append(last)
        last = chains[last][1]
    return loop[::-1]


def _judge(outing: list[Move], home: Point, reach_m: float) -> Iterator[tuple[int, Vote]]:
    drives = [move for move in outing if move.by is By.CAR]
    loop = _loop_in(drives, home, reach_m)
    trains = list(_trains(outing, loop))
    yield from _each(trains, Vote(PASSENGER_SCORE, BY_TRAIN, outing[0].start, outing[-1].end))
    yield from _each(_without(outing, drives + trains), Vote(None, PERHAPS_TRAIN))
    if loop:
        yield from _each(loop, _in_loop(loop, DRIVER_SCORE, "from home and back"))
    if not (rest := _without(drives, loop)):
        return
    span = outing[0].start, outing[-1].end
    for doubted, words in _doubts(outing, loop, home, reach_m):
        settled = _without(rest, doubted)
        yield from _each(_without(rest, settled), Vote(None, words, *span))
        rest = settled
    while rest:
        near = rest[:MAX_DRIVES_WHILE_PARKED]
        away = _loop_in(near, near[0].origin, reach_m)
        if away and away[0] is near[0]:
            vote = _in_loop(away, PASSENGER_SCORE, "away from home")
        else:
            away, vote = near[:1], Vote(PASSENGER_SCORE, NO_LOOP, *span)
        yield from _each(away, vote)
        rest[: len(near)] = _without(near, away)


def _trains(outing: list[Move], loop: list[Move]) -> Iterator[Move]:
    """Rides like a train's that led from the parked car to other car trips, and back to it."""
    for parked, fetched in pairwise(loop):
        first, end = (bisect(outing, move.start, key=_START) for move in (parked, fetched))
        meanwhile = outing[first : end - 1]
        by_car = [move for move in meanwhile if move.by is By.CAR]
        rides = [each for each in meanwhile if each.by is By.PERHAPS_CAR and each.drive is not None]
        if by_car and rides and rides[0].start < by_car[0].start < rides[-1].start:
            yield from (rides[0], rides[-1])


def _doubts(
    outing: list[Move], loop: list[Move], home: Point, reach_m: float
) -> Iterator[tuple[list[Move], str]]:
    """Moves that may be outside the loop through home only for want of data, and why."""
    if math.dist(outing[0].origin, home) > reach_m:
        yield outing, BEGINS_AWAY
    if math.dist(outing[-1].goal, home) > reach_m:
        yield outing, ENDS_AWAY
    if not (doubts := [move for move in outing if move.by in DOUBTS]):
        return
    if not loop or len(doubts) > MAX_DOUBTS:
        yield outing, DOUBTS[doubts[0].by]
        return
    # While the loop lasts the subject's car is accounted for, unless one such move lengthens it.
    outside = [move for move in outing if not loop[0].start <= move.start <= loop[-1].end]
    yield outside, DOUBTS[doubts[0].by]
    for doubt in doubts:
        moves = [move for move in outing if move.by is By.CAR or move is doubt]
        yield _loop_in(moves, home, reach_m), DOUBTS[doubt.by]


def _loop_in(moves: list[Move], anchor: Point, reach_m: float) -> list[Move]:
    return [moves[at] for at in longest_loop(moves, anchor, reach_m)]


def _in_loop(loop: list[Move], score: float, where: str) -> Vote:
    what = f"In a loop of {len(loop):,} car trips" if len(loop) > 1 else "A round trip by car"
    return Vote(score, f"{what} {where}.", loop[0].start, loop[-1].end)


def _without(moves: list[Move], others: list[Move]) -> list[Move]:
    rows = {move.drive for move in others}
    return [move for move in moves if move.drive not in rows]


def _each(moves: list[Move], vote: Vote) -> Iterator[tuple[int, Vote]]:
    return ((move.drive, vote) for move in moves if move.drive is not None)
