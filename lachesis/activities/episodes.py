"""Episodes: a subject's repeated returns to one spot, such as a puma's to its kill.

They are found in the fixes, because one stop can hold both a carcass and the bed beside it, and
because a brief return is no stop at all.
"""

import numpy as np
import polars as pl
from numba import njit

from lachesis.activities import sun
from lachesis.activities.tables import SPELLS
from lachesis.places.geometry import Floats, Indices, in_space
from lachesis.tables.tracks import bounds

HOUR_S, DAY_S = 3_600.0, 86_400.0
# Episodes last hours, so one fix in ten minutes says all there is to say of them.
THINNED_S = 600.0
# An episode needs two fixes and this long to be told apart from the rest of a stop.
NOTABLE_S = HOUR_S
# A visit outside any stop needs this long, which leaves out passing by.
BRIEF_VISIT_S = 1_800.0
NEIGHBOURHOOD_SPOTS = 10


def find_spells(
    fixes: pl.DataFrame, stays: pl.DataFrame, spot_m: float, gap_s: float
) -> pl.DataFrame:
    """Divide stops among episodes, and add the brief visits between stops. Fixes are arranged."""
    if fixes.is_empty():
        return SPELLS.to_frame()
    stays = stays.sort("subject", "start")
    track = _thinned(fixes, stays)
    time_s, lon, lat = (track[name].to_numpy() for name in ("time_s", "lon", "lat"))
    points, starts = in_space(lon, lat), bounds(track)
    episode, centres = _gather(points, time_s, starts, spot_m, gap_s)
    track = _timed(track.with_columns(episode=episode, dark=sun.is_dark(time_s, lon, lat)))
    spells = _spells(track, stays)
    episodes = _described(track, spells["episode"].unique())
    came_from_m, rival_s = _surroundings(
        points,
        time_s,
        episode,
        track["episode_s"].to_numpy(),
        episodes.select("first", "last", "track_first", "track_last").to_numpy().astype(np.int64),
        centres,
        NEIGHBOURHOOD_SPOTS * spot_m,
    )
    x, y, z = centres[episodes["episode"].to_numpy()].T
    episodes = episodes.with_columns(
        lon=np.degrees(np.arctan2(y, x)).round(7),
        lat=np.degrees(np.arctan2(z, np.hypot(x, y))).round(7),
        came_from_m=pl.Series(came_from_m, nan_to_null=True),
        rival_s=rival_s,
    )
    return (
        spells.join(episodes, "episode")
        .with_columns(episode=pl.col("episode").rank("dense").over("subject"))
        .select(SPELLS.names())
        .cast(SPELLS)
        .sort("subject", "start")
    )


def _thinned(fixes: pl.DataFrame, stays: pl.DataFrame) -> pl.DataFrame:
    """Some fixes, among them each stop's `middle` one, with the row of the `stop` they are in."""
    time = fixes["time"].to_physical().to_numpy()
    starts = bounds(fixes)
    subjects = fixes["subject"].gather(starts[:-1]).cast(pl.String)
    kept = np.diff(time // int(THINNED_S * 1e6), prepend=0) != 0
    kept[starts[:-1]] = True
    number = stays["subject"].replace_strict(subjects, range(len(subjects)), return_dtype=pl.Int64)
    since, until = (stays[name].to_physical().to_numpy() for name in ("start", "end"))
    middles = _first_at(time, starts, number.to_numpy(), (since + until) // 2)
    kept[middles] = True
    rows = np.flatnonzero(kept)
    stops = stays.select("subject", "start", "end", stop=pl.int_range(pl.len()))
    return (
        fixes.select("subject", "time", "lon", "lat")[rows]
        .with_columns(pl.col("subject").cast(pl.String), middle=np.isin(rows, middles))
        .join_asof(stops, left_on="time", right_on="start", by="subject", check_sortedness=False)
        .with_columns(
            stop=pl.when(pl.col("time") <= pl.col("end")).then("stop"), time_s=time[rows] / 1e6
        )
        .drop("start", "end")
        .with_row_index("fix")
    )


def _timed(track: pl.DataFrame) -> pl.DataFrame:
    """Each fix stands for half of the step to either side. Of a silence between two spots, it
    stands only for a usual step."""
    step = pl.col("time_s").diff().over("subject")
    track = track.with_columns(step=step).with_columns(
        step=pl.when(pl.col("episode") == pl.col("episode").shift())
        .then("step")
        .otherwise(pl.col("step").clip(upper_bound=2 * pl.col("step").median().over("subject")))
        .fill_null(0)
    )
    return track.with_columns(
        held_s=(pl.col("step") + pl.col("step").shift(-1, fill_value=0)) / 2,
        track_first=pl.first("fix").over("subject"),
        track_last=pl.last("fix").over("subject"),
    ).with_columns(episode_s=pl.sum("held_s").over("episode"), fixes=pl.len().over("episode"))


def _spells(track: pl.DataFrame, stays: pl.DataFrame) -> pl.DataFrame:
    notable = (pl.col("fixes") > 1) & (pl.col("episode_s") >= NOTABLE_S)
    stop, in_stop = pl.col("stop"), pl.col("stop").is_not_null()
    changes = (
        stop.ne_missing(stop.shift())
        | pl.col("episode").diff().ne_missing(0)
        | (~in_stop & pl.col("fix").diff().ne_missing(1))
    )
    runs = (
        track.with_columns(before=pl.col("time").shift())
        .filter(notable | (pl.col("middle") & ~notable.any().over("stop")))
        .group_by(run=changes.cum_sum(), maintain_order=True)
        .agg(
            pl.first("subject", "stop", "episode", "before"),
            pl.sum("held_s"),
            start=pl.first("time"),
            end=pl.last("time"),
        )
        .filter(in_stop | (pl.col("held_s") >= BRIEF_VISIT_S))
    )
    whole = stays.select(stop_start="start", stop_end="end", stop=pl.int_range(pl.len()))
    return runs.join(whole, "stop", how="left", maintain_order="left").select(
        "subject",
        "episode",
        "stop_start",
        start=pl.when(stop == stop.shift())
        .then("start")
        .otherwise(pl.coalesce("stop_start", "start")),
        end=pl.when(stop == stop.shift(-1))
        .then(pl.col("before").shift(-1))
        .otherwise(pl.coalesce("stop_end", "end")),
    )


def _described(track: pl.DataFrame, wanted: pl.Series) -> pl.DataFrame:
    solar_day = pl.col("time_s") / DAY_S + pl.col("lon") / 360
    return (
        track.filter(pl.col("episode").is_in(wanted.implode()))
        .with_columns(solar_day=solar_day, night=pl.when("dark").then((solar_day + 0.5).floor()))
        .group_by("episode")
        .agg(
            pl.first("episode_s", "track_first", "track_last"),
            first=pl.first("fix"),
            last=pl.last("fix"),
            night_s=(pl.col("held_s") * pl.col("dark")).sum(),
            nights=pl.col("night").drop_nulls().n_unique(),
            returns=(pl.col("fix").diff() > 1).sum(),
            arrival_hour=pl.first("solar_day") % 1 * 24,
        )
    )


@njit(cache=True, nogil=True)
def _first_at(time: Indices, starts: Indices, track: Indices, wanted: Indices) -> Indices:
    rows = np.empty(len(wanted), np.int64)
    for each in range(len(wanted)):
        first, end = starts[track[each]], starts[track[each] + 1]
        rows[each] = min(first + np.searchsorted(time[first:end], wanted[each]), end - 1)
    return rows


@njit(cache=True, nogil=True)
def _gather(
    points: Floats, time_s: Floats, starts: Indices, spot_m: float, gap_s: float
) -> tuple[Indices, Floats]:
    """Each fix joins the nearest episode that is still going on, or else begins one.

    Gives each fix's episode, and each episode's centre.
    """
    episode, live = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    centres, sizes, last_s = np.zeros_like(points), np.zeros(len(points)), np.empty(len(points))
    episodes = 0
    for track in range(len(starts) - 1):
        alive = 0
        for fix in range(starts[track], starts[track + 1]):
            best, least, kept = episodes, spot_m**2, 0
            for slot in range(alive):
                other = live[slot]
                if time_s[fix] - last_s[other] <= gap_s:
                    live[kept] = other
                    kept += 1
                    squared = _squared(points, fix, centres, other)
                    if squared < least:
                        best, least = other, squared
            alive = kept
            if best == episodes:
                live[alive] = best
                alive, episodes = alive + 1, episodes + 1
            episode[fix], last_s[best] = best, time_s[fix]
            sizes[best] += 1
            for axis in range(3):
                centres[best, axis] += (points[fix, axis] - centres[best, axis]) / sizes[best]
    return episode, centres[:episodes]


@njit(cache=True, nogil=True)
def _surroundings(
    points: Floats,
    time_s: Floats,
    episode: Indices,
    episode_s: Floats,
    spans: Indices,
    centres: Floats,
    around_m: float,
) -> tuple[Floats, Floats]:
    """How far off the subject kept on the day before each episode, and the length of the longest
    other episode close by within a day of it."""
    came_from_m, rival_s = np.full(len(spans), np.nan), np.zeros(len(spans))
    for row in range(len(spans)):
        first, last, track_first, track_last = spans[row]
        times, own = time_s[track_first : track_last + 1], episode[first]
        since = track_first + np.searchsorted(times, time_s[first] - DAY_S)
        until = track_first + np.searchsorted(times, time_s[last] + DAY_S, side="right")
        squared = np.empty(until - since)
        for fix in range(since, until):
            squared[fix - since] = _squared(points, fix, centres, own)
            if episode[fix] != own and squared[fix - since] < around_m**2:
                rival_s[row] = max(rival_s[row], episode_s[fix])
        if since < first:
            came_from_m[row] = np.median(np.sqrt(squared[: first - since]))
    return came_from_m, rival_s


@njit(cache=True, nogil=True, inline="always")
def _squared(points: Floats, point: int, others: Floats, other: int) -> float:
    total = 0.0
    for axis in range(3):
        total += (points[point, axis] - others[other, axis]) ** 2
    return total
