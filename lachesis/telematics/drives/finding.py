"""Trips by car, from legs and from motion. A motorist's doubtful ride is kept rather than lost."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lachesis.places.moves import find_moves
from lachesis.tables.labels import UNKNOWN
from lachesis.telematics.drives import rails
from lachesis.telematics.drives.standing import long_halts, only_jitters
from lachesis.telematics.drives.tables import DRIVES
from lachesis.telematics.motion.finding import VEHICLE_MPS
from lachesis.telematics.motion.gps import SPARSE_S
from lachesis.telematics.motion.tables import AXES, MOTION
from lachesis.telematics.series import (
    SLAB_ROWS,
    Array,
    by_subject,
    covered,
    during,
    seconds_of,
    smoothed,
    spans_of,
    times_of,
)

# Another mode rules a car out from this confidence. It takes more where a recording of motion
# began and ended on board, since people walk to buses and trains.
_SURE, _SURE_WITH_NO_WALK = 0.6, 0.97
_WALK_WITHIN_S = 300
# Someone with this many rides by bus or train, and this share of all rides, is given no such doubt.
_TRANSIT_RIDES, _TRANSIT_SHARE = 5, 1 / 3
# Nobody gets out, walks and drives on in less time than this.
_BRIEF_S = 120
_LEAST_S, _LEAST_M = 20, 100
# With no speed to go by, a steady phone that is pushed this hard is in a vehicle.
_PUSHED_MPS2 = 0.7
# No car averages this over a leg.
_FLYING_MPS = 50
_CAR = "Its mode was car."
_DOUBTFUL = "It was a ride of uncertain mode, which may have been by car."
_MOVED = "It moved as a car does."


class _Span(NamedTuple):
    start: float
    end: float
    reason: str


def find_drives(
    legs: pl.DataFrame, motion: pl.DataFrame, fixes: pl.DataFrame, pause_s: float = 300
) -> pl.DataFrame:
    """A drive goes on through halts of up to `pause_s`, unless another mode comes between."""
    all_legs, motions = by_subject(legs.sort("subject", "start")), by_subject(motion)
    tracks = by_subject(fixes)
    found = [DRIVES.to_frame()]
    for subject in sorted({*all_legs, *motions}):
        own = motions.get(subject, MOTION.to_frame()), tracks.get(subject, fixes.clear())
        if spans := list(_drives(all_legs.get(subject, legs.clear()), *own, pause_s)):
            found.append(_described(subject, spans, *own))
    return rails.with_signs_in_legs(pl.concat(found), legs)


def _described(
    subject: str, spans: list[_Span], motion: pl.DataFrame, fixes: pl.DataFrame
) -> pl.DataFrame:
    track, sensed = fixes.select("time", "lon", "lat"), motion["from_sensors"].any()
    paths = [during(track, span.start, span.end) for span in spans]
    odometers_m = [_odometer_m(during(motion, *span[:2])) if sensed else np.nan for span in spans]
    drives = pl.DataFrame(spans, orient="row").with_columns(
        subject=pl.lit(subject),
        odometer_m=pl.Series(odometers_m),
        train_sign=pl.Series(map(rails.sign_in, paths), dtype=pl.String),
    )
    plausible = pl.col("distance_m").is_between(_LEAST_M, pl.col("duration_s") * _FLYING_MPS)
    return (
        drives.with_row_index("drive")
        .join(_lines(paths), "drive", how="left", maintain_order="left")
        .with_columns(
            start=times_of(drives["start"].to_numpy()),
            end=times_of(drives["end"].to_numpy()),
            duration_s=drives["end"] - drives["start"],
            distance_m=pl.max_horizontal("distance_m", pl.col("odometer_m").fill_nan(None)),
        )
        .filter((pl.col("reason") == _CAR) | plausible.fill_null(True))
        .select(DRIVES.names())
    )


def _drives(
    legs: pl.DataFrame, motion: pl.DataFrame, fixes: pl.DataFrame, pause_s: float
) -> Iterator[_Span]:
    starts, ends = seconds_of(legs["start"]), seconds_of(legs["end"])
    by_car, doubtful, other = _verdicts(legs, starts, ends, motion)
    # GPS alone would take any brisk ride on a bike for a drive.
    ruled_out = other | (legs["mode"].is_in(["bike", "run"]).to_numpy() & ~_sensed(legs, motion))
    slabs = motion.iter_slices(SLAB_ROWS)
    moving = (_moving(slab, fixes, starts[ruled_out], ends[ruled_out]) for slab in slabs)
    spans = [
        *(_Span(starts[leg], ends[leg], _CAR) for leg in np.flatnonzero(by_car)),
        *(_Span(starts[leg], ends[leg], _DOUBTFUL) for leg in np.flatnonzero(doubtful)),
        *(_Span(start, end, _MOVED) for start, end in spans_of(moving, 1.5)),
    ]
    breaks = starts[other]
    joined: list[_Span] = []
    for span in sorted(spans):
        last = joined[-1] if joined else None
        if (
            last
            and span.start - last.end <= pause_s
            and breaks.searchsorted(span.start) <= breaks.searchsorted(last.end)
        ):
            reason = min(last.reason, span.reason, key=(_CAR, _DOUBTFUL, _MOVED).index)
            joined[-1] = _Span(last.start, max(last.end, span.end), reason)
        else:
            joined.append(span)
    halts = long_halts(fixes, pause_s) if joined else np.empty((0, 2))
    pieces = (piece for span in joined for piece in _between(halts, span))
    pieces = (piece for span in pieces for piece in _off_the_rails(span, fixes))
    return (span for span in pieces if span.reason == _CAR or span.end - span.start >= _LEAST_S)


def _between(halts: Array, span: _Span) -> list[_Span]:
    """One leg can run on through a long halt, as when a car meets a train."""
    first, end = halts[:, 0].searchsorted(span.start, "right"), halts[:, 1].searchsorted(span.end)
    edges = [span.start, *halts[first:end].ravel(), span.end]
    return [_Span(start, end, span.reason) for start, end in np.reshape(edges, (-1, 2)).tolist()]


def _off_the_rails(span: _Span, fixes: pl.DataFrame) -> list[_Span]:
    """Even a brief halt ends a drive if a ride like a train's begins or ends with it."""
    path = during(fixes, span.start, span.end)
    if not rails.is_far_enough(path) or rails.sign_in(path):
        return [span]
    pieces = _between(long_halts(path, 0), span)
    by_rail = len(pieces) > 1 and any(rails.sign_in(during(path, *each[:2])) for each in pieces)
    return pieces if by_rail else [span]


def _sensed(legs: pl.DataFrame, motion: pl.DataFrame) -> Array:
    """Whether sensors recorded at the middle of each leg."""
    middles = legs["start"] + (legs["end"] - legs["start"]) / 2
    rows = motion["time"].search_sorted(middles)
    return motion["from_sensors"].gather(rows, null_on_oob=True).fill_null(False).to_numpy()


def _verdicts(
    legs: pl.DataFrame, starts: Array, ends: Array, motion: pl.DataFrame
) -> tuple[Array, Array, Array]:
    """Which legs were by car, which may have been, and which were not. The rest say nothing."""
    mode, labelled = legs["mode"].to_numpy(), (legs["source"] == "label").to_numpy()
    confidence, lasting_s = legs["confidence"].fill_null(0).to_numpy(), ends - starts
    on_foot = (mode == "walk") | (mode == "run")
    walks = starts[on_foot] - _WALK_WITHIN_S, ends[on_foot] + _WALK_WITHIN_S
    walked = covered(starts, *walks) | covered(ends, *walks)
    first, last = (motion["time"].search_sorted(legs[end]).to_numpy() for end in ("start", "end"))
    recorded = last - first > lasting_s / 2
    sure = confidence >= np.where(recorded & ~walked, _SURE_WITH_NO_WALK, _SURE)
    ride = (mode == "bus") | (mode == "train")
    if ride.sum() >= max(_TRANSIT_RIDES, _TRANSIT_SHARE * np.sum(ride | (mode == "car"))):
        sure |= ride & ~_sensed(legs, motion)
    distance_m = legs["distance_m"].to_numpy()
    flown = ~labelled & (distance_m > _FLYING_MPS * lasting_s)
    fast = distance_m > VEHICLE_MPS * lasting_s
    doubtful = ~labelled & ~flown & ((ride & ~sure) | ((mode == UNKNOWN) & fast))
    own_power = (on_foot & (lasting_s > _BRIEF_S)) | ((mode == "bike") & (walked | sure))
    other = flown | ((mode != "car") & (labelled | (ride & sure) | own_power))
    return (mode == "car") & ~flown, doubtful, other


def _moving(
    motion: pl.DataFrame, fixes: pl.DataFrame, other_starts: Array, other_ends: Array
) -> Array:
    """The times at which it moved like a vehicle, outside the legs of other modes."""
    seconds, speed = seconds_of(motion["time"]), motion["speed_mps"].to_numpy()
    moving = speed > VEHICLE_MPS
    if (unknown := np.isnan(speed)).any():
        push = np.hypot(*(smoothed(motion[name].to_numpy(), 3) for name in AXES))
        moving |= unknown & (push > _PUSHED_MPS2)
    near = during(fixes, seconds[0] - SPARSE_S, seconds[-1] + SPARSE_S)
    seconds = seconds[moving & ~covered(seconds, other_starts, other_ends)]
    return seconds[~only_jitters(near, seconds)]


def _odometer_m(motion: pl.DataFrame) -> float:
    """The distance by the speeds, for a recording that has those and few positions or none."""
    speed = motion["speed_mps"].to_numpy()
    if len(speed) < 2 or not motion["from_sensors"].all() or np.isnan(speed).any():
        return np.nan
    return float(np.trapezoid(speed, seconds_of(motion["time"])))


def _lines(paths: list[pl.DataFrame]) -> pl.DataFrame:
    """The length and line of each path, taken as a track with no stays."""
    owners = pl.Series(np.repeat(np.arange(len(paths)), [len(path) for path in paths]))
    tracks = pl.concat(paths, rechunk=True).with_columns(subject=owners.cast(pl.String))
    moves = find_moves(tracks, DRIVES.to_frame(), np.inf)
    return moves.select("distance_m", "geometry", drive=pl.col("subject").cast(pl.UInt32))
