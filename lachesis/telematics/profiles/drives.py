"""How each drive was driven."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from lachesis.telematics.events.rules import STANDING_MPS
from lachesis.telematics.events.stretches import MARGIN_S, Stretch, stretches_of
from lachesis.telematics.motion.gps import positions_at
from lachesis.telematics.motion.tables import AXES
from lachesis.telematics.profiles import tables
from lachesis.telematics.profiles.hours import HoursRule, night_s
from lachesis.telematics.profiles.jolts import stops_after_jolts
from lachesis.telematics.profiles.speeding import Limits, speeds_of
from lachesis.telematics.series import by_subject, during, seconds_of, smoothed, times_of

# Driving is smooth while the push, averaged over three seconds, stays below this.
SMOOTH_MPS2 = 1.5
# A rate over a shorter distance says nothing.
_LEAST_RATED_M = 500
COUNTS = {
    "brakes": ["brake"],
    "accelerations": ["acceleration"],
    "turns": ["left_turn", "right_turn"],
    "phone_handlings": ["phone_handling"],
    "crashes": ["crash"],
}
_NEED_SENSORS = ("phone_handlings", "crashes")
SENSORS, DENSE, SPARSE = "sensors", "dense GPS", "sparse GPS"
_NOTES = {
    DENSE: "From GPS alone, which shows only the longer manoeuvres, and neither phone handling "
    "nor crashes.",
    SPARSE: "Fixes are too far apart to show events or smoothness, and may miss top speeds.",
}
_NO_GPS = "With no positions or speeds, there is no distance, rate or speeding."
_PARTLY = "Less than half of the way was recorded closely enough to show events."
_WARNED = ("subject", "start", "end", "reason")
_MEASURES = {
    name: tables.DRIVE_PROFILES[name]
    for name in (
        *("basis", "watched_m", "watched_s", "smoothness"),
        *("top_speed_mps", "limit_known_s", "speeding_s"),
    )
}


def profile_drives(
    drives: pl.DataFrame,
    events: pl.DataFrame,
    motion: pl.DataFrame,
    fixes: pl.DataFrame,
    limits: Limits,
    hours: HoursRule,
    long_stop_s: float,
    timezone: str | None,
) -> dict[str, pl.DataFrame]:
    """The tables `drive_profiles`, `speeding` and `warnings`."""
    if drives.is_empty():
        return {name: columns.to_frame() for name, columns in tables.OF_DRIVING.items()}
    tracks, motions, own_drives = by_subject(fixes), by_subject(motion), by_subject(drives)
    stretches = defaultdict(list)
    for stretch in stretches_of(drives, motion):
        stretches[stretch.drive].append(stretch)
    measures, spells, stops = [], [], []
    spans = zip(seconds_of(drives["start"]), seconds_of(drives["end"]), strict=True)
    for drive, (subject, span) in enumerate(zip(drives["subject"], spans, strict=True)):
        track, moved = tracks.get(subject, fixes.clear()), motions.get(subject, motion.clear())
        speeds = speeds_of(during(track, *span), during(moved, *span), limits)
        spells += [(subject, *spell) for spell in speeds.spells]
        own = stretches.pop(drive, [])
        speeding_s = sum(spell.end - spell.start for spell in speeds.spells)
        measures.append(
            _watched(own, *span)
            | {
                "top_speed_mps": speeds.top_speed_mps,
                "limit_known_s": speeds.limit_known_s,
                "speeding_s": speeding_s if speeds.limit_known_s else None,
            }
        )
        for stretch in own:
            found = stops_after_jolts(stretch, track, moved, own_drives[subject], long_stop_s)
            stops += [(subject, *stop) for stop in found]
    profiles = pl.concat([drives, pl.DataFrame(measures, _MEASURES)], how="horizontal")
    profiles = profiles.with_columns(
        night_s=night_s(drives, timezone), overtime_s=hours.overtime_s()
    )
    stopped = _timed(stops, pl.Schema({name: tables.WARNINGS[name] for name in _WARNED}))
    warnings = [
        hours.breaches(drives).with_columns(warning=pl.lit("driving_hours")),
        stopped.with_columns(warning=pl.lit("stop_after_jolt")),
    ]
    return {
        "drive_profiles": _with_events(profiles, events),
        "speeding": _timed(spells, tables.SPEEDING),
        "warnings": _located(pl.concat(warnings).sort("subject", "start"), tracks),
    }


def _watched(stretches: Sequence[Stretch], start_s: float, end_s: float) -> dict[str, Any]:
    """How much of a drive could show events, and how smooth that part was."""
    metres = moving_s = smooth_s = 0.0
    for stretch in stretches:
        rows = stretch.between(start_s, end_s)
        forward, left = (smoothed(stretch[name], 3, stretch.rate_hz)[rows] for name in AXES)
        speed = stretch["speed_mps"][rows]
        moving = ~(speed < STANDING_MPS) & (stretch["steady"][rows] if stretch.sensed else True)
        metres += np.nansum(speed, dtype=float) / stretch.rate_hz
        moving_s += moving.sum() / stretch.rate_hz
        smooth_s += (np.hypot(forward, left)[moving] < SMOOTH_MPS2).sum() / stretch.rate_hz
    if not moving_s:
        return {"basis": SPARSE, "watched_m": 0.0, "watched_s": 0.0}
    return {
        "basis": SENSORS if any(stretch.sensed for stretch in stretches) else DENSE,
        "watched_m": metres,
        "watched_s": moving_s,
        "smoothness": smooth_s / moving_s,
    }


def _with_events(profiles: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    profiles, margin = profiles.with_row_index("drive"), pl.duration(seconds=MARGIN_S)
    owners = profiles.select("drive", "subject", "end", start=pl.col("start") - margin)
    counts = (
        events.select("subject", "start", "event")
        .sort("start")
        .join_asof(owners.sort("start"), on="start", by="subject", check_sortedness=False)
        .filter(pl.col("start") <= pl.col("end") + margin)
        .group_by("drive")
        .agg(pl.col("event").is_in(kinds).sum().alias(name) for name, kinds in COUNTS.items())
    )
    basis = pl.col("basis")
    profiles = profiles.join(counts, "drive", how="left", maintain_order="left").with_columns(
        # Nought is only said of what could have been seen.
        pl.when((basis == SENSORS) if name in _NEED_SENSORS else (basis != SPARSE))
        .then(pl.col(name).fill_null(0))
        .otherwise(pl.col(name).replace(0, None))
        for name in COUNTS
    )
    partly = (basis != SPARSE) & (pl.col("watched_m") < pl.col("distance_m") / 2)
    notes = [
        basis.replace_strict(_NOTES, default=None),
        pl.when(pl.col("distance_m").is_null()).then(pl.lit(_NO_GPS)),
        pl.when(partly).then(pl.lit(_PARTLY)),
    ]
    return profiles.with_columns(
        events_per_100km=per_100km(pl.sum_horizontal(*COUNTS), pl.col("watched_m")),
        note=pl.concat_str(notes, separator=" ", ignore_nulls=True).replace("", None),
    )


def per_100km(count: pl.Expr, metres: pl.Expr) -> pl.Expr:
    return pl.when(metres >= _LEAST_RATED_M).then(count * 100_000 / metres)


def _timed(rows: Sequence[tuple[Any, ...]], columns: pl.Schema) -> pl.DataFrame:
    """Rows whose `start` and `end` are seconds, as a table."""
    table = pl.DataFrame(rows, {**columns, "start": pl.Float64, "end": pl.Float64}, orient="row")
    times = {name: times_of(table[name].to_numpy()) for name in ("start", "end")}
    return table.fill_nan(None).with_columns(**times)


def _located(warnings: pl.DataFrame, tracks: dict[str, pl.DataFrame]) -> pl.DataFrame:
    places = np.full((2, warnings.height), np.nan)
    for subject, track in tracks.items():
        if len(rows := np.flatnonzero(warnings["subject"] == subject)):
            places[:, rows] = positions_at(track, seconds_of(warnings["start"])[rows])
    lon, lat = (pl.Series(each, nan_to_null=True) for each in places)
    return warnings.with_columns(lon=lon, lat=lat)
